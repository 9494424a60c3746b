"""Incidents and statuses as the pages get them, with their words."""

from dataclasses import asdict, replace
from typing import Any

from standwatch.app import wording
from standwatch.app.service.status import BoxStatus, Status
from standwatch.app.store.incident import Incident
from standwatch.risk.events import Event


def of_incident(incident: Incident) -> dict[str, Any]:
    raised = incident.raised
    return {
        **{name: getattr(raised, name) for name in ("id", "camera", "track", "kind", "level")},
        "time": raised.time,
        "reason": _reason(raised),
        "ending": incident.cleared and _reason(incident.cleared),
        "open": incident.is_open,
        "awaits_answer": incident.awaits_answer,
        "acknowledged_at": incident.acknowledged_at,
        "acknowledged_by": incident.acknowledged_by,
        "verdict": incident.verdict,
    }


def of_status(status: Status) -> dict[str, Any]:
    shown = asdict(replace(status, incidents=(), raised={}))
    del shown["raised"]
    return shown | {"incidents": [of_incident(incident) for incident in status.incidents]}


def of_box(box: BoxStatus) -> dict[str, Any]:
    # Anyone on the broker may have written the address, and a page makes a link of it.
    url = box.url if box.url and box.url.startswith(("http://", "https://")) else None
    return of_status(box.status) | {
        "silent": box.silent,
        "heard_s_ago": box.heard_s_ago,
        "url": url,
    }


def _reason(event: Event) -> str:
    """Another box may run a later version, whose alerts must show all the same."""
    try:
        return wording.reason(event)
    except (LookupError, TypeError, ValueError):
        return ", ".join(f"{name}: {value}" for name, value in event.evidence.items())
