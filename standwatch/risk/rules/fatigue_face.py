"""What one person's face shows now: FACE-ST-GCN, and their lids against their own open eyes."""

from collections import deque
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from standwatch.engines.engine import LoadEngine
from standwatch.engines.manifest import Manifest
from standwatch.errors import UsageError
from standwatch.risk.faces import CLASSES, EYES, FACES_PER_S, levelled, lid_gaps, mouth_sizes
from standwatch.risk.layouts import FACE70
from standwatch.risk.recogniser import Scores
from standwatch.risk.windows import SEEN, moments, normalise, resample

_FRESH_S = 0.45
_STEADIED_OVER = 3  # frames, which also hides a blink
# Lid gaps, as shares of the eye's width. The first stands in until a person's own is known.
_USUAL_GAP, _WIDEST_BASELINE = 0.25, 0.38
# Narrow eyes measure as some shut ones do, but nobody walks about asleep.
_NARROWEST_OPEN, _NARROWEST_WALKING = 0.2, 0.14
# The iris model leaves shut lids apart by about this share of their open gap.
_LEFT_WHEN_SHUT = 0.38
_DOUBT = 0.2  # of closure, either side of the setting, within which the network has a say
_LEAST_GAPE = 0.3  # of the mouth's width, which a grin does not reach
_TALKING = 0.018  # of the brows' span: the mouth's usual change from one frame to the next
_SURELY_OPEN = 0.2  # a score for shut eyes
_LEARNED_FROM, _LEARNED_OVER = 2 * FACES_PER_S, 300 * FACES_PER_S  # looks at open eyes


class FaceRecogniser:
    def __init__(self, model: Path, load: LoadEngine) -> None:
        manifest = Manifest.read_beside(model)
        window = manifest.window
        if (
            not window
            or manifest.input_shape != (3, window.frames, len(FACE70.joints))
            or not set(CLASSES) <= set(manifest.classes)
        ):
            raise UsageError(
                f"{model} does not tell {', '.join(CLASSES)} from {FACE70.name} points; "
                "train it with the recipe 'face'"
            )
        self.window, self._classes = window, manifest.classes
        self._engine = load(model)

    def __call__(self, window: np.ndarray) -> Scores:
        (row,) = self._engine(normalise(window[None], FACE70))[0].tolist()
        return dict(zip(self._classes, row, strict=True))


@dataclass(frozen=True, slots=True)
class Signs:
    shut: bool | None = None  # None where the eyes cannot be read
    yawning: bool = False


class FaceWatch:
    def __init__(self, recognise: FaceRecogniser, lid_closure: float) -> None:
        self._recognise, self._lid_closure = recognise, lid_closure
        self._times: deque[float] = deque()
        self._faces: deque[np.ndarray] = deque()
        self._open_gaps: deque[float] = deque(maxlen=_LEARNED_OVER)

    @property
    def baseline(self) -> float:
        """Above the median, so that a spell of reading does not lower it."""
        if len(self._open_gaps) < _LEARNED_FROM:
            return _USUAL_GAP
        rank = len(self._open_gaps) * 7 // 10
        return min(sorted(self._open_gaps)[rank], _WIDEST_BASELINE)

    def see(self, t: float, points: np.ndarray) -> None:
        self._times.append(t)
        self._faces.append(levelled(points))
        while t - self._times[0] > self._recognise.window.seconds + 1:
            self._times.popleft()
            self._faces.popleft()

    def signs(self, t: float, moving: bool = False, walking: bool = False) -> Signs:
        """Once a tick, given what the body does."""
        if not self._times or t - self._times[-1] > _FRESH_S:
            return Signs()
        at = moments(self._recognise.window, self._times[-1])
        window = resample(np.array(self._times), np.array(self._faces), at)
        scores = self._recognise(window)
        mouths = mouth_sizes(window[window[:, 0, 2] > 0])
        width, height = mouths[-1].tolist()
        yawning = scores["yawn"] + scores["both"] > 0.5 and height > _LEAST_GAPE * width
        if self._faces[-1][EYES, 2].min() < SEEN:
            return Signs(None, yawning)
        looks_shut = scores["eyes_shut"] + scores["both"]
        recent = window[-_STEADIED_OVER:]
        gap = float(np.median(lid_gaps(recent[recent[:, EYES[0], 2] > 0])))
        closure = (1 - gap / self.baseline) / (1 - _LEFT_WHEN_SHUT)
        # A laugh narrows the eyes. Of someone who talks or moves, only plainly shut ones count.
        changes = np.linalg.norm(np.diff(mouths, axis=0), axis=1)
        lively = moving or (len(changes) and np.median(changes) > _TALKING)
        needed = self._lid_closure + (_DOUBT if lively else 0)
        measured_shut = np.clip(0.5 + (closure - needed) / (2 * _DOUBT), 0, 1)
        is_open = looks_shut < _SURELY_OPEN and gap >= _NARROWEST_OPEN
        if is_open or (walking and gap >= _NARROWEST_WALKING):
            self._open_gaps.append(gap)
        return Signs(bool(looks_shut + measured_shut > 1), yawning)
