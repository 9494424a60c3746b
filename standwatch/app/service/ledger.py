"""The service's writes to the store. One that fails stops nothing, and is made up for later."""

import time
from collections.abc import Callable, Hashable
from typing import Any

from standwatch.app.store.database import StoreError
from standwatch.app.store.incident import Incident
from standwatch.app.store.store import Store

_MOST_UNSAVED = 50_000
_RETRY_S = 5.0
# A write that fails slowly, as on a locked file, must not hold up each alert in turn.
_REST_PER_S_FAILING = 10


class Ledger:
    def __init__(self, store: Store | None, problem: str | None = None) -> None:
        self.store, self.problem = store, problem
        self._unsaved: dict[Hashable, Callable[[Store], None]] = {}  # the latest of each thing
        self._retry_at = self._rests_until = 0.0

    def save(self, incident: Incident, along: Callable[[], None] = lambda: None) -> bool:
        """Whether it is on disk, in one transaction with what `along` writes."""

        def write(store: Store) -> None:
            for event in filter(None, [incident.raised, incident.cleared]):
                store.add(event, served=True)
            if incident.acknowledged_at is not None:
                by = incident.acknowledged_by or ""
                store.acknowledge(incident.id, by, incident.acknowledged_at)
            store.judge(incident.id, incident.verdict)

        return self._write(incident.id, write, along)

    def note(self, text: str) -> None:
        now = time.time()
        self._write((now, text), lambda store: store.note(now, text))

    def remember(self, name: str, value: Any) -> None:
        self._write(name, lambda store: store.remember(name, value))

    def read(self, query: Callable[[Store], Any]) -> Any:
        """None if it cannot be read."""
        try:
            return self.store and query(self.store)
        except StoreError as error:
            self.problem = str(error)
            return None

    def tend(self) -> None:
        if self.problem and time.monotonic() >= max(self._retry_at, self._rests_until):
            self.catch_up()

    def catch_up(self, along: Callable[[], None] = lambda: None) -> bool:
        if not self.store:
            return False
        began = time.monotonic()
        try:
            with self.store.database.transaction():
                for write in self._unsaved.values():
                    write(self.store)
                along()
        except StoreError as error:
            self.problem, now = str(error), time.monotonic()
            self._retry_at = now + _RETRY_S
            self._rests_until = now + _REST_PER_S_FAILING * (now - began)
            return False
        self._unsaved.clear()
        self.problem, self._rests_until = None, 0.0
        return True

    def _write(
        self,
        thing: Hashable,
        write: Callable[[Store], None],
        along: Callable[[], None] = lambda: None,
    ) -> bool:
        if not self.store:
            return False
        self._unsaved[thing] = write
        if len(self._unsaved) > _MOST_UNSAVED:
            del self._unsaved[next(iter(self._unsaved))]
        return time.monotonic() >= self._rests_until and self.catch_up(along)
