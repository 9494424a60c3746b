"""What a rule is, what it may know, and how its settings make one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Protocol

from standwatch.configs.strict import Strict
from standwatch.engines.catalogue import Published
from standwatch.engines.engine import LoadEngine
from standwatch.risk.events import Event, Instant
from standwatch.risk.observations import Health, Observations
from standwatch.risk.recogniser import Reading, Recogniser
from standwatch.risk.zones import Site, View

# The shipped recognisers, by the names that readings use.
BODY, ACTIONS = "body", "actions"
ROUNDING_S = 0.02  # of timestamps
IN_VIEW_S = 0.5  # someone who has not been seen for longer is out of view


@dataclass(frozen=True, slots=True)
class Shown:
    """One frame."""

    seen: Observations
    persons: Sequence[int]  # for each row of its people, the `track` that events name


@dataclass(frozen=True, slots=True)
class Tick:
    """Rules run five times in each second of the source's own time."""

    at: Instant
    readings: Sequence[Reading]
    frames: Sequence[Shown] = ()  # since the tick before, this one's last
    # Those in `ignore` zones are in neither of the above. Only a fall is followed into one.
    ignored: Sequence[Reading] = ()

    @property
    def is_blind(self) -> bool:
        return any(frame.seen.health is not Health.OK for frame in self.frames[-1:])

    @property
    def in_view(self) -> dict[int, Reading]:
        """By person."""
        return {each.person: each for each in self.readings if each.unseen_s < IN_VIEW_S}


class Rule(Protocol):
    """For one camera."""

    def update(self, tick: Tick) -> list[Event]: ...

    def end(self, at: Instant) -> list[Event]:
        """What was only waiting for more time when the recording ended."""
        return []

    def rezone(self, view: View) -> None:
        """The camera's zones have been drawn anew. Readings already follow them."""
        return

    def forget(self, alert: Event) -> None:
        """A person has answered this alert, and whoever it was about is out of sight."""
        return


@dataclass(frozen=True)
class Kit:
    """What rules are made with."""

    recognisers: Mapping[str, Recogniser]
    site: Site
    load: LoadEngine  # what it loads is closed with the monitor
    # Whether each camera is live. `Monitor.expect` fills it in before any camera's rule is made.
    watched: Mapping[str, bool] = field(default_factory=dict)


MakeRule = Callable[[str], Rule]  # given a camera's name


class RuleSection(Strict):
    """The settings of a rule that a profile turns on."""

    KINDS: ClassVar[tuple[str, ...]] = ()  # that it raises
    READS: ClassVar[tuple[str, ...]] = ()  # its classes of the ACTIONS recogniser

    enabled: bool = False

    @property
    def models(self) -> list[Path]:
        """Those that `prepare` loads."""
        return []

    @property
    def downloads(self) -> list[Published]:
        """The published weights that find in pictures what it reads."""
        return []

    def prepare(self, kit: Kit) -> MakeRule:
        """Called once, for all cameras."""
        raise NotImplementedError
