"""A serial port and a UDP socket that send at once or fail, and never wait."""

import os
import socket
import termios
from contextlib import suppress
from pathlib import Path
from typing import Protocol

import serial

from standwatch.app.outputs.bnwas.sentences import datagram
from standwatch.app.outputs.bnwas.settings import Destination, host_and_port

_LONGEST_BACKLOG_S = 1.0
_BITS_PER_BYTE = 10


class Link(Protocol):
    name: str

    def open(self) -> None:
        """Unless it is open. It raises OSError, as does `send`."""

    def send(self, sentence: bytes) -> None: ...

    def close(self) -> None: ...


class SerialLink:
    def __init__(self, path: Path, baud: int) -> None:
        self.name, self._baud = str(path), baud
        self._port: serial.Serial | None = None

    def open(self) -> None:
        try:
            self._port = self._port or serial.Serial(self.name, self._baud)
        except (termios.error, ValueError) as error:
            raise OSError(f"it does not take {self._baud} baud") from error

    def send(self, sentence: bytes) -> None:
        self.open()
        assert self._port
        try:
            # A reset that waited in a stalled port would arrive when it is no longer true.
            stalled = self._port.out_waiting * _BITS_PER_BYTE / self._baud > _LONGEST_BACKLOG_S
            # pyserial's own write spins on a full port.
            if stalled or os.write(self._port.fileno(), sentence) < len(sentence):
                raise OSError("the port is not sending")
        except OSError:
            with suppress(OSError, termios.error):
                self._port.reset_output_buffer()
            self.close()
            raise

    def close(self) -> None:
        port, self._port = self._port, None
        if port:
            port.close()


class UdpLink:
    def __init__(self, to: Destination) -> None:
        self.name, self._to = str(to.udp), to
        self._address = host_and_port(self.name)
        self._socket: socket.socket | None = None
        self._sent = 0

    def open(self) -> None:
        if self._socket:
            return
        self._socket = opened = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        try:
            opened.setblocking(False)
            opened.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, True)
            if self._to.interface:
                ours = self._to.interface.packed
                opened.setsockopt(socket.IPPROTO_IP, socket.IP_MULTICAST_IF, ours)
        except OSError:
            self.close()
            raise

    def send(self, sentence: bytes) -> None:
        self.open()
        assert self._socket
        if self._to.udp_format == "iec61162-450":
            sentence = datagram(f"{self._to.talker}{self._to.instance:04}", self._sent, sentence)
        self._socket.sendto(sentence, self._address)
        self._sent += 1

    def close(self) -> None:
        opened, self._socket = self._socket, None
        if opened:
            opened.close()
