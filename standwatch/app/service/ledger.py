"""The service's writes to the store. One that fails stops nothing, and is made up for later."""

from collections.abc import Callable, Hashable
from typing import Any

from standwatch.app.store.database import StoreError
from standwatch.app.store.incident import Incident
from standwatch.app.store.store import Store

_MOST_UNSAVED = 50_000


class Ledger:
    def __init__(self, store: Store | None, problem: str | None = None) -> None:
        self.store, self.problem = store, problem
        self._unsaved: dict[Hashable, Callable[[Store], None]] = {}  # the latest of each thing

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

    def note(self, time: float, text: str) -> None:
        self._write((time, text), lambda store: store.note(time, text))

    def remember(self, name: str, value: Any) -> None:
        self._write(name, lambda store: store.remember(name, value))

    def read(self, query: Callable[[Store], Any]) -> Any:
        """None if it cannot be read."""
        try:
            return self.store and query(self.store)
        except StoreError as error:
            self.problem = str(error)
            return None

    def catch_up(self, along: Callable[[], None] = lambda: None) -> bool:
        if not self.store:
            return False
        try:
            with self.store.database.transaction():
                for write in self._unsaved.values():
                    write(self.store)
                along()
        except StoreError as error:
            self.problem = str(error)
            return False
        self._unsaved.clear()
        self.problem = None
        return True

    def _write(
        self,
        thing: Hashable,
        write: Callable[[Store], None],
        along: Callable[[], None] = lambda: None,
    ) -> bool:
        self._unsaved[thing] = write
        if len(self._unsaved) > _MOST_UNSAVED:
            del self._unsaved[next(iter(self._unsaved))]
        return self.catch_up(along)
