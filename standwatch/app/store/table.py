"""Stored incidents for a person to read, a line each."""

from collections.abc import Iterator
from datetime import datetime

from standwatch.app.store.incident import Filter, Incident
from standwatch.app.store.store import Store
from standwatch.app.wording import headline, printable, reason

_WIDEST_CAMERA = 32  # a longer name is shown whole, and pushes its own line along


def table_lines(store: Store, wanted: Filter) -> Iterator[str]:
    """Nothing at all if nothing matches."""
    cameras = wanted.cameras or store.names()[0]
    width = min(max(map(len, ["CAMERA", *cameras])), _WIDEST_CAMERA)
    row = f"{{:19}}  {{:5}}  {{:{width}}}  {{:24}}  {{:14}}  {{}}\n"
    for count, incident in enumerate(store.incidents(wanted)):
        if not count:
            yield row.format("LOCAL TIME", "LEVEL", "CAMERA", "ALERT", "STATE", "WHY")
        alert = incident.raised
        when = f"{datetime.fromtimestamp(alert.time):%Y-%m-%d %H:%M:%S}"
        cells = when, alert.level, alert.camera, headline(alert), _state(incident), reason(alert)
        yield row.format(*map(printable, cells))


def _state(incident: Incident) -> str:
    answer = incident.verdict or (incident.acknowledged_at is not None and "seen")
    return ("open" if incident.is_open else "cleared") + (f", {answer}" if answer else "")
