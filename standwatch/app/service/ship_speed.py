"""The ship's speed, from NMEA 0183 on a serial port or UDP."""

import ipaddress
import math
import re
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import suppress

import serial
from pynmeagps import NMEAMessageError, NMEAParseError, NMEAReader, NMEATypeError

from standwatch.app.outputs.bnwas.settings import host_and_port
from standwatch.app.service.arming_settings import ShipSpeedSettings

_STALE_S, _RETRY_S, _PATIENCE_S = 10.0, 2.0, 0.5
_SENTENCE = re.compile(rb"\$[A-OQ-Z][A-Z](?:RMC|VTG|VHW),[ -#%-~]{1,100}?\*[0-9A-Fa-f]{2}")
_KNOTS = {"RMC": "spd", "VTG": "sogn", "VHW": "spdN"}


def knots_in(data: bytes) -> Iterator[float]:
    """Of each sentence that is whole, and that its sender calls valid."""
    for sentence in _SENTENCE.findall(data):
        with suppress(NMEAMessageError, NMEAParseError, NMEATypeError, ValueError):
            said = NMEAReader.parse(sentence)
            if said and getattr(said, "status", "A") == "A" and getattr(said, "posMode", "") != "N":
                knots = abs(float(getattr(said, _KNOTS[said.msgID], "")))
                if math.isfinite(knots):
                    yield knots


class ShipSpeed:
    def __init__(self, settings: ShipSpeedSettings) -> None:
        self._settings = settings
        self._heard: dict[int, float] = {}  # the highest speed in each recent monotonic second
        self._closing = threading.Event()
        self._listener = threading.Thread(target=self._listen, name="ship speed", daemon=True)
        self.source = str(settings.serial or settings.udp)
        self._listener.start()

    def knots(self) -> float | None:
        """The highest of the last seconds, as the log and the GPS may differ. None if unknown."""
        return max(self._fresh().values(), default=None)

    def close(self) -> None:
        self._closing.set()
        self._listener.join()

    def _fresh(self) -> dict[int, float]:
        return {at: knots for at, knots in self._heard.items() if time.monotonic() - at < _STALE_S}

    def _listen(self) -> None:
        while not self._closing.is_set():
            try:
                for data in self._from_serial() if self._settings.serial else self._from_udp():
                    for knots in knots_in(data):
                        fresh, now = self._fresh(), int(time.monotonic())
                        self._heard = fresh | {now: max(knots, fresh.get(now, 0))}
            except (OSError, ValueError):
                self._closing.wait(_RETRY_S)

    def _from_serial(self) -> Iterator[bytes]:
        with serial.Serial(self.source, self._settings.baud, timeout=_PATIENCE_S) as port:
            while not self._closing.is_set():
                yield port.read_until(size=1024)

    def _from_udp(self) -> Iterator[bytes]:
        host, port = host_and_port(self.source)
        with socket.socket(type=socket.SOCK_DGRAM) as ear:
            ear.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, True)  # others listen too
            ear.settimeout(_PATIENCE_S)
            ear.bind((host, port))
            if (group := ipaddress.IPv4Address(host)).is_multicast:
                ear.setsockopt(socket.IPPROTO_IP, socket.IP_ADD_MEMBERSHIP, group.packed + bytes(4))
            while not self._closing.is_set():
                with suppress(TimeoutError):
                    yield ear.recv(4096)
