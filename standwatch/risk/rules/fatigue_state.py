"""Each person's risk state, for whatever shows people rather than alerts."""

from collections.abc import Iterable
from typing import Literal

from standwatch.risk.events import Event, Level
from standwatch.risk.recogniser import Reading

State = Literal["S0", "S1", "S2", "S3", "unknown"]

# Under this name the rule adds to a reading's scores: `perclos` and `coverage` over the window so
# far, and 0 or 1 for `asleep`, `tired` and `eyes_read`.
FATIGUE = "fatigue"


def state_of(person: int, reading: Reading | None, open_alerts: Iterable[Event]) -> State:
    """The gravest of their alerts and signs. With none, S0 takes eyes that can be read."""
    facts = reading.scores.get(FATIGUE, {}) if reading else {}
    levels: list[Level] = [alert.level for alert in open_alerts if alert.track == person]
    if facts.get("asleep"):
        levels.append("S2")
    if facts.get("tired"):
        levels.append("S1")
    if levels:
        return max(levels)
    return "S0" if facts.get("eyes_read") else "unknown"
