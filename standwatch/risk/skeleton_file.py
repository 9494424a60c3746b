"""The one skeleton format: a recording's tracks and labels, to train on or to replay."""

import json
import tokenize
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from standwatch.configs.strict import Strict, validate
from standwatch.engines.cache import atomic
from standwatch.errors import StandwatchError
from standwatch.risk.layouts import COCO17, layout_named
from standwatch.risk.observations import (
    Commotions,
    Faces,
    Health,
    Objects,
    Observations,
    People,
    Rows,
    Table,
)

SUFFIX = ".npz"
MOST_PEOPLE = 1000  # in a frame, and as many objects or faces
# Real skeletons pack to a third at best, so a file of any size passes if it is what it seems.
_ALWAYS_UNPACKED, _MOST_PACKING = 100 * 10**6, 20
_FARTHEST, _LATEST_S = 1e7, 1e10
_WHOLE_NUMBERS = ("health", "frames", "tracks", "ids")
# What NumPy and zipfile raise for a damaged file.
_DAMAGE = (
    *(ValueError, KeyError, TypeError, EOFError, RuntimeError, OverflowError, MemoryError),
    *(SyntaxError, tokenize.TokenError, zipfile.BadZipFile, zlib.error),
)
_ARRAYS = ("times", "health", "frames", "tracks", "joints", "boxes", "scores")
_HEALTHS = (Health.OK, Health.LOST, Health.FROZEN, Health.COVERED, Health.DARK)  # only add to it
# What else a camera's frames may hold, by its name in `Observations`.
_EXTRAS: dict[str, type[Rows]] = {"objects": Objects, "faces": Faces, "commotions": Commotions}


class Label(Strict):
    """A class that holds from `start` to `end` seconds. Labels may overlap."""

    name: str
    start: float
    end: float
    track: int | None = None  # None for everyone in view
    # False where either answer is fair, as halfway through a fall. Training then asks for neither.
    certain: bool = True


_Side = Annotated[int, Field(ge=0, le=100_000)]


class Header(Strict):
    format: Literal[1] = 1
    layout: str = COCO17.name
    size: tuple[_Side, _Side] | None = None  # of the picture; None for 3D joints
    # The person or scene, which must not be on both sides of a split.
    group: str = ""
    labels: tuple[Label, ...] = ()
    # What else a data set says of the recording and may split by, such as its camera view.
    tags: dict[str, str] = {}  # noqa: RUF012 (pydantic copies it)


@dataclass(frozen=True)
class Recording:
    """F frames, and R rows sorted by frame: one for each person in each frame."""

    header: Header
    times: np.ndarray  # (F,) seconds
    health: np.ndarray  # (F,) index into _HEALTHS
    frames: np.ndarray  # (R,) index into times
    tracks: np.ndarray  # (R,)
    joints: np.ndarray  # (R, joints, 3 or 4): x, y, perhaps z, and confidence
    boxes: np.ndarray  # (R, 4)
    scores: np.ndarray  # (R,)
    # Those of _EXTRAS that were seen: each row's frame, and the rows.
    extras: Mapping[str, tuple[np.ndarray, Rows]] = field(default_factory=dict)

    @classmethod
    def of_one_person(cls, header: Header, times: np.ndarray, joints: np.ndarray) -> "Recording":
        count = len(times)
        flat = joints[..., :2]
        boxes = np.concatenate([flat.min(axis=1), flat.max(axis=1)], axis=1)
        rows = np.arange(count), np.zeros(count, np.int64), joints, boxes
        return cls(header, times, np.zeros(count, np.uint8), *rows, np.ones(count, np.float32))

    @classmethod
    def of_observations(cls, header: Header, seen: Sequence[Observations]) -> "Recording":
        seen = [_at_size(each, header.size) for each in seen]
        frames, people = _gathered([each.people for each in seen], People)
        extras = {
            name: _gathered([getattr(each, name) for each in seen], kind)
            for name, kind in _EXTRAS.items()
        }
        return cls(
            header,
            np.array([each.t for each in seen]),
            np.array([_HEALTHS.index(each.health) for each in seen], np.uint8),
            frames,
            people.ids,
            people.keypoints,
            people.boxes,
            people.scores,
            {name: extra for name, extra in extras.items() if len(extra[0])},
        )

    def track(self, track: int) -> tuple[np.ndarray, np.ndarray]:
        """One person's times and skeletons."""
        rows = self.tracks == track
        return self.times[self.frames[rows]], self.joints[rows]

    def replay(self, camera: str, began: float = 0.0) -> Iterator[Observations]:
        """The frames as a camera would give them, had it begun at the Unix time `began`."""
        if self.header.layout != COCO17.name or self.header.size is None:
            raise StandwatchError(f"{camera}: only 2D {COCO17.name} skeletons can be replayed")
        people = People(self.tracks, self.boxes, self.scores, self.joints)
        tables = {"people": (self.frames, people), **self.extras}
        every = np.arange(len(self.times) + 1)
        starts = {name: np.searchsorted(frames, every) for name, (frames, _) in tables.items()}
        for frame, t in enumerate(self.times.tolist()):
            health = _HEALTHS[int(self.health[frame])]
            in_view: dict[str, Any] = {
                name: rows[starts[name][frame] : starts[name][frame + 1]]
                for name, (_, rows) in tables.items()
            }
            yield Observations(camera, t, began + t, self.header.size, health=health, **in_view)

    def save(self, path: Path) -> None:
        arrays = {name: getattr(self, name) for name in _ARRAYS}
        for name, (frames, rows) in self.extras.items():
            arrays |= zip(_array_names(name), [frames, *rows.columns], strict=True)
        with atomic(path) as scratch:
            np.savez(scratch, header=self.header.model_dump_json(), **arrays)

    @classmethod
    def load(cls, path: Path) -> "Recording":
        try:
            _check_packing(path)
            with np.load(path, allow_pickle=False) as stored:
                header = validate(Header, json.loads(_text(stored["header"])), path)
                extras = {}
                for name, kind in _EXTRAS.items():
                    if f"{name}_frames" in stored:
                        frames, *columns = (stored[array] for array in _array_names(name))
                        extras[name] = frames, kind(*columns)
                arrays = {name: stored[name] for name in _ARRAYS}
                recording = cls(header, **arrays, extras=extras)
            recording.check()
        except OSError as error:
            raise StandwatchError(f"{path}: {error.strerror or error}") from error
        except _DAMAGE as error:
            reason = " ".join(str(error).split())
            raise StandwatchError(f"{path} is not a whole skeleton file: {reason}") from error
        return recording

    def check(self) -> None:
        """Raises a ValueError that says what is wrong with it."""
        arrays = [(name, getattr(self, name)) for name in _ARRAYS]
        for frames, extra in self.extras.values():
            arrays += [("frames", frames), *zip(extra.names(), extra.columns, strict=True)]
        for name, array in arrays:
            _check_values(name, array)
        rows, joints = len(self.frames), len(layout_named(self.header.layout).joints)
        if self.joints.shape not in ((rows, joints, 3), (rows, joints, 4)):
            raise ValueError(f"its joints do not fit the layout {self.header.layout}")
        shapes = self.health.shape, self.tracks.shape, self.boxes.shape, self.scores.shape
        if self.times.ndim != 1 or self.frames.ndim != 1:
            raise ValueError("its times and frames are not lists")
        if shapes != ((self.times.size,), (rows,), (rows, 4), (rows,)):
            raise ValueError("its arrays differ in length")
        if not np.isin(self.health, range(len(_HEALTHS))).all():
            raise ValueError("it has an unknown kind of camera fault")
        for name, (frames, extra) in self.extras.items():
            for column, empty in zip(extra.columns, extra.none().columns, strict=True):
                if frames.ndim != 1 or column.shape != (len(frames), *empty.shape[1:]):
                    raise ValueError(f"its {name} are damaged")
        for frames in (self.frames, *(frames for frames, _ in self.extras.values())):
            steps = np.diff(
                frames.astype(np.int64), prepend=0, append=max(len(self.times) - 1, -len(frames))
            )
            if (steps < 0).any() or (self.times[1:] < self.times[:-1]).any():
                raise ValueError("its frames are out of order")
            check_crowd(int(np.bincount(frames.astype(np.int64)).max(initial=0)))


