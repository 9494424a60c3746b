"""A connection to the broker that is made again whenever it is lost."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from paho.mqtt.client import Client, MQTTMessage, MQTTv5
from paho.mqtt.enums import CallbackAPIVersion, MQTTErrorCode
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode
from paho.mqtt.subscribeoptions import SubscribeOptions

from standwatch.app.delivery.courier import LONGEST_PAUSE_S, SHORTEST_PAUSE_S
from standwatch.app.delivery.failures import DeliveryError, RejectedError, UnreachableError
from standwatch.app.delivery.mqtt.topics import Topics
from standwatch.app.delivery.security import check_cleartext, tls_context
from standwatch.app.delivery.settings import MqttSettings

log = logging.getLogger(__name__)

LARGEST_PACKET = 256 * 1024  # that the broker may send us
TIMEOUT_S = 10.0
_KEEPALIVE_S = 10
_HEADER_BYTES = 10  # at most, of a PUBLISH
_UNREADABLE = "its answer cannot be read"


class ForbiddenError(DeliveryError):
    """By the broker's access list, which may be against the topic or against us."""


_REFUSALS = {"not authorized": ForbiddenError, "quota exceeded": DeliveryError}


@dataclass(slots=True)
class _Session:
    """Each has a new client, or paho would send old messages again ahead of an emergency."""

    client: Client
    largest_packet: float = float("inf")  # that the broker takes
    refusals: dict[int, ReasonCode] = field(default_factory=dict)
    ended: str | None = None  # why


