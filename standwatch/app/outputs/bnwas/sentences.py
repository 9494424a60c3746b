"""EVE and ALR, and their IEC 61162-450 datagram."""

import operator
from datetime import datetime, timezone
from functools import reduce

LONGEST = 82  # characters, with the line's end
RESERVED = "$*,!\\^~"
_LONGEST_ALARM_TEXT = 52


def eve(talker: str, time: float, tag: str, text: str) -> bytes:
    return _sentence(f"{talker}EVE", _utc(time), tag, text)


def alr(talker: str, changed: float, number: int, active: bool, text: str) -> bytes:
    """An all-clear says "acknowledged", as some units sound for anything unacknowledged."""
    plain = (c if c.isascii() and c.isprintable() and c not in RESERVED else " " for c in text)
    state = "A,V" if active else "V,A"
    shown = "".join(plain)[:_LONGEST_ALARM_TEXT].rstrip()
    return _sentence(f"{talker}ALR", _utc(changed), f"{number:03}", state, shown)


def datagram(source: str, line: int, sentence: bytes) -> bytes:
    """`line` counts what this source has sent, so that a receiver can tell of a loss."""
    return f"UdPbC\0\\{_checked(f's:{source},n:{line % 999 + 1}')}\\".encode() + sentence


def _sentence(*fields: str) -> bytes:
    return f"${_checked(','.join(fields))}\r\n".encode("ascii")


def _checked(text: str) -> str:
    return f"{text}*{reduce(operator.xor, text.encode('ascii')):02X}"


def _utc(time: float) -> str:
    return f"{datetime.fromtimestamp(time, timezone.utc):%H%M%S.%f}"[:9]
