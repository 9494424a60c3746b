"""The SQLite file: opening, migrations and transactions."""

import fcntl
import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from pathlib import Path

from standwatch.app.store.media import Media
from standwatch.errors import StandwatchError, UsageError

FILE = "events.sqlite3"
_MIGRATIONS = sorted((Path(__file__).parent / "migrations").glob("*.sql"))
_OURS = int.from_bytes(b"SWch", "big")  # the application id, in the file's header
_BUSY_S = 2


class StoreError(StandwatchError):
    """The store could not be read or written, as on a full disk."""


class DamagedStore(StoreError):
    """Trying again will not help."""

    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path} is damaged; restore it from a backup, or start `standwatch serve` afresh, "
            "which sets it aside and begins a new one"
        )


class Database:
    """For any thread. On a full or read-only disk it opens, and each write tries afresh."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE
        self._writing = threading.RLock()
        self._writer: sqlite3.Connection | None = None
        try:
            with self._failures():
                self._writer = self._prepared()
        except StoreError:
            if not self._is_readable():
                raise

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """On disk when the outermost one ends. If that raises, none of it is."""
        with self._writing, self._failures():
            writer = self._writer = self._writer or self._prepared()
            if writer.in_transaction:
                yield writer
                return
            with writer:
                writer.execute("BEGIN IMMEDIATE")
                yield writer

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """A connection of its own, so that a long query delays no alert."""
        # Closing a reader that takes no locks would drop those of a writer opened meanwhile.
        turn = nullcontext() if self._writer else self._writing
        with turn, self._failures(), closing(self._reader()) as reader:
            yield reader

    def size(self) -> int:
        """In bytes, once the write-ahead log has been folded in."""
        with self.reading() as sql:
            query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
            return sql.execute(query).fetchone()[0]

    def checkpoint(self) -> None:
        """Fold the write-ahead log in, which is when the file shrinks. No writer waits for it."""
        with self._failures(), closing(self._connect("mode=rw")) as sql:
            sql.execute("PRAGMA wal_checkpoint(PASSIVE)")

    def close(self) -> None:
        with self._writing:
            if self._writer:
                self._writer.close()

    def _connect(self, how: str, first: str = "") -> sqlite3.Connection:
        """SQLite opens nothing until it must, so this reads a little."""
        address = f"{self.path.absolute().as_uri()}?{how}"
        sql = sqlite3.connect(
            address, timeout=_BUSY_S, isolation_level=None, check_same_thread=False, uri=True
        )
        try:
            sql.executescript(f"{first}; SELECT count(*) FROM sqlite_master")
        except sqlite3.Error:
            sql.close()
            raise
        return sql

    def _reader(self) -> sqlite3.Connection:
        try:
            return self._connect("mode=ro")
        except sqlite3.OperationalError as error:
            if self._writer or "locked" in str(error):
                raise
        # The file that readers share with writers cannot be made, so nobody is writing.
        if self.path.with_name(f"{FILE}-wal").exists():
            return self._connect("mode=ro&vfs=unix-none", "PRAGMA locking_mode = EXCLUSIVE")
        return self._connect("immutable=1&mode=ro")

    def _is_readable(self) -> bool:
        with suppress(StoreError), self.reading() as sql:
            return self._version(sql) == len(_MIGRATIONS)
        return False

    def _prepared(self) -> sqlite3.Connection:
        self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
        media = Media(self.path.parent).folder
        media.mkdir(0o700, exist_ok=True)
        with _alone_in(media):  # `serve` holds the lock of the folder above for as long as it runs
            if not self.path.exists():
                self.path.touch(0o600)  # SQLite gives its other files the same mode
            writer = self._connect("mode=rw")
            try:
                self._migrate(writer)
            except BaseException:
                writer.close()
                raise
        return writer

    def _migrate(self, sql: sqlite3.Connection) -> None:
        version = self._version(sql)
        if not version:  # each commit then gives freed pages back; it cannot be set later
            sql.execute("PRAGMA auto_vacuum = FULL")
        sql.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;"
            "PRAGMA journal_size_limit = 4194304"
        )
        for number, script in enumerate(_MIGRATIONS[version:], version + 1):
            stamp = f"PRAGMA application_id = {_OURS}; PRAGMA user_version = {number}"
            sql.executescript(f"BEGIN IMMEDIATE; {script.read_text()}\n{stamp}; COMMIT")

    def _version(self, sql: sqlite3.Connection) -> int:
        version, owner, tables = sql.execute(
            "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_user_version, pragma_application_id"
        ).fetchone()
        if tables and owner != _OURS:
            raise UsageError(f"{self.path} is another program's; give the store its own folder")
        if version > len(_MIGRATIONS):
            raise UsageError(f"{self.path} was written by a later standwatch; upgrade this one")
        return version

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, OSError) as error:
            if type(error) is sqlite3.DatabaseError:  # every other cause has a subclass
                raise DamagedStore(self.path) from error
            why = getattr(error, "strerror", error)
            hint = "; the disk may be full" if str(why) == "disk I/O error" else ""
            raise StoreError(f"{self.path}: {why}{hint}") from error


@contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    """Other processes wait their turn. The lock needs no file, and a kill releases it."""
    handle = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX)
        yield
    finally:
        os.close(handle)
