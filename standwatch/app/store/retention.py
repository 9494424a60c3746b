"""Makes room, by age, by bytes and by the disk's free space."""

import shutil
import time
from collections.abc import Iterator

from standwatch.app.service.status import StoreStatus
from standwatch.app.store.age import DAY_S, REAL, Age, Clocks
from standwatch.app.store.database import StoreError
from standwatch.app.store.inventory import Inventory, Item
from standwatch.app.store.media import SUFFIXES, Piece
from standwatch.app.store.settings import StoreSettings
from standwatch.app.store.store import Store

_GB = 1e9
_SLACK = 0.05  # a store that is full is cut by this much more, so that few sweeps have work
_SHARE = 0.25  # of `max_gb`: events keep that much whatever else there is, and so do lessons
_RESERVE = 200e6  # of the newest evidence, which no full disk takes
_WORKING_ROOM = 100e6  # what new alerts need, when the floor is out of reach
_JOURNAL_LINES = 10_000
_BATCH, _BATCHES = 100, 200  # incidents in a transaction; transactions in a sweep
_PICTURES: tuple[Piece, ...] = ("snapshot", "clip")

_AGEING = "INDEXED BY incidents_ageing WHERE NOT pending AND (verdict IS NULL OR NOT aged)"


class Retention:
    """A lesson is the skeletons of an alert that someone marked true or false."""

    def __init__(self, store: Store, settings: StoreSettings, clocks: Clocks = REAL) -> None:
        self._store, self._database, self._settings = store, store.database, settings
        self._clocks, self._inventory = clocks, Inventory(store, clocks.steady)
        self._age: Age | None = None

    def sweep(self) -> StoreStatus:
        """`serve` calls it once a minute, on a thread of its own. It may raise StoreError."""
        try:
            self._inventory.refresh()
            try:
                self._expire()
            finally:  # on a full disk that fails, and only deleting files helps
                self._keep_floor()
            self._keep_under_limit()
            self._database.checkpoint()
            return StoreStatus(self._used(), self._free(), self._problem())
        except OSError as error:
            raise StoreError(f"{error.filename}: {error.strerror}") from error

    def _expire(self) -> None:
        age = self._age or Age(self._store, self._settings.keep_days * DAY_S, self._clocks)
        self._age, expired = age, age.expired()
        for _ in _paced():
            if not self._drop(f"{_AGEING} AND number <= {expired:d}", spare_lessons=True):
                break
        with self._database.transaction() as sql:
            age.save()
            sql.execute(
                "DELETE FROM journal WHERE number <= (SELECT max(number) FROM journal) - ?",
                (_JOURNAL_LINES,),
            )

    def _keep_under_limit(self) -> None:
        limit = self._settings.max_gb * _GB
        if self._used() <= limit:
            return
        goal, share = limit * (1 - _SLACK), limit * _SHARE
        plain, lessons = self._spare()
        self._delete(plain, self._used() - goal)
        if self._drop_until(goal, share, f"{_AGEING} AND verdict IS NULL"):
            self._delete(lessons, min(self._used() - goal, _size(lessons) - share))
            self._drop_until(goal, share, "WHERE NOT pending AND verdict IS NOT NULL")

    def _drop_until(self, goal: float, share: float, which: str) -> bool:
        """False if there is more to do in the next sweep."""
        for _ in _paced():
            if self._used() <= goal or self._database.size() <= share or not self._drop(which):
                return True
        return False

    def _keep_floor(self) -> None:
        """Takes neither events nor lessons, which are small: the disk is full of something else."""
        floor, free = self._settings.min_free_gb * _GB, self._free()
        if free >= floor:
            return
        plain, _ = self._spare()
        spare = _size(plain) - min(_RESERVE, self._settings.max_gb * _GB / 10)
        goal = floor if free + spare >= floor else min(floor, _WORKING_ROOM)
        if free < goal:
            self._delete(plain, min(goal * (1 + _SLACK) - free, spare))

    def _problem(self) -> str | None:
        settings, free = self._settings, self._free()
        if free < settings.min_free_gb * _GB:
            return (
                f"the store's disk has {free / _GB:.2f} GB free, under store.min_free_gb, and "
                "deleting old evidence cannot mend that; remove other files from it"
            )
        if self._used() > settings.max_gb * _GB:
            return (
                "the store is over store.max_gb, and has no old evidence left to delete; "
                "acknowledge the alerts that wait, or raise the limit"
            )
        return None

    def _spare(self) -> tuple[list[Item], list[Item]]:
        """The evidence that may go, oldest first: the plain, and the lessons."""
        with self._database.reading() as sql:
            pending = {n for (n,) in sql.execute("SELECT number FROM incidents WHERE pending")}
            query = "SELECT number FROM incidents WHERE verdict IS NOT NULL"
            marked = {n for (n,) in sql.execute(query)}
        plain: list[Item] = []
        lessons: list[Item] = []
        for item in self._inventory.oldest_first():
            if item.number not in pending:
                is_lesson = item.piece == "skeletons" and item.number in marked
                (lessons if is_lesson else plain).append(item)
        return plain, lessons

    def _delete(self, items: list[Item], wanted_bytes: float) -> None:
        for item in items:
            if wanted_bytes <= 0:
                return
            self._inventory.delete(item.incident, [item.piece])
            wanted_bytes -= item.size

    def _drop(self, which: str, spare_lessons: bool = False) -> bool:
        """The oldest few of those incidents, with their evidence. False if there were none."""
        with self._database.transaction() as sql:
            query = f"SELECT id, verdict FROM incidents {which} ORDER BY number LIMIT {_BATCH}"
            stays = {name: spare_lessons and verdict for name, verdict in sql.execute(query)}
            for name, is_kept in stays.items():
                change = "UPDATE incidents SET aged = TRUE" if is_kept else "DELETE FROM incidents"
                sql.execute(f"{change} WHERE id = ?", (name,))
        for name, is_kept in stays.items():
            self._inventory.delete(name, _PICTURES if is_kept else SUFFIXES)
        return bool(stays)

    def _used(self) -> int:
        return self._database.size() + self._inventory.size

    def _free(self) -> int:
        return shutil.disk_usage(self._store.media.store).free


def _size(items: list[Item]) -> int:
    return sum(item.size for item in items)


def _paced() -> Iterator[None]:
    """Locks are not fair, so an alert that waits for one needs a gap between transactions."""
    for _ in range(_BATCHES):
        yield
        time.sleep(0.005)
