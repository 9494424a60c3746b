"""A message as receivers get it."""

import json
from datetime import datetime, timezone

from standwatch.app import wording
from standwatch.app.delivery.message import Message
from standwatch.risk.events import Event

FORMAT = 1


def body(message: Message, box: str, late: bool) -> bytes:
    incident = message.incident
    event = incident.raised if message.news == "raised" else incident.cleared or incident.raised
    acknowledgement = None
    if incident.acknowledged_at is not None:
        acknowledgement = {"by": incident.acknowledged_by, "time": _utc(incident.acknowledged_at)}
    more = {
        "format": FORMAT,
        "message_id": message.id,
        "news": message.news,
        "box": box,
        "late": late,
        "acknowledgement": acknowledgement,
        "headline": wording.headline(event),
        "reason": reason(event),
    }
    return json.dumps(json.loads(event.to_json()) | more).encode()


def reason(event: Event) -> str:
    """Empty for evidence that this version cannot put into words: the alert matters more."""
    try:
        return wording.reason(event)
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError):
        return ""


def _utc(time: float) -> str:
    moment = datetime.fromtimestamp(time, timezone.utc)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
