"""Stored events as text. Each line comes with its line break, and memory stays bounded."""

import csv
import io
from collections.abc import Iterable, Iterator

from standwatch.app.store.incident import Filter, Incident
from standwatch.app.store.store import Store
from standwatch.app.wording import inert, reason
from standwatch.risk.events import utc

_COLUMNS = (
    *("id", "time", "camera", "track", "kind", "level", "t", "score", "reason"),
    *("cleared_at", "cleared_because", "acknowledged_at", "acknowledged_by", "verdict"),
)


def json_lines(store: Store, wanted: Filter) -> Iterator[str]:
    return (f"{line}\n" for line in store.lines(wanted))


def csv_lines(store: Store, wanted: Filter) -> Iterator[str]:
    yield _csv_line(_COLUMNS)
    for incident in store.incidents(wanted):
        yield _csv_line(inert(cell) if isinstance(cell, str) else cell for cell in _cells(incident))


def _cells(incident: Incident) -> tuple[object, ...]:
    raised, cleared, answered = incident.raised, incident.cleared, incident.acknowledged_at
    return (
        *(raised.id, utc(raised.time), raised.camera, raised.track, raised.kind, raised.level),
        *(raised.t, raised.score, reason(raised)),
        *((utc(cleared.time), reason(cleared)) if cleared else (None, None)),
        *(None if answered is None else utc(answered), incident.acknowledged_by, incident.verdict),
    )


def _csv_line(cells: Iterable[object]) -> str:
    text = io.StringIO()
    csv.writer(text).writerow(cells)
    return text.getvalue()
