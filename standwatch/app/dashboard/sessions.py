"""Who is signed in. The store keeps them through a restart, and never sees a token."""

import hashlib
import secrets
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from standwatch.app.store.database import StoreError
from standwatch.app.store.store import Store

IDLE_S = 30 * 86400
MOST_A_USER = 100
_MEMO = "dashboard-sessions-1"


@dataclass(slots=True)
class _Session:
    user: str
    password: str  # the digest of the hash that it was opened with
    used: float  # on the monotonic clock, so that a clock that jumps signs nobody out


class Sessions:
    """Only `save` waits for the disk, and they work without one."""

    def __init__(self, users: Mapping[str, str], store: Store | None) -> None:
        self._passwords = {user: _digest(stored) for user, stored in users.items()}
        self._store, self._saving = store, threading.Lock()
        self._open: dict[str, _Session] = {}
        with suppress(StoreError):
            for key, user, password, idle_s in (store and store.recall(_MEMO)) or ():
                if self._passwords.get(user) == password:
                    self._open[key] = _Session(user, password, time.monotonic() - idle_s)
            self.save()  # or going back to an old password would bring its sessions back

    def open(self, user: str) -> str:
        theirs = sorted((each.used, key) for key, each in self._open.items() if each.user == user)
        for _, key in theirs[: 1 - MOST_A_USER]:
            del self._open[key]
        token = secrets.token_urlsafe(32)
        self._open[_digest(token)] = _Session(user, self._passwords[user], time.monotonic())
        return token

    def user(self, token: str) -> str | None:
        session = self._open.get(_digest(token))
        if session is None or time.monotonic() - session.used > IDLE_S:
            return None
        session.used = time.monotonic()
        return session.user

    def end(self, token: str) -> None:
        self._open.pop(_digest(token), None)

    def save(self) -> None:
        if not self._store or not self._passwords:
            return
        with self._saving, suppress(StoreError):
            now, sessions = time.monotonic(), self._open.copy().items()
            rows = [(key, each.user, each.password, now - each.used) for key, each in sessions]
            self._store.remember(_MEMO, rows)


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
