"""A network that looks at a camera's recent pictures, such as TSM, and its classes' alerts."""

import math
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from standwatch.engines.engine import LoadEngine
from standwatch.engines.manifest import Manifest
from standwatch.errors import UsageError
from standwatch.risk.boxes import enclosing, grown
from standwatch.risk.events import Event, Instant
from standwatch.risk.recogniser import Reading, Scores
from standwatch.risk.rules.action import Action, ActionSettings
from standwatch.risk.rules.rule import Tick
from standwatch.risk.windows import moments, slot_of

# Given a box in shares of it, a side and whether to pad, it gives that part as (3, side, side).
Picture = Callable[[np.ndarray, int, bool], np.ndarray]
Boxes = Mapping[int, np.ndarray]  # by person, in shares of the picture

_SCENE, _WHOLE = -1, np.array([0.0, 0, 1, 1])
_NAME = "clip"
_RUNS_PER_WINDOW = 4  # it costs a hundred times a skeleton network


def around(boxes: np.ndarray, expansion: float) -> np.ndarray:
    """One crop serves all of a clip's frames, so that the network sees the person move."""
    return grown(enclosing(boxes), (expansion - 1) / 2)


class ClipRecogniser:
    def __init__(self, model: Path, load: LoadEngine) -> None:
        manifest = Manifest.read_beside(model)
        if not (manifest.window and manifest.crop and manifest.fixed_shape):
            raise UsageError(f"{model} does not say how its pictures are cut; export it again")
        self.model, self.classes = model, manifest.classes
        self.window, self.crop = manifest.window, manifest.crop
        self._side = manifest.fixed_shape[-1]
        self._engine = load(model)

    def __call__(self, pictures: Sequence[Picture], boxes: np.ndarray) -> Scores:
        """Of one person, whose `boxes` are from those pictures."""
        box = around(boxes, self.crop.expansion)
        clip = np.stack([picture(box, self._side, self.crop.padding) for picture in pictures])
        return dict(zip(self.classes, self._engine(clip[None])[0][0].tolist(), strict=True))


@dataclass(frozen=True, slots=True)
class _Kept:
    t: float
    picture: Picture
    boxes: Boxes


class ClipWatch:
    """For one camera. An alert about the whole scene has no track."""

    def __init__(self, recogniser: ClipRecogniser, alerts: Mapping[str, ActionSettings]) -> None:
        self._recognise = recogniser
        self._actions = [Action(_NAME, *alert) for alert in alerts.items()]
        self._kept: deque[_Kept] = deque()
        self._readings: list[Reading] | None = None
        self._run_at = -math.inf

    def see(self, at: Instant, picture: Picture | None, boxes: Boxes) -> list[Event]:
        if picture is None:
            raise UsageError(
                f"{self._recognise.model} looks at pictures, and {at.camera} has none; "
                "give the video, or leave that recogniser out"
            )
        window, scene = self._recognise.window, self._recognise.crop.region == "scene"
        step = window.seconds / window.frames
        if self._kept and slot_of(at.t, 1 / step) == slot_of(self._kept[-1].t, 1 / step):
            return self._judge(at)
        self._kept.append(_Kept(at.t, picture, {_SCENE: _WHOLE} if scene else boxes))
        while at.t - self._kept[0].t > window.seconds + step:
            self._kept.popleft()
        is_full = at.t - self._kept[0].t >= window.seconds - 1.5 * step
        if is_full and at.t - self._run_at >= window.seconds / _RUNS_PER_WINDOW - step / 2:
            self._run_at, self._readings = at.t, self._read(at.t)
        return self._judge(at)

    def blind(self) -> None:
        """Open alerts stay open until a whole clip has been seen again."""
        self._kept.clear()
        self._readings = None
        for action in self._actions:
            action.blind()

    def _read(self, t: float) -> list[Reading]:
        readings = []
        for person in dict.fromkeys(person for kept in self._kept for person in kept.boxes):
            own = [kept for kept in self._kept if person in kept.boxes]
            if 2 * len(own) < len(self._kept):
                continue
            gaps = moments(self._recognise.window, t)[:, None] - [kept.t for kept in own]
            clip = [own[nearest] for nearest in np.abs(gaps).argmin(axis=1)]
            boxes = np.stack([kept.boxes[person] for kept in clip])
            scores = {_NAME: self._recognise([kept.picture for kept in clip], boxes)}
            readings.append(Reading(person, boxes[0], boxes[-1], t - own[-1].t, {}, scores))
        return readings

    def _judge(self, at: Instant) -> list[Event]:
        if self._readings is None:
            return []
        tick = Tick(at, self._readings)
        events = (event for action in self._actions for event in action.update(tick))
        return [replace(event, track=None) if event.track == _SCENE else event for event in events]
