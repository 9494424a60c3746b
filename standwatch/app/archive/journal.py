"""The results of finished jobs, in a SQLite file that outlives a kill or a power cut."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from standwatch.app.archive.fingerprint import stamp
from standwatch.app.archive.jobs import Done, Job
from standwatch.errors import StandwatchError, UsageError

_FORMAT = 1
_APPLICATION = int.from_bytes(b"SWjl", "big")
_SCHEMA = f"""
    PRAGMA application_id = {_APPLICATION};
    PRAGMA user_version = {_FORMAT};
    CREATE TABLE IF NOT EXISTS done (name BLOB PRIMARY KEY, key TEXT, outputs TEXT, result TEXT);
"""


class Journal:
    """A `key` is the job's fingerprint from before it began. One process has the file at a time."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with self._or_else(UsageError):
            path.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(path, timeout=0, isolation_level=None)
            try:
                self._claim()
            except BaseException:
                self.close()
                raise

    def has(self, job: Job, key: str) -> bool:
        """Whether it was finished, and the files that it wrote are as it left them."""
        query = "SELECT 1 FROM done WHERE name = ? AND key = ? AND outputs = ?"
        with self._or_else(UsageError):
            return bool(self._database.execute(query, _row(job, key)).fetchone())

    def result(self, job: Job) -> dict[str, Any]:
        query = "SELECT result FROM done WHERE name = ?"
        with self._or_else(StandwatchError):
            return json.loads(self._database.execute(query, [os.fsencode(job.name)]).fetchone()[0])

    def add(self, done: Done, key: str) -> None:
        with self._or_else(StandwatchError):
            row = [*_row(done.job, key), json.dumps(done.result)]
            self._database.execute("REPLACE INTO done VALUES (?, ?, ?, ?)", row)

    def close(self) -> None:
        self._database.close()

    def _claim(self) -> None:
        self._database.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;")
        query = "SELECT * FROM pragma_application_id, pragma_user_version"
        marks = self._database.execute(query).fetchone()
        is_empty = not self._database.execute("SELECT 1 FROM sqlite_master").fetchone()
        if not is_empty and marks != (_APPLICATION, _FORMAT):
            raise UsageError(
                f"{self._path} is not a journal of this version; delete it to start again"
            )
        self._database.executescript(f"BEGIN; {_SCHEMA} COMMIT;")

    @contextmanager
    def _or_else(self, failure: type[StandwatchError]) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise failure(f"cannot write {self._path}: {error.strerror}") from error
        except sqlite3.OperationalError as error:
            if "locked" in str(error):
                raise failure(f"another run is using {self._path}; wait for it") from error
            raise failure(f"cannot write {self._path}: {error}") from error
        except (sqlite3.DatabaseError, json.JSONDecodeError) as error:
            raise failure(f"{self._path} is damaged; delete it to start again") from error


def _row(job: Job, key: str) -> tuple[bytes, str, str]:
    # A file's name need not be UTF-8.
    return os.fsencode(job.name), key, json.dumps([stamp(path) for path in job.outputs])
