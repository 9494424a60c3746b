"""systemd's notify protocol: one datagram for each piece of news."""

import os
import socket
from contextlib import suppress


def notify(news: str) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as line, suppress(OSError):
            abstract = address.startswith("@")
            line.sendto(
                news.encode(), socket.MSG_DONTWAIT, f"\0{address[1:]}" if abstract else address
            )
