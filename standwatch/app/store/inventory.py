"""What evidence is on disk, kept up to date without reading every folder each time."""

import os
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from standwatch.app.store.media import SUFFIXES, Piece
from standwatch.app.store.store import Store

# A file may be half written, or come before its incident's row does.
STRAY_AFTER_S = 900.0
_PIECES = {suffix: piece for piece, suffix in SUFFIXES.items()}


@dataclass(frozen=True, slots=True)
class Item:
    number: int  # of its incident
    incident: str
    piece: Piece
    size: int


@dataclass
class _Folder:
    changed: int = -1
    size: int = 0
    items: dict[str, Item] = field(default_factory=dict)  # by the file's name
    strays: dict[str, float] = field(default_factory=dict)  # when each was first seen


class Inventory:
    """It lives in memory, so that it can make room on a disk too full to take a single row."""

    def __init__(self, store: Store, steady: Callable[[], float]) -> None:
        self._store, self._steady = store, steady
        self._folders: dict[Path, _Folder] = {}
        self._turn = 0

    @property
    def size(self) -> int:
        return sum(folder.size for folder in self._folders.values())

    def oldest_first(self) -> list[Item]:
        items = (item for folder in self._folders.values() for item in folder.items.values())
        return sorted(items, key=lambda item: item.number)

    def refresh(self) -> None:
        """Reads the folders that changed, and one more in turn, as a change can go unstamped."""
        paths = sorted(filter(_is_own_folder, self._store.media.folder.glob("??")))
        self._folders = {path: self._folders.get(path) or _Folder() for path in paths}
        self._turn += 1
        for place, (path, folder) in enumerate(self._folders.items()):
            changed = path.stat().st_mtime_ns
            if changed != folder.changed or folder.strays or place == self._turn % len(paths):
                self._read(path, folder)
                folder.changed = changed

    def delete(self, incident: str, pieces: Iterable[Piece]) -> None:
        for piece in pieces:
            path = self._store.media.path(incident, piece)
            path.unlink(missing_ok=True)
            folder = self._folders.get(path.parent)
            if folder and (item := folder.items.pop(path.name, None)):
                folder.size -= item.size

    def _read(self, path: Path, folder: _Folder) -> None:
        now, items, strays, total = self._steady(), {}, {}, 0
        with self._store.database.reading() as sql, os.scandir(path) as entries:
            for entry in entries:
                if not entry.is_file(follow_symlinks=False):
                    continue
                with suppress(FileNotFoundError):  # a scratch file has just been renamed
                    size, item = entry.stat().st_size, folder.items.get(entry.name)
                    if not item or item.size != size:
                        item = _item(sql, entry.name, size)
                    if item:
                        items[entry.name] = item
                    elif now - (seen := folder.strays.get(entry.name, now)) < STRAY_AFTER_S:
                        strays[entry.name] = seen
                    else:
                        Path(entry).unlink()
                        continue
                    total += size
        folder.items, folder.strays, folder.size = items, strays, total


def _is_own_folder(path: Path) -> bool:
    return set(path.name) <= set("0123456789abcdef") and path.is_dir() and not path.is_symlink()


def _item(sql: sqlite3.Connection, name: str, size: int) -> Item | None:
    incident, dot, suffix = name.partition(".")
    if not name.isascii() or not (piece := _PIECES.get(dot + suffix)):
        return None
    row = sql.execute("SELECT number FROM incidents WHERE id = ?", (incident,)).fetchone()
    return Item(row[0], incident, piece, size) if row else None
