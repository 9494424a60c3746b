"""What the supervisor and the worker tell each other, besides events and errors."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from standwatch.app.config import Config
from standwatch.app.service.status import ArmingStatus, CameraStatus
from standwatch.pipelines.sources import Source
from standwatch.risk.events import Event
from standwatch.risk.zones import Zone


@dataclass(frozen=True)
class Job:
    config: Config
    sources: list[Source]
    store: Path
    arming: tuple[ArmingStatus, ...] = ()


@dataclass(frozen=True)
class Rezone:
    camera: str
    zones: dict[str, Zone]


@dataclass(frozen=True)
class Acknowledged:
    incident: str


@dataclass(frozen=True)
class Rearm:
    arming: tuple[ArmingStatus, ...]


@dataclass(frozen=True)
class Announced:
    alert: Event


class PictureWish(NamedTuple):
    camera: str
    overlay: bool


@dataclass(frozen=True)
class Stop:
    pass


Order = Job | Rezone | Rearm | Announced | Acknowledged | PictureWish | Stop


@dataclass(frozen=True)
class Pulse:
    """Sent by the thread that analyses, so it stops when that does."""

    cameras: list[CameraStatus]
    t: dict[str, float]  # how far each camera has got


@dataclass(frozen=True)
class Picture:
    wish: PictureWish
    jpeg: bytes | None


@dataclass(frozen=True)
class Lookout:
    """Someone is keeping watch."""

    camera: str
    time: float


@dataclass(frozen=True)
class Complaint:
    """Evidence could not be kept."""

    text: str
