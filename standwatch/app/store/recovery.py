"""A service must start even if its database is damaged."""

import itertools
from contextlib import closing
from pathlib import Path

from standwatch.app.store.database import FILE, DamagedStore, Database, StoreError
from standwatch.app.store.media import Media
from standwatch.app.store.store import Store


def open_or_replace(folder: Path) -> tuple[Store, Path | None]:
    """The store, and where a damaged one was put, if it was. It reads the whole database."""
    aside = None
    try:
        with closing(Database(folder)) as database, database.reading() as sql:
            if sql.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise DamagedStore(database.path)
    except DamagedStore:
        aside = _set_aside(folder)
    return Store(folder), aside


def _set_aside(folder: Path) -> Path:
    """The evidence goes too, or retention would take it for strays."""
    places = (folder / f"damaged-{number}" for number in itertools.count(1))
    # The database moves last, so that after a kill the next start finishes the job.
    parts = [Media(folder).folder, *(folder / f"{FILE}{end}" for end in ("-wal", "-shm", ""))]
    try:
        aside = next(place for place in places if not (place / FILE).exists())
        aside.mkdir(0o700, exist_ok=True)
        for part in parts:
            if part.exists() and not (aside / part.name).exists():
                part.rename(aside / part.name)
    except OSError as error:
        problem = f"{folder / FILE} is damaged and cannot be moved aside: {error.strerror}"
        raise StoreError(problem) from error
    return aside
