"""The broker as a destination, and the thread that keeps it told of the box's state."""

import logging
import math
import threading
import time
from collections import deque
from collections.abc import Callable

from paho.mqtt.client import MQTTMessage

from standwatch.app.delivery.failures import DeliveryError, RejectedError
from standwatch.app.delivery.message import Message
from standwatch.app.delivery.mqtt import commands, entities, report
from standwatch.app.delivery.mqtt.connection import Connection, ForbiddenError
from standwatch.app.delivery.mqtt.fleet import Fleet
from standwatch.app.delivery.mqtt.topics import Topics
from standwatch.app.delivery.settings import MqttSettings
from standwatch.app.service.controls import Controls
from standwatch.app.service.status import BoxStatus, Status
from standwatch.app.wording import printable
from standwatch.errors import StandwatchError, UsageError

log = logging.getLogger(__name__)

HEARTBEAT_S = 5.0
_LOOK_S, _AFTER_REFUSAL_S = 0.2, 20.0
_MOST_COMMANDS, _MOST_LEFTOVERS = 100, 10_000


class Mqtt:
    name = "mqtt"

    def __init__(
        self,
        settings: MqttSettings,
        box: str,
        url: str | None,
        controls: Controls,
        on_connect: Callable[[], None],
    ) -> None:
        """`url` is that of our dashboard."""
        self.limit, self._url = settings.queue, url
        self._settings, self._controls, self._on_connect = settings, controls, on_connect
        self._topics = topics = Topics(settings.prefix, box)
        self._fleet = Fleet(box, settings.silent_s)
        self._birth = f"{settings.discovery_prefix}/status"
        # We listen to our own retained topics to find those that an earlier configuration left.
        filters = [topics.acknowledge, f"{topics.root}/arm/+", f"{topics.root}/state/#"]
        if settings.home_assistant:
            filters += [self._birth, f"{settings.discovery_prefix}/+/{topics.id}/+/config"]
        if settings.fleet:
            filters += [f"{settings.prefix}/+/availability", f"{settings.prefix}/+/status"]
        self._connection = Connection(settings, topics, filters, self._changed, self._heard)
        self._commands: deque[tuple[str, bytes]] = deque(maxlen=_MOST_COMMANDS)
        self._leftovers: deque[str] = deque(maxlen=_MOST_LEFTOVERS)
        self._posted: dict[str, bytes] = {}
        self._gist: object = None
        self._due = self._refused_until = -math.inf
        self._problem: str | None = None
        self._say_all, self._closed = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="mqtt state", daemon=True)

    @property
    def problem(self) -> str | None:
        return self._connection.problem or self._problem

    def start(self) -> None:
        self._connection.start()
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        if self._thread.is_alive():
            self._thread.join(1)
        self._connection.close()

    def wants(self, message: Message) -> bool:
        return True

    def deliver(self, message: Message, body: bytes) -> None:
        event = message.incident.raised
        try:
            self._connection.publish(self._topics.alerts(event.camera, event.kind), body)
        except ForbiddenError as error:
            # If this is refused too, the account is wrong, and its queue must wait for the fix.
            self._connection.publish(self._topics.availability, b"online", retain=True)
            raise RejectedError(str(error)) from None

    def boxes(self) -> list[BoxStatus]:
        return self._fleet.boxes(time.monotonic())

    def acknowledge_elsewhere(self, box: str, incident: str, by: str) -> None:
        other = next((each for each in self.boxes() if each.status.box == box), None)
        if other is None or other.silent:
            raise UsageError(f"the box '{printable(box)}' is not heard, so it cannot be told")
        topic = Topics(self._settings.prefix, box).acknowledge
        try:
            self._connection.publish(topic, commands.acknowledgement(incident, by))
        except DeliveryError as error:
            raise UsageError(str(error)) from None

    def _changed(self, is_connected: bool) -> None:
        self._fleet.set_connected(is_connected, time.monotonic())
        if is_connected:
            self._say_all.set()
            self._on_connect()

    def _heard(self, message: MQTTMessage) -> None:
        topic, payload, root = message.topic, bytes(message.payload), self._topics.root
        if topic == self._birth:
            if payload == b"online":
                self._say_all.set()
        elif topic == self._topics.acknowledge or topic.startswith(f"{root}/arm/"):
            # A retained command would be obeyed again at each connection.
            if not message.retain and 0 < len(payload) <= commands.LONGEST_COMMAND:
                self._commands.append((topic, payload))
        elif topic.startswith(f"{root}/state") or topic.endswith("/config"):
            if message.retain:
                self._leftovers.append(topic)
        else:
            level, subject = topic.split("/")[-2:]
            self._fleet.hear(level, subject, payload, message.retain, time.monotonic())

    def _run(self) -> None:
        while not self._closed.wait(_LOOK_S):
            try:
                self._obey()
                if self._connection.is_up:
                    self._tell(self._controls.status())
            except DeliveryError as error:
                self._problem = str(error)
            except Exception as error:  # the thread must outlive it
                if self._problem != (problem := f"its state was not sent: {error!r}"):
                    log.exception("mqtt: %s", problem)
                self._problem = problem

    def _obey(self) -> None:
        for _ in range(len(self._commands)):
            topic, payload = self._commands.popleft()
            try:
                commands.obey(topic, payload, self._topics, self._controls)
            except StandwatchError as error:
                log.warning("mqtt: ignored %.300s: %.300s", printable(topic), printable(str(error)))

    def _tell(self, status: Status) -> None:
        if say_all := self._say_all.is_set():
            self._say_all.clear()
            self._posted = dict.fromkeys(self._posted, b"")
        # Rates and counts change all the time, so they wait for the heartbeat.
        sights = [(camera.name, camera.sight) for camera in status.cameras]
        gist = status.problems, status.incidents, status.arming, status.kinds, sights
        if say_all or gist != self._gist or time.monotonic() >= self._due or self._leftovers:
            self._gist, self._due = gist, time.monotonic() + HEARTBEAT_S
            self._mirror(status)
            self._report(status)

    def _report(self, status: Status) -> None:
        if time.monotonic() >= self._refused_until:
            written = report.written(status, self._url)
            try:
                self._connection.publish(self._topics.status, written, retain=True)
            except (ForbiddenError, RejectedError):
                # A broker that hangs up at each refusal would leave no time for alerts.
                self._refused_until = time.monotonic() + _AFTER_REFUSAL_S
                raise
            self._problem = None

    def _mirror(self, status: Status) -> None:
        """Make the retained topics what they should be."""
        wanted = entities.states(status, self._topics)
        if self._settings.home_assistant:
            prefix = self._settings.discovery_prefix
            wanted |= entities.discovery(status, self._topics, prefix, self._url)
        wanted[self._topics.availability] = b"online"  # last, so that no old state passes for new
        while self._leftovers:
            self._posted.setdefault(self._leftovers.popleft(), b"")
        if status.cameras and status.kinds:  # until it knows them, nothing is known to be stale
            for topic in self._posted.keys() - wanted.keys():
                self._connection.post(topic, b"")
                del self._posted[topic]
        for topic, payload in wanted.items():
            if self._posted.get(topic) != payload:
                self._connection.post(topic, payload)
        self._posted |= wanted
