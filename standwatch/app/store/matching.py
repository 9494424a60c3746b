"""A filter as SQL."""

from collections.abc import Sized

from standwatch.app.store.incident import Filter


def matching(wanted: Filter) -> tuple[str, list[object]]:
    """A condition on `incidents`, and its values. It reads only what the two wide indexes hold."""
    terms: list[str] = []
    values: list[object] = []
    if wanted.only_open:
        terms.append("open")
    for term, value in (
        ("verdict = ?", wanted.verdict),
        ("time >= ?", wanted.since),
        ("time < ?", wanted.until),
    ):
        if value is not None:
            terms.append(term)
            values.append(value)
    if wanted.only_unacknowledged:
        terms.append("acknowledged_at IS NULL")
    names = {"camera": wanted.cameras, "kind": wanted.kinds, "level": wanted.levels}
    among = [f"{column} IN ({_marks(each)})" for column, each in names.items() if each]
    if among:
        terms.append(f"sort IN (SELECT number FROM sorts WHERE {' AND '.join(among)})")
        values += map(storable, [*wanted.cameras, *wanted.kinds, *wanted.levels])
    return " AND ".join(terms) or "TRUE", values


def _marks(values: Sized) -> str:
    return ", ".join("?" * len(values))


def storable(text: str) -> str:
    """SQLite refuses what is not UTF-8, as a file's name may be."""
    return text.encode(errors="backslashreplace").decode()
