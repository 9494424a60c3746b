"""Repeated short visits of a hand to the mouth, which may stand in for a cigarette."""

from collections import deque

_PUFF_S = 0.5, 6.0  # a longer visit is a chin on a hand
_APART_S = 5.0  # quicker ones are eating, or gestures
_NEEDED, _WITHIN_S, _OVER_AFTER_S = 3, 90.0, 45.0


class Puffs:
    def __init__(self) -> None:
        self._ended_at: deque[float] = deque(maxlen=_NEEDED)
        self._arrived_at: float | None = None
        self._is_recognised = self._are_repeated = False

    def are_repeated(self, t: float, at_mouth: float, smoking: float) -> bool:
        """`smoking` is the recogniser's score, which must agree at some time in each visit."""
        # The hand must go further to leave than it came to arrive, or jitter would split a visit.
        if at_mouth > (0.5 if self._arrived_at is None else 0):
            if self._arrived_at is None:
                self._arrived_at, self._is_recognised = t, False
            self._is_recognised |= smoking >= 0.5
        elif self._arrived_at is not None:
            if self._is_recognised and _PUFF_S[0] <= t - self._arrived_at <= _PUFF_S[1]:
                self._count(t)
            self._arrived_at = None
        if self._ended_at and t - self._ended_at[-1] > _OVER_AFTER_S:
            self._are_repeated = False
        return self._are_repeated

    def _count(self, t: float) -> None:
        if self._ended_at and t - self._ended_at[-1] < _APART_S:
            self._ended_at.pop()  # a run of quick visits counts once
        self._ended_at.append(t)
        self._are_repeated |= len(self._ended_at) == _NEEDED and t - self._ended_at[0] <= _WITHIN_S
