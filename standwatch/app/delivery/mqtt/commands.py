"""What others may ask of a box through the broker."""

import json
from urllib.parse import unquote

from pydantic import BaseModel, Field, ValidationError

from standwatch.app.delivery.mqtt.topics import Topics
from standwatch.app.service.controls import Controls
from standwatch.app.wording import printable
from standwatch.errors import UsageError

LONGEST_COMMAND = 4096  # bytes
_LONGEST_NAME = 100


class _Acknowledgement(BaseModel):
    incident: str = Field(max_length=200)
    by: str = ""


def acknowledgement(incident: str, by: str) -> bytes:
    return json.dumps({"incident": incident, "by": by[:_LONGEST_NAME]}).encode()


def obey(topic: str, payload: bytes, topics: Topics, controls: Controls) -> None:
    """A command that makes no sense is a UsageError, and changes nothing."""
    if topic == topics.acknowledge:
        _acknowledge(payload, controls)
    elif (word := payload.strip().upper()) in (b"ON", b"OFF"):
        controls.arm(unquote(topic.rpartition("/")[2]), word == b"ON", "MQTT")
    else:
        raise UsageError("send ON or OFF")


def _acknowledge(payload: bytes, controls: Controls) -> None:
    if payload.strip() == b"all":
        for incident in controls.status().incidents:
            if incident.awaits_answer:
                controls.acknowledge(incident.id, "MQTT")
        return
    try:
        asked = _Acknowledgement.model_validate_json(payload)
    except ValidationError:
        raise UsageError('send all, or {"incident": "its id", "by": "a name"}') from None
    # The broker does not say who sent it, so the name is only a claim.
    by = printable(asked.by)[:_LONGEST_NAME]
    controls.acknowledge(asked.incident, f"{by} (MQTT)" if by else "MQTT")
