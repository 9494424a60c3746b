"""What one camera saw at one moment: the seam between video and rules."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from enum import Enum
from functools import cache
from typing import ClassVar, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from standwatch.risk.layouts import COCO17, FACE70

UNTRACKED = -1

Table = TypeVar("Table", bound="Rows")
_BOX = np.float32, 4  # left, top, right, bottom


class Health(str, Enum):
    OK = "ok"
    LOST = "lost"
    FROZEN = "frozen"
    COVERED = "covered"
    DARK = "dark"


@dataclass(frozen=True, slots=True)
class Rows:
    """Parallel arrays, in the pixels of the upright source picture."""

    ROW: ClassVar[tuple[DTypeLike, ...]]  # what one row holds of each array

    @classmethod
    @cache
    def none(cls: type[Table]) -> Table:
        return cls(*(np.empty(0, kind) for kind in cls.ROW))

    @classmethod
    def joined(cls: type[Table], groups: Sequence[Table]) -> Table:
        if len(groups) < 2:
            return groups[0] if groups else cls.none()
        return cls(*map(np.concatenate, zip(*(group.columns for group in groups), strict=True)))

    @classmethod
    @cache
    def names(cls) -> list[str]:
        return [column.name for column in fields(cls)]

    @property
    def columns(self) -> list[np.ndarray]:
        return [getattr(self, name) for name in self.names()]

    def __len__(self) -> int:
        return len(getattr(self, self.names()[0]))

    def __getitem__(self: Table, rows: np.ndarray | slice | list[int]) -> Table:
        return type(self)(*[getattr(self, name)[rows] for name in self.names()])


@dataclass(frozen=True, slots=True)
class People(Rows):
    ROW = np.int64, _BOX, np.float32, (np.float32, (len(COCO17.joints), 3))

    ids: np.ndarray  # UNTRACKED before the tracker
    boxes: np.ndarray
    scores: np.ndarray
    keypoints: np.ndarray  # x, y and confidence

    @classmethod
    def untracked(cls, boxes: np.ndarray, scores: np.ndarray, keypoints: np.ndarray) -> "People":
        return cls(np.full(len(boxes), UNTRACKED, np.int64), boxes, scores, keypoints)

    def with_ids(self, ids: np.ndarray | list[int]) -> "People":
        return People(np.asarray(ids, np.int64), self.boxes, self.scores, self.keypoints)


@dataclass(frozen=True, slots=True)
class Objects(Rows):
    ROW = str, _BOX, np.float32

    labels: np.ndarray
    boxes: np.ndarray
    scores: np.ndarray


@dataclass(frozen=True, slots=True)
class Faces(Rows):
    """Those that could be read."""

    ROW = np.int64, (np.float32, (len(FACE70.joints), 3))

    ids: np.ndarray  # as in `People`
    points: np.ndarray  # x, y and confidence


@dataclass(frozen=True, slots=True)
class Commotions(Rows):
    """Groups of people who move back and forth."""

    ROW = _BOX, np.float32, np.float32

    boxes: np.ndarray
    turmoil: np.ndarray  # the area that does so, in boxes of a body
    bodies: np.ndarray  # how many can be told apart


@dataclass(frozen=True, slots=True)
class Observations:
    camera: str
    t: float  # seconds into the source; never goes backwards
    time: float  # Unix time
    size: tuple[int, int]  # width, height
    people: People
    objects: Objects = field(default_factory=Objects.none)
    health: Health = Health.OK
    faces: Faces = field(default_factory=Faces.none)
    commotions: Commotions = field(default_factory=Commotions.none)
