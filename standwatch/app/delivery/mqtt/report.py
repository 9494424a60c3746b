"""A box's status as JSON: written for the broker, and read back without trust."""

import json
import re
from dataclasses import asdict, replace
from typing import Literal

from pydantic import BaseModel, ConfigDict

from standwatch.app.delivery.body import FORMAT
from standwatch.app.service.status import Status
from standwatch.app.store.incident import Incident
from standwatch.app.wording import reason
from standwatch.risk.events import Event

MOST_INCIDENTS = 100
_WEB_ADDRESS = re.compile(r"https?://[^\s@]{1,500}")  # it becomes a link
_END_OF_TIME = 1e11  # Unix time, well within what a date can show


class _Report(BaseModel):
    """A field that a later version adds is ignored."""

    model_config = ConfigDict(strict=True, allow_inf_nan=False)

    format: Literal[1]
    url: str | None = None
    status: Status


def written(status: Status, url: str | None) -> bytes:
    fields = asdict(replace(status, incidents=_gravest(status.incidents), raised={}))
    del fields["raised"]  # Prometheus has the counts
    return json.dumps({"format": FORMAT, "url": url, "status": fields}).encode()


def read(payload: bytes, box: str) -> tuple[Status, str | None]:
    """The status and the dashboard's address. It raises ValueError."""
    report = _Report.model_validate_json(payload)
    if report.status.box != box:
        raise ValueError("it speaks for another box")
    incidents = tuple(map(_showable, _gravest(report.status.incidents)))
    url = report.url if _WEB_ADDRESS.fullmatch(report.url or "") else None
    return replace(report.status, incidents=incidents, raised={}), url


def _gravest(incidents: tuple[Incident, ...]) -> tuple[Incident, ...]:
    if len(incidents) <= MOST_INCIDENTS:
        return incidents
    ranked = sorted(incidents, key=lambda e: (e.awaits_answer, e.raised.level, e.raised.time))
    return tuple(ranked[-MOST_INCIDENTS:])


def _showable(incident: Incident) -> Incident:
    """An alert whose evidence we cannot put into words is still an alert."""
    raised, cleared = incident.raised, incident.cleared
    times = raised.time, (cleared or raised).time, incident.acknowledged_at or 0
    if not all(0 <= time < _END_OF_TIME for time in times):
        raise ValueError("a time is no date")
    raised = _worded(replace(raised, state="raised"), action=raised.kind, for_s=0.0)
    if cleared:
        cleared = _worded(replace(cleared, state="cleared"), reason="ended", lasted_s=0.0)
    return replace(incident, raised=raised, cleared=cleared)


def _worded(event: Event, **otherwise: float | str) -> Event:
    return event if reason(event) else replace(event, evidence=otherwise)