class Connection:
    """`on_change` and `on_message` run on its thread, and must not wait."""

    def __init__(
        self,
        settings: MqttSettings,
        topics: Topics,
        filters: list[str],
        on_change: Callable[[bool], None],
        on_message: Callable[[MQTTMessage], None],
    ) -> None:
        self._settings, self._topics, self._filters = settings, topics, filters
        self._on_change, self._on_message = on_change, on_message
        self._tls = tls_context(settings, "mqtt") if settings.uses_tls else None
        self._port = settings.port or (8883 if self._tls else 1883)
        self._password = settings.password.reveal("mqtt.password") if settings.password else None
        if self._password and not self._tls:
            check_cleartext(settings, settings.host, "mqtt")
        self.problem: str | None = None
        self._session: _Session | None = None  # while the broker has accepted it
        self._is_down = False  # the last attempt to connect failed
        self._settled, self._closed = threading.Condition(), threading.Event()
        self._publishing = threading.Lock()  # so that a hang-up has one suspect
        self._thread = threading.Thread(target=self._run, name="mqtt connection", daemon=True)

    @property
    def is_up(self) -> bool:
        return self._session is not None

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        if self._thread.is_alive():
            self._thread.join(1)

    def post(self, topic: str, payload: bytes) -> None:
        """Retained, with no wait for an answer: for state, which each new session sends again."""
        if (session := self._session) and _fits(session, topic, payload):
            session.client.publish(topic, payload, retain=True)

    def publish(self, topic: str, payload: bytes, retain: bool = False) -> None:
        """Returns once the broker has taken it, or raises DeliveryError."""
        with self._publishing:
            first = session = self._usable_session()
            if not _fits(session, topic, payload):
                raise RejectedError(f"a message for {topic} is too large for the broker")
            answer = _exchange(session, topic, payload, retain)
            if answer is None:  # some brokers hang up after refusing the message before
                session = self._usable_session()
                answer = _exchange(session, topic, payload, retain)
        # Mosquitto's `message_size_limit` refuses with a code that MQTT does not allow here.
        if answer is None and first.ended == session.ended == _UNREADABLE:
            answer = "too large, it seems"
        if answer is None:
            raise DeliveryError(self._worded(session.ended))
        if answer:
            refused = f"the broker refused a message for {topic}: {answer}"
            raise _REFUSALS.get(answer, RejectedError)(refused)

    def _usable_session(self) -> _Session:
        """Waits for an attempt to connect that is under way, or about to be."""
        with self._settled:
            self._settled.wait_for(
                lambda: not self._session.ended if self._session else self._is_down, TIMEOUT_S
            )
            if self._session and not self._session.ended:
                return self._session
        raise UnreachableError(self.problem or self._worded("it does not answer"))

    def _settle(self, session: _Session | None) -> None:
        with self._settled:
            was_up, self._session = self.is_up, session
            self._is_down = not (was_up or session)
            self._settled.notify_all()
        if was_up or session:
            self._on_change(session is not None)

    def _run(self) -> None:
        pause_s = SHORTEST_PAUSE_S
        while not self._closed.is_set():
            began, session = time.monotonic(), self._prepare()
            try:
                self._converse(session)
            except OSError as error:
                session.ended = session.ended or error.strerror or str(error)
            except Exception:  # paho raises all sorts for a packet that it does not expect
                session.ended = _UNREADABLE
            problem = self._worded(session.ended)
            if problem != self.problem and not self._closed.is_set():
                log.warning("mqtt: %s", problem)
            self.problem = problem
            self._settle(None)
            if left_open := session.client.socket():
                left_open.close()
            lasted = time.monotonic() - began > TIMEOUT_S
            pause_s = SHORTEST_PAUSE_S if lasted else min(2 * pause_s, LONGEST_PAUSE_S)
            self._closed.wait(pause_s)

    def _converse(self, session: _Session) -> None:
        wishes = Properties(PacketTypes.CONNECT)
        wishes.MaximumPacketSize = LARGEST_PACKET
        session.client.connect(self._settings.host, self._port, _KEEPALIVE_S, properties=wishes)
        while not session.ended:
            if is_closing := self._closed.is_set():
                session.client.publish(self._topics.availability, "offline", retain=True)
                session.client.disconnect()
            outcome = session.client.loop(0.2)
            if outcome == MQTTErrorCode.MQTT_ERR_PROTOCOL:
                session.ended = session.ended or _UNREADABLE
            elif outcome or is_closing:
                session.ended = session.ended or "the connection was closed"

    def _prepare(self) -> _Session:
        client = Client(CallbackAPIVersion.VERSION2, self._topics.id, protocol=MQTTv5)
        session = _Session(client)
        client.user_data_set(session)
        client.will_set(self._topics.availability, "offline", qos=1, retain=True)
        client.username_pw_set(self._settings.username, self._password)
        if self._tls:
            client.tls_set_context(self._tls)
        client.on_connect, client.on_disconnect = self._answered, _disconnected
        client.on_publish, client.on_subscribe = _published, self._subscribed
        client.on_message = lambda _client, _session, message: self._on_message(message)
        # With this set, paho writes to the socket only from `loop`, so only from our thread.
        client.on_socket_register_write = lambda *_: None
        return session

    def _answered(
        self, client: Client, session: _Session, _: Any, reason: ReasonCode, offer: Any
    ) -> None:
        if reason.is_failure:
            session.ended = f"it refused us: {str(reason).lower()}"
            return
        session.largest_packet = getattr(offer, "MaximumPacketSize", session.largest_packet)
        options = SubscribeOptions(qos=1, noLocal=True)
        client.subscribe([(each, options) for each in self._filters])
        self.problem = None
        self._settle(session)

    def _subscribed(
        self, _: Client, __: _Session, mid: int, reasons: list[ReasonCode], ___: Any
    ) -> None:
        answers = zip(self._filters, reasons, strict=True)
        if refused := [topic for topic, reason in answers if reason.is_failure]:
            self.problem = f"the broker does not let us subscribe to {', '.join(refused)}"

    def _worded(self, why: str | None) -> str:
        return f"no connection to the broker at {self._settings.host}:{self._port}: {why}"


def _exchange(session: _Session, topic: str, payload: bytes, retain: bool) -> str | None:
    """Why the broker refused it, empty if it took it, or None if it gave no answer."""
    sent = session.client.publish(topic, payload, qos=1, retain=retain)
    give_up = time.monotonic() + TIMEOUT_S
    while sent.rc or not sent.is_published():
        if sent.rc or time.monotonic() > give_up:
            session.ended = session.ended or "it does not answer"
        if session.ended:
            return None
        sent.wait_for_publish(0.05)
    return str(session.refusals.pop(sent.mid, "")).lower()


def _fits(session: _Session, topic: str, payload: bytes) -> bool:
    return len(topic.encode()) + len(payload) + _HEADER_BYTES <= session.largest_packet


def _published(_: Client, session: _Session, mid: int, reason: ReasonCode, __: Any) -> None:
    if reason.is_failure:
        session.refusals[mid] = reason


def _disconnected(_: Client, session: _Session, flags: Any, reason: ReasonCode, __: Any) -> None:
    if flags.is_disconnect_packet_from_server:
        session.ended = session.ended or f"it sent us away: {str(reason).lower()}"
