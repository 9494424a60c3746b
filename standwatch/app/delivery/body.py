"""A message as receivers get it."""

import json

from standwatch.app.delivery.message import Message
from standwatch.app.wording import headline, reason
from standwatch.risk.events import utc

FORMAT = 1


def body(message: Message, box: str, late: bool) -> bytes:
    incident = message.incident
    event = incident.raised if message.news == "raised" else incident.cleared or incident.raised
    acknowledgement = None
    if incident.acknowledged_at is not None:
        acknowledgement = {"by": incident.acknowledged_by, "time": utc(incident.acknowledged_at)}
    more = {
        "format": FORMAT,
        "message_id": message.id,
        "news": message.news,
        "box": box,
        "late": late,
        "acknowledgement": acknowledgement,
        "headline": headline(event),
        "reason": reason(event),
    }
    return json.dumps(json.loads(event.to_json()) | more).encode()
