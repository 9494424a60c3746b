"""How a box is doing now, for the dashboard, Prometheus and MQTT."""

from dataclasses import dataclass, field, replace
from typing import Literal

from standwatch.app.store.incident import Incident
from standwatch.risk.events import Level

Sight = Literal["starting", "ok", "lost", "frozen", "covered", "dark", "slow", "stalled"]
STUCK = "the service is stuck, and handles no alerts"


@dataclass(frozen=True, slots=True)
class PersonStatus:
    track: int
    state: Literal["S0", "unknown"] | Level
    doing: str  # may be empty


@dataclass(frozen=True, slots=True)
class CameraStatus:
    name: str
    sight: Sight = "starting"
    fps: float = 0.0  # analysed
    overloaded: bool = False  # frames come faster than they can be analysed
    delay_s: float = 0.0  # from decoding to decision
    persons: tuple[PersonStatus, ...] = ()


@dataclass(frozen=True, slots=True)
class ArmingStatus:
    name: str
    armed: bool
    why: str
    kinds: tuple[str, ...]
    cameras: tuple[str, ...]  # none means all
    switch: bool  # people and MQTT set it


@dataclass(frozen=True, slots=True)
class DestinationStatus:
    name: str
    problem: str | None
    queued: int = 0
    delivered: int = 0  # since the start, as is `given_up`
    given_up: int = 0  # rejected, or pushed out of a full queue


@dataclass(frozen=True, slots=True)
class StoreStatus:
    used_bytes: int
    free_bytes: int
    problem: str | None = None


@dataclass(frozen=True, slots=True)
class Status:
    box: str
    problems: tuple[str, ...] = ()  # in plain words. With none, the box is healthy
    cameras: tuple[CameraStatus, ...] = ()
    incidents: tuple[Incident, ...] = ()  # those that are open or await an answer
    kinds: tuple[str, ...] = ()  # that it can raise
    arming: tuple[ArmingStatus, ...] = ()
    destinations: tuple[DestinationStatus, ...] = ()
    store: StoreStatus = StoreStatus(0, 0)
    raised: dict[tuple[str, str], int] = field(default_factory=dict)  # by camera and kind
    uptime_s: float = 0.0  # over which `raised` and `restarts` are counted
    restarts: int = 0  # of the worker
    privacy: bool = False

    def stuck(self) -> "Status":
        """What it must say once nothing renews it."""
        cameras = tuple(CameraStatus(camera.name, "stalled") for camera in self.cameras)
        return replace(self, problems=(STUCK,), cameras=cameras)


@dataclass(frozen=True, slots=True)
class BoxStatus:
    """Another box, as the broker last told of it."""

    status: Status
    silent: bool
    heard_s_ago: float | None
    url: str | None = None  # of its own dashboard
