"""Every configured destination, as the service sees them."""

import logging

from standwatch.app.config import Config
from standwatch.app.delivery.courier import Courier
from standwatch.app.delivery.message import Message
from standwatch.app.delivery.mqtt.output import Mqtt
from standwatch.app.delivery.outbox import Outbox
from standwatch.app.delivery.siren import Siren
from standwatch.app.delivery.webhook import Webhook
from standwatch.app.service.controls import Controls
from standwatch.app.service.status import BoxStatus, DestinationStatus
from standwatch.app.store.database import Database, StoreError
from standwatch.errors import UsageError
from standwatch.risk.events import SYSTEM_FAULT

log = logging.getLogger(__name__)

_LAST_WORD_S = 2.0


class Dispatch:
    """For any thread. A bad setting is a UsageError; a destination that is down is not."""

    def __init__(self, config: Config, database: Database | None, controls: Controls) -> None:
        self._outbox = Outbox(database) if database else None
        url = str(config.dashboard.url) if config.dashboard.url else None
        self._mqtt = config.mqtt and Mqtt(config.mqtt, config.box, url, controls, self._wake)
        self._siren = Siren(config.siren, config.box, controls) if config.siren else None
        kinds = [*config.kinds, SYSTEM_FAULT]
        webhooks = [Webhook(name, settings, kinds) for name, settings in config.webhooks.items()]
        self._couriers = [
            Courier(each, config.box, self._outbox) for each in (self._mqtt, *webhooks) if each
        ]

    def start(self) -> None:
        for part in (self._siren, self._mqtt, *self._couriers):
            if part:
                part.start()
        try:
            if self._outbox:
                self._outbox.keep_only([courier.name for courier in self._couriers])
        except StoreError as error:
            log.warning("old queues cannot be removed: %s", error)

    def keep(self, message: Message) -> None:
        """Call it inside the transaction that stores the event. It may raise StoreError."""
        for courier in self._couriers:
            courier.keep(message)

    def send(self, message: Message, kept: bool) -> None:
        """Call it after that transaction, and say whether it committed. It never waits."""
        for courier in self._couriers:
            courier.send(message, kept)

    def destinations(self) -> list[DestinationStatus]:
        return [part.status() for part in (*self._couriers, self._siren) if part]

    def boxes(self) -> list[BoxStatus]:
        return self._mqtt.boxes() if self._mqtt else []

    def acknowledge_elsewhere(self, box: str, incident: str, by: str) -> None:
        """Waits for the broker to take it."""
        if not self._mqtt:
            raise UsageError("other boxes are reached through a broker; configure `mqtt`")
        self._mqtt.acknowledge_elsewhere(box, incident, by)

    def close(self) -> None:
        for courier in self._couriers:
            courier.stop(_LAST_WORD_S)
        if self._siren:
            self._siren.close()
        for courier in self._couriers:
            courier.join()
        if self._mqtt:
            self._mqtt.close()

    def _wake(self) -> None:
        """The broker is back, and its courier is the first."""
        self._couriers[0].wake()
