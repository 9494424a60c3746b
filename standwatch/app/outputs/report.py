"""`--report`: people's time by camera, zone and activity, as CSV."""

import csv
import io
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from standwatch.app.wording import inert
from standwatch.engines.cache import atomic
from standwatch.errors import StandwatchError, UsageError
from standwatch.pipelines.analysed import Analysed
from standwatch.pipelines.backend import Ended
from standwatch.risk.activity import UNKNOWN, activity
from standwatch.risk.observations import Health

_COLUMNS = ("camera", "zone", "category", "activity", "seconds")
_SAVED_EVERY_S = 60.0
_LONGEST_FRAME_S = 2.0  # nobody was seen during a longer gap


@dataclass(frozen=True, slots=True)
class Totals:
    """Stands for frames that were analysed elsewhere, or in an earlier run."""

    frames: int  # none for an earlier run's
    seconds: Sequence[tuple[Sequence[str], float]]  # the items of a `Timesheet`


class Timesheet:
    def __init__(self) -> None:
        self.seconds: defaultdict[tuple[str, ...], float] = defaultdict(float)
        self._latest: dict[str, float] = {}

    def take(self, item: object) -> None:
        if isinstance(item, Ended):
            self._latest.pop(item.camera, None)
        elif isinstance(item, Analysed):
            self._count(item)
        elif isinstance(item, Totals):
            for key, seconds in item.seconds:
                self.seconds[tuple(key)] += seconds

    def _count(self, frame: Analysed) -> None:
        seen, known = frame.observations, frame.assessment
        passed = seen.t - self._latest.get(seen.camera, seen.t)
        self._latest[seen.camera] = seen.t
        if seen.health is not Health.OK or passed > _LONGEST_FRAME_S:
            self.seconds[seen.camera, "", UNKNOWN, "camera_blind"] += passed
            return
        for reading in filter(None, map(known.readings.get, known.persons)):
            zone = " + ".join(sorted(reading.zones))
            self.seconds[(seen.camera, zone, *activity(reading))] += passed


class Report:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._times = Timesheet()
        try:
            self.save()
        except StandwatchError as error:
            raise UsageError(str(error)) from error

    def take(self, item: object) -> None:
        self._times.take(item)
        if time.monotonic() >= self._due:
            self.save()

    def save(self) -> None:
        self._due = time.monotonic() + _SAVED_EVERY_S
        text = io.StringIO()
        times = sorted(self._times.seconds.items())
        rows = ([*map(inert, key), f"{seconds:.1f}"] for key, seconds in times if seconds)
        csv.writer(text).writerows([_COLUMNS, *rows])
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with atomic(self._path.resolve()) as scratch:
                scratch.write_bytes(text.getvalue().encode())
        except OSError as error:
            raise StandwatchError(f"cannot write {self._path}: {error.strerror}") from error
