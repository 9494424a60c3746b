"""`--events`: a line of JSON for each event, as it happens."""

import ctypes
import os
from pathlib import Path

from standwatch.errors import StandwatchError, UsageError
from standwatch.risk.events import Event

STDOUT = Path("-")


class EventsFile:
    def __init__(self, path: Path, append: bool) -> None:
        self._path = path
        try:
            if path == STDOUT:
                self._file = os.fdopen(os.dup(1), "wb", buffering=0)
                os.dup2(2, 1)  # NVIDIA's libraries print, and would spoil the JSON
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                self._file = path.open("ab" if append else "wb", buffering=0)
                if append and _ends_within_a_line(path):
                    self._file.write(b"\n")
        except OSError as error:
            raise UsageError(f"cannot write {path}: {error.strerror}") from error

    def write(self, event: Event) -> None:
        line = f"{event.to_json()}\n".encode()
        try:
            while line:
                line = line[self._file.write(line) :]
        except OSError as error:
            raise StandwatchError(f"cannot write {self._path}: {error.strerror}") from error

    def close(self) -> None:
        if self._path == STDOUT:
            ctypes.CDLL(None).fflush(None)
            os.dup2(self._file.fileno(), 1)
        self._file.close()


def _ends_within_a_line(path: Path) -> bool:
    """As after a power cut or a full disk. The next event must not be joined to the stump."""
    if not (path.is_file() and path.stat().st_size and os.access(path, os.R_OK)):
        return False
    with path.open("rb") as file:
        file.seek(-1, os.SEEK_END)
        return file.read() != b"\n"
