"""STANDWATCH_HEARTBEAT: a file that is kept fresh while every source can be seen."""

import os
import time
from collections.abc import Sequence
from pathlib import Path

from standwatch.errors import StandwatchError
from standwatch.pipelines.analysed import Analysed
from standwatch.pipelines.backend import Ended
from standwatch.pipelines.sources import Source
from standwatch.risk.observations import Health


class Heartbeat:
    def __init__(self, sources: Sequence[Source]) -> None:
        self._file = os.environ.get("STANDWATCH_HEARTBEAT")
        self._blind = {source.name for source in sources if source.live}
        self._due = 0.0

    def take(self, item: object) -> None:
        if isinstance(item, Ended) and item.failure:
            self._blind.add(item.camera)
        elif isinstance(item, Analysed):
            seen = item.observations
            (self._blind.discard if seen.health is Health.OK else self._blind.add)(seen.camera)
            if self._file and not self._blind and time.monotonic() >= self._due:
                self._beat(Path(self._file))

    def _beat(self, file: Path) -> None:
        self._due = time.monotonic() + 1
        try:
            file.touch()
        except OSError as error:
            self._file = None  # said once
            raise StandwatchError(f"cannot write {file}: {error.strerror}") from error
