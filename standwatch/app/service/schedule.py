"""Hours of the week, as people write them: `Mon-Fri 18:00-07:00`."""

import re
from dataclasses import dataclass
from datetime import datetime

_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAY, _WEEK = 24 * 60, 7 * 24 * 60
_HOURS = re.compile(r"(\d\d?)[:.]([0-5]\d)-(\d\d?)[:.]([0-5]\d)$")


@dataclass(frozen=True, slots=True)
class Period:
    """It begins on each of its days, and may end on the next."""

    days: frozenset[int]  # Monday is 0
    start: int  # minutes after midnight
    minutes: int

    @classmethod
    def parse(cls, text: str) -> "Period":
        tidy = "-".join(part.strip() for part in re.split("[-–]", text.lower()))
        hours = _HOURS.search(tidy)
        days = tidy[: hours.start() if hours else None].replace(",", " ").split()
        start, end = (
            [int(hours[i]) * 60 + int(hours[i + 1]) for i in (1, 3)] if hours else [0, _DAY]
        )
        weekdays = [_days(each) for each in days]
        if not (hours or days) or not all(weekdays) or start >= _DAY or end > _DAY or start == end:
            raise ValueError(
                f"cannot read '{text}'; write days, hours or both: Mon-Fri 18:00-07:00"
            )
        chosen = frozenset().union(*weekdays) or frozenset(range(7))
        return cls(chosen, start, (end - start) % _DAY or _DAY)

    def holds(self, local: datetime) -> bool:
        minute = local.weekday() * _DAY + local.hour * 60 + local.minute
        return any((minute - day * _DAY - self.start) % _WEEK < self.minutes for day in self.days)


def _days(text: str) -> frozenset[int]:
    """`mon` or `fri-mon`. Empty if it is neither."""
    names = text.split("-")
    ends = [n for name in names for n, day in enumerate(_DAYS) if name[2:] and day.startswith(name)]
    if len(ends) != len(names) or len(ends) > 2:
        return frozenset()
    return frozenset((ends[0] + step) % 7 for step in range((ends[-1] - ends[0]) % 7 + 1))
