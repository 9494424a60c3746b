"""An alert, raised or cleared, and its line of JSON."""

import json
import math
import uuid
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timezone
from typing import Literal

Level = Literal["S1", "S2", "S3"]
Evidence = Mapping[str, float | bool | str]
CAMERA_FAULT, SYSTEM_FAULT = "camera_fault", "system_fault"


def utc(time: float) -> str:
    moment = datetime.fromtimestamp(time, timezone.utc)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


@dataclass(frozen=True, slots=True)
class Instant:
    camera: str
    t: float  # seconds into the source
    time: float  # Unix time


@dataclass(frozen=True, slots=True)
class Event:
    id: str
    state: Literal["raised", "cleared"]
    camera: str
    track: int | None
    kind: str
    level: Level
    t: float
    time: float
    score: float
    evidence: Evidence

    @classmethod
    def raised(
        cls, at: Instant, track: int | None, kind: str, level: Level, score: float, why: Evidence
    ) -> "Event":
        # Made from the incident itself, so that rules need no random numbers.
        name = uuid.uuid5(uuid.NAMESPACE_OID, ascii((at, track, kind))).hex
        return cls(name, "raised", at.camera, track, kind, level, at.t, at.time, score, why)

    @classmethod
    def from_json(cls, line: str) -> "Event":
        fields = json.loads(line)
        time = datetime.fromisoformat(fields["time"].replace("Z", "+00:00")).timestamp()
        known = {name: fields[name] for name in cls.__dataclass_fields__}
        return replace(cls(**known), time=time)

    def cleared(self, at: Instant, reason: str) -> "Event":
        evidence: Evidence = {"reason": reason, "lasted_s": at.t - self.t}
        return replace(self, state="cleared", t=at.t, time=at.time, evidence=evidence)

    def to_json(self) -> str:
        evidence = {name: _shown(value) for name, value in self.evidence.items()}
        shown = {"t": round(self.t, 3), "time": utc(self.time), "evidence": evidence}
        return json.dumps(asdict(self) | shown | {"score": round(self.score, 3)}, allow_nan=False)


def _shown(value: float | bool | str) -> float | bool | str | None:
    """JSON has no NaN, and a measurement that went wrong must not cost the alert."""
    if isinstance(value, float):
        return round(value, 2) if math.isfinite(value) else None
    return value
