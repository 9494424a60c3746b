"""How old the incidents are, by a count of seconds that no wall clock can upset."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from standwatch.app.store.store import Store

DAY_S = 86400.0
_MEMO = "age"
_MARKS = 240  # over the time that things are kept


@dataclass(frozen=True)
class Clocks:
    wall: Callable[[], float]
    steady: Callable[[], float]


REAL = Clocks(time.time, time.monotonic)


class Age:
    """Counts the seconds that the store has lived, and marks the newest incident as they pass."""

    def __init__(self, store: Store, keep_s: float, clocks: Clocks) -> None:
        self._store, self._keep_s, self._clocks = store, keep_s, clocks
        self._steady = clocks.steady()
        memo = store.recall(_MEMO) or self._first_memo()
        self._marks: list[tuple[float, int]] = memo["marks"]  # seconds lived, and a number
        # Only the wall clock knows how long the box was off, and only a short time is believed.
        off_s = clocks.wall() - memo["wall"]
        self._lived: float = memo["lived"] + (off_s if 0 < off_s < keep_s / 4 else 0)

    def expired(self) -> int:
        """The number of the newest incident that is past its time, or 0."""
        now = self._clocks.steady()
        self._lived, self._steady = self._lived + now - self._steady, now
        with self._store.database.reading() as sql:
            (newest,) = sql.execute("SELECT coalesce(max(number), 0) FROM incidents").fetchone()
        marks, step_s = self._marks, self._keep_s / _MARKS
        if newest > marks[-1][1]:
            if len(marks) > 1 and marks[-1][0] // step_s == self._lived // step_s:
                marks.pop()
            marks.append((self._lived, newest))
        while len(marks) > 1 and self._lived - marks[1][0] >= self._keep_s:
            del marks[0]
        return marks[0][1]  # the first mark is always one that has expired

    def save(self) -> None:
        memo = {"lived": self._lived, "wall": self._clocks.wall(), "marks": self._marks}
        self._store.remember(_MEMO, memo)

    def _first_memo(self) -> dict[str, Any]:
        """What came before the first sweep has only its date, which is believed within a year."""
        now = self._clocks.wall()
        limit = now - self._keep_s
        with self._store.database.reading() as sql:
            (expired,) = sql.execute(
                "SELECT coalesce(min(number) FILTER (WHERE time NOT BETWEEN ? AND ?) - 1,"
                " max(number), 0) FROM incidents",
                (now - 365 * DAY_S, limit),
            ).fetchone()
        return {"lived": 0, "wall": now, "marks": [(0, expired)]}
