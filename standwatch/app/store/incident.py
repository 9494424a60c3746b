"""An alert with all that became of it, and how to ask for some."""

from dataclasses import dataclass
from typing import Literal

from standwatch.risk.events import Event

Verdict = Literal["true", "false"]


@dataclass(frozen=True, slots=True)
class Incident:
    raised: Event
    cleared: Event | None = None
    acknowledged_at: float | None = None  # Unix time
    acknowledged_by: str | None = None
    verdict: Verdict | None = None

    @property
    def id(self) -> str:
        return self.raised.id

    @property
    def is_open(self) -> bool:
        return self.cleared is None

    @property
    def awaits_answer(self) -> bool:
        """An emergency needs a person's answer even after it has cleared."""
        return self.acknowledged_at is None and (self.is_open or self.raised.level == "S3")


@dataclass(frozen=True, slots=True)
class Filter:
    """What is left empty matches everything."""

    cameras: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()
    levels: tuple[str, ...] = ()
    since: float | None = None  # Unix time
    until: float | None = None
    verdict: Verdict | None = None
    only_open: bool = False
    only_unacknowledged: bool = False
