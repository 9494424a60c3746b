"""Where a look for phones and cigarettes could change a decision, and when one is due."""

import math
from dataclasses import dataclass

import numpy as np

from standwatch.risk.boxes import centres
from standwatch.risk.observations import Objects, People
from standwatch.risk.rules.distraction.hands import Hands
from standwatch.risk.rules.distraction.holding import LOOK_S

# A crop is this wide if it can be: more enlargement shows only blur, and less of the arm and head
# that explain a half-hidden phone.
_SPAN_PX = 208
_SPANS, _NEAR, _LONGEST_THING = (0.5, 1.0), 0.15, 0.25  # body heights
_SMALLEST_PX = 80  # a body's height, below which a phone is under seven pixels long
# These count rounds of LOOK_S.
_PASSING = 1  # a hand that is raised for no longer is not worth a look
_EAGER = 8  # after a hand is raised or something is found, every round has a look
_SELDOM = 4  # and then only one in so many: a helmsman's hands are raised for hours
_FORGOTTEN = 16
_MOST_A_ROUND = 4  # people, so that a crowd cannot stall the video


@dataclass(frozen=True, slots=True)
class Crop:
    centre: np.ndarray
    span: float
    longest_thing: float  # what is longer is a screen or a dark sleeve


@dataclass(slots=True)
class _Interest:
    seen: int
    looked: float = -math.inf
    found: float = -math.inf
    raised: int | None = None  # since when
    was_at_ear: bool = False


class Attention:
    """For one camera. A cigarette also counts in a hanging hand or between the lips."""

    def __init__(self, cigarettes: bool) -> None:
        self._cigarettes = cigarettes
        self._round = -1
        self._interests: dict[int, _Interest] = {}
        self._looked_at: list[tuple[_Interest, Hands]] = []

    def crops(self, t: float, people: People) -> list[Crop]:
        """Empty, on most frames."""
        now = math.floor(t / LOOK_S + 0.02)
        if now == self._round or not len(people):
            return []
        self._round = now
        self._interests = {k: i for k, i in self._interests.items() if now - i.seen <= _FORGOTTEN}
        due = []
        for track, skeleton in zip(people.ids.tolist(), people.keypoints, strict=True):
            hands = Hands.of(skeleton)
            interest = self._interests.setdefault(track, _Interest(now))
            interest.seen = now
            if hands and hands.height >= _SMALLEST_PX and self._is_due(interest, hands):
                due.append((interest, hands))
        self._looked_at = sorted(due, key=lambda each: each[0].looked)[:_MOST_A_ROUND]
        for interest, _ in self._looked_at:
            interest.looked = now
        return [crop for _, hands in self._looked_at for crop in self._crops_of(hands)]

    def note(self, found: Objects) -> None:
        """What the last crops showed."""
        for interest, hands in self._looked_at:
            if any(hands.reach(centre) <= _NEAR for centre in centres(found.boxes)):
                interest.found = self._round

    def _is_due(self, interest: _Interest, hands: Hands) -> bool:
        now, is_at_ear = self._round, hands.at_ear > 0.5
        if not len(hands.raised):
            interest.raised = None
        elif interest.raised is None or (is_at_ear and not interest.was_at_ear):
            interest.raised = now
        interest.was_at_ear = is_at_ear
        raised_for = -1 if interest.raised is None else now - interest.raised
        if raised_for < _PASSING and not self._cigarettes:
            return False
        is_eager = _PASSING <= raised_for <= _EAGER or now - interest.found <= _EAGER
        return is_eager or now - interest.looked >= _SELDOM

    def _crops_of(self, hands: Hands) -> list[Crop]:
        places = np.concatenate([hands.grips, hands.head]) if self._cigarettes else hands.raised
        span = float(np.clip(_SPAN_PX / hands.height, *_SPANS)) * hands.height
        groups: list[list[np.ndarray]] = []
        for place in places:
            gaps = [np.abs(np.array(group) - place).max() for group in groups]
            if gaps and min(gaps) <= span / 2:
                groups[int(np.argmin(gaps))].append(place)
            else:
                groups.append([place])
        return [Crop(np.mean(g, axis=0), span, _LONGEST_THING * hands.height) for g in groups]
