"""One person from frame to frame: where to look for them, and which skeleton to believe."""

import itertools
import math
from dataclasses import dataclass, replace

import numpy as np

from standwatch.pipelines.portable.blazepose.foreground import Blob
from standwatch.pipelines.portable.blazepose.landmarks import Body
from standwatch.pipelines.region import Region
from standwatch.risk.boxes import containment

CLEAR = 0.55  # clarity at which a skeleton needs no other evidence, and no retry
BELIEVED = 0.42  # the least merit that is reported

_ON_FOREGROUND = 0.45  # fit
_FIT_WORTH = 0.2
_KNOWN_FIT_WORTH = 0.12  # on top, where a known person is expected
_SEEK_S = 12.0  # how long a lost person is looked for
_UNPROVEN_S = 3.0  # how long a skeleton lasts that is neither clear nor on foreground
_EAGER_S = 1.5
_EAGER_RETRY_S, _CALM_RETRY_S = 0.06, 0.5
_SIZES = (0.7, 1.25)  # of the last clear region
_TURNS = (45, -45, 90, -90, 0, 135, -135, 180)


@dataclass(frozen=True, slots=True)
class Sighting:
    body: Body
    fit: float  # to the foreground

    @property
    def merit(self) -> float:
        return self.body.clarity + _FIT_WORTH * self.fit


class Follower:
    def __init__(self, sighting: Sighting, t: float) -> None:
        self.body = sighting.body
        self.seen = self.retried = self._proven = self._clear = t
        self._clear_region = sighting.body.region
        self._velocity = np.zeros(2)
        self._turns = itertools.cycle(_TURNS)
        self._ends = itertools.cycle((0, 180))

    def region(self, t: float) -> Region:
        """Where they should be now. Only a clear skeleton may resize it much."""
        region = self.body.region
        x, y = region.centre + self._velocity * min(t - self.seen, 0.2)
        least, most = (self._clear_region.side * size for size in _SIZES)
        return Region(float(x), float(y), min(max(region.side, least), most), region.angle)

    def is_retry_due(self, t: float, blobs: list[Blob]) -> bool:
        """Retries come fast while the person may be falling."""
        blob = self._blob(blobs)
        eager = t - self._clear < _EAGER_S or (blob is not None and blob.moving)
        return t >= self.retried + (_EAGER_RETRY_S if eager else _CALM_RETRY_S)

    def retry(self, t: float, blobs: list[Blob]) -> tuple[Region, list[Region]]:
        """A window for the detector and regions for the landmark model, others each time."""
        self.retried = t
        last = self.region(t)
        regions = [last.turned(next(self._turns))]
        if blob := self._blob(blobs):
            side = float(np.clip(blob.region.side, 0.8 * last.side, 1.3 * last.side))
            along = replace(blob.region, side=side)
            if along.turn_to(last) > 90:
                along = along.turned(180)
            # A head stays at its end, unless the body now lies across the way that it stood.
            unknown = along.turn_to(last) > 45 or t - self._clear > _EAGER_S
            regions.append(along.turned(next(self._ends)) if unknown else along)
        return regions[-1].scaled(1.2), regions

    def belief(self, sighting: Sighting, t: float) -> float:
        """The sighting's merit, less what it would take for it to be this person."""
        last, new = self.body.region, sighting.body.region
        elapsed = min(t - self.seen, 0.5)
        travel = math.dist(last.centre, new.centre) / self._clear_region.side
        if travel > 0.35 + elapsed:
            return -math.inf
        growth = abs(math.log(max(new.side, 1) / self._clear_region.side))
        doubt = 0.1 * travel
        if sighting.body.clarity < CLEAR:
            doubt += 0.4 * max(travel - 0.15 - elapsed / 2, 0)
            doubt += 0.3 * max(growth - 0.45, 0)
            doubt += 0.2 * max(last.turn_to(new) - 40 - 150 * elapsed, 0) / 90
            doubt += 0.1 * max(self._clear_region.turn_to(new) - 100, 0) / 80
        return sighting.merit + _KNOWN_FIT_WORTH * sighting.fit - doubt

    def take(self, sighting: Sighting, t: float) -> None:
        body, elapsed = sighting.body, t - self.seen
        self._velocity = np.zeros(2)
        if body.clarity >= CLEAR:
            if elapsed > 0 and self._clear == self.seen:
                self._velocity = (body.region.centre - self.body.region.centre) / elapsed / 2
            self._clear, self._clear_region = t, body.region
        if body.clarity >= CLEAR or sighting.fit >= _ON_FOREGROUND:
            self._proven = t
        self.body, self.seen = body, t

    def proven(self, t: float) -> bool:
        return t - self._proven <= _UNPROVEN_S

    def gone(self, t: float) -> bool:
        return t - self._proven > _SEEK_S

    def _blob(self, blobs: list[Blob]) -> Blob | None:
        """The largest blob at their last place that is big enough to be most of them."""
        for blob in blobs:
            large = blob.region.side > 0.35 * self._clear_region.side
            if large and containment(blob.box[None], self.body.box[None])[0, 0] > 0.2:
                return blob
        return None