def check_crowd(count: int) -> None:
    if count > MOST_PEOPLE:
        raise ValueError(f"it has {count} people or things at once, and the most is {MOST_PEOPLE}")


def _check_values(name: str, array: np.ndarray) -> None:
    kinds = "U" if name == "labels" else "iu" if name in _WHOLE_NUMBERS else "iuf"
    if not isinstance(array, np.ndarray) or array.dtype.kind not in kinds:
        raise ValueError(f"its {name} are not an array of the right type")
    if name == "labels":
        _text(array)
    elif name not in _WHOLE_NUMBERS and array.size:
        most = _LATEST_S if name == "times" else _FARTHEST
        if not -most <= float(array.min()) <= float(array.max()) <= most:
            raise ValueError(f"its {name} hold NaN or infinity, or a number over {most:g}")


def _text(stored: np.ndarray) -> str:
    """NumPy makes a string even of numbers that are no characters, which Python cannot handle."""
    return np.asarray(stored).tobytes().decode("utf-32-le").rstrip("\0")


def _check_packing(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
    # zipfile holds only these two to the size that the file declares.
    if {each.compress_type for each in members} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        raise ValueError("it is not packed as NumPy packs")
    unpacked = sum(each.file_size for each in members)
    if unpacked > max(_ALWAYS_UNPACKED, _MOST_PACKING * path.stat().st_size):
        raise ValueError(f"it would unpack to {unpacked // 10**6} MB; save it with numpy.savez")


def _at_size(seen: Observations, size: tuple[int, int] | None) -> Observations:
    """A recording has one size, and a camera may change its own."""
    if not size or size == seen.size or not all((*size, *seen.size)):
        return seen
    x, y = np.divide(size, seen.size)
    factors = {"boxes": (x, y, x, y), "keypoints": (x, y, 1), "points": (x, y, 1)}
    scaled: dict[str, Any] = {}
    for table in ("people", *_EXTRAS):
        rows = getattr(seen, table)
        places = factors.keys() & rows.names()
        scaled[table] = replace(
            rows, **{n: getattr(rows, n) * np.array(factors[n], np.float32) for n in places}
        )
    return replace(seen, size=size, **scaled)


def _gathered(by_frame: Sequence[Table], kind: type[Table]) -> tuple[np.ndarray, Table]:
    return np.repeat(np.arange(len(by_frame)), list(map(len, by_frame))), kind.joined(by_frame)


def _array_names(extra: str) -> list[str]:
    return [f"{extra}_{column}" for column in ("frames", *_EXTRAS[extra].names())]
