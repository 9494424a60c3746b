"""The SQLite file: opening, migrations and transactions."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from standwatch.errors import StandwatchError, UsageError

FILE = "events.sqlite3"
_MIGRATIONS = sorted((Path(__file__).parent / "migrations").glob("*.sql"))


class StoreError(StandwatchError):
    """The store could not be read or written, as on a full disk."""


class Database:
    """For any thread."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE
        self._writing = threading.RLock()
        with self._failures():
            folder.mkdir(parents=True, exist_ok=True)
            self._writer = self._connect()
            self._writer.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON"
            )
            self._migrate()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """On disk when the outermost one ends. If that raises, none of it is."""
        with self._writing, self._failures():
            if self._writer.in_transaction:
                yield self._writer
                return
            with self._writer:
                self._writer.execute("BEGIN IMMEDIATE")
                yield self._writer

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """A connection of its own, so that a long query delays no alert."""
        with self._failures(), closing(self._connect()) as reader:
            yield reader

    def close(self) -> None:
        with self._writing:
            self._writer.close()

    def _connect(self) -> sqlite3.Connection:
        return sqlite3.connect(self.path, 2, isolation_level=None, check_same_thread=False)

    def _migrate(self) -> None:
        (version,) = self._writer.execute("PRAGMA user_version").fetchone()
        if version > len(_MIGRATIONS):
            raise UsageError(f"{self.path} was written by a later standwatch; upgrade this one")
        for number, script in enumerate(_MIGRATIONS[version:], version + 1):
            steps = f"BEGIN IMMEDIATE; {script.read_text()} PRAGMA user_version = {number}; COMMIT"
            self._writer.executescript(steps)

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, OSError) as error:
            raise StoreError(f"{self.path}: {getattr(error, 'strerror', error)}") from error
