"""A skeleton network, and what it says of one person at one moment."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from standwatch.engines.engine import LoadEngine
from standwatch.engines.manifest import Manifest
from standwatch.errors import UsageError
from standwatch.risk.layouts import COCO17
from standwatch.risk.windows import normalise
from standwatch.risk.zones import ZoneKind

Scores = dict[str, float]
_WINDOWS_AT_ONCE = 64  # a replayed crowd has thousands, which would take gigabytes


def with_nearest(own: np.ndarray, others: Iterable[np.ndarray]) -> np.ndarray:
    """A two-person window: after one's own joints, those of whoever is nearest on average."""
    nearest, least = np.zeros_like(own), np.inf
    for other in others:
        both = own[..., -1] * other[..., -1] > 0
        if both.any() and (gap := np.linalg.norm((own - other)[both], axis=1).mean()) < least:
            nearest, least = other, gap
    return np.concatenate([own, nearest], axis=1)


class Recogniser:
    def __init__(self, model: Path, load: LoadEngine) -> None:
        manifest = Manifest.read_beside(model)
        window = manifest.window
        self.people = 2 if manifest.input_shape[-1] == 2 * len(COCO17.joints) else 1
        takes, joints = (manifest.layout, manifest.input_shape), self.people * len(COCO17.joints)
        if not window or takes != (COCO17.name, (3, window.frames, joints)):
            raise UsageError(
                f"{model} does not take 2D {COCO17.name} skeletons, which cameras "
                "give; train it on what 'standwatch extract' writes"
            )
        self.window, self.classes = window, manifest.classes
        self._engine = load(model)

    def __call__(self, windows: Sequence[np.ndarray]) -> list[Scores]:
        """Each window's probabilities."""
        rows = []
        for start in range(0, len(windows), _WINDOWS_AT_ONCE):
            batch = np.stack(windows[start : start + _WINDOWS_AT_ONCE])
            rows += self._engine(normalise(batch, COCO17))[0].tolist()
        return [dict(zip(self.classes, row, strict=True)) for row in rows]


@dataclass(slots=True)
class Reading:
    """All that rules may know of a person at one moment."""

    person: int
    first_box: np.ndarray
    box: np.ndarray
    unseen_s: float
    # By recogniser. Windows are resampled (frames, joints, 3) in pixels.
    windows: dict[str, np.ndarray]
    scores: dict[str, Scores] = field(default_factory=dict)
    zones: dict[str, ZoneKind] = field(default_factory=dict)  # where they stand, by name
    # What rules make of them, for the overlay, the report and the BNWAS.
    unsafe: Sequence[str] = ()  # the edge rule's actions, wherever they are done
    awake: bool = False  # set by the fatigue rule, only while it can read that they are

    def is_in(self, kind: ZoneKind) -> bool:
        return kind in self.zones.values()
