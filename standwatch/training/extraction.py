"""Videos, or another format's recordings, become labelled skeleton files."""

import logging
import shutil
import zipfile
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from standwatch.errors import StandwatchError, UsageError
from standwatch.pipelines.backend import Ended
from standwatch.pipelines.runner import Observed, Seen
from standwatch.risk.layouts import Layout, convert, layout_named
from standwatch.risk.observations import Observations
from standwatch.risk.skeleton_file import SUFFIX, Header, Recording
from standwatch.training import pictures
from standwatch.training.datasets import Read
from standwatch.training.importers.people import boxes_around
from standwatch.training.label_sheet import read_sheet
from standwatch.training.labels import labelled_by_folder, with_header
from standwatch.training.progress import progress_bar
from standwatch.training.usage import protect

log = logging.getLogger(__name__)

_FACING = np.array([-1, -1, 1], np.float32)  # a camera that looks along z, with y down


@dataclass(frozen=True)
class Extracted:
    """How one recording fared."""

    name: str
    labels: list[str] = field(default_factory=list)
    shows_anyone: bool = False
    failure: str | None = None


@dataclass
class Tally:
    written: int = 0
    failed: int = 0
    unlabelled: int = 0
    labels: Counter[str] = field(default_factory=Counter)

    def add(self, extracted: Extracted) -> None:
        if extracted.failure:
            log.error("error: %s", extracted.failure)
            self.failed += 1
            return
        if extracted.labels and not extracted.shows_anyone:
            log.warning("%s: nobody was found in it", extracted.name)
        self.written += 1
        self.unlabelled += not extracted.labels
        self.labels.update(extracted.labels)


@dataclass(frozen=True)
class Changes:
    layout: Layout | None = None
    flat: bool = False  # 3D joints as a camera in front of them would see them

    def applied_to(self, recording: Recording) -> Recording:
        joints, own = recording.joints, layout_named(recording.header.layout)
        layout = self.layout or own
        joints = joints if layout is own else convert(joints, own, layout)
        if self.flat and joints.shape[-1] == 4:
            joints = joints[..., [0, 1, 3]] * _FACING
            recording = replace(recording, boxes=boxes_around(joints))
        return with_header(replace(recording, joints=joints), layout=layout.name)


class Extraction:
    """`names` are paths within `root`. With a sheet, only those that it lists are `wanted`."""

    def __init__(
        self,
        root: Path,
        names: list[str],
        out: Path,
        sheet: Path | None,
        by_folder: bool,
        changes: Changes,
    ) -> None:
        self._root, self._by_folder, self._changes = root, by_folder, changes
        self._notes = read_sheet(sheet, names) if sheet else {}
        self.wanted = [name for name in names if not sheet or name in self._notes]
        self._targets = {name: (out / name).with_suffix(SUFFIX) for name in self.wanted}
        self.out = out
        protect([sheet, *(root / name for name in names)], self._targets.values())
        writers: dict[Path, str] = {}
        for name, target in self._targets.items():
            if (other := writers.setdefault(target, name)) != name:
                raise UsageError(f"{other} and {name} would both become {target}; rename one")
        for folder in {target.parent for target in writers}:
            folder.mkdir(parents=True, exist_ok=True)

    def outputs(self, name: str) -> tuple[Path, Path]:
        return self._targets[name], pictures.beside(self._targets[name])

    def recipe(self, name: str) -> list[object]:
        """All that is done to a recording's skeletons, as JSON."""
        notes = self._notes.get(name)
        sheet = notes and [
            [(each.name, each.start, each.end, each.track) for each in notes.intervals],
            notes.group,
            notes.tags,
        ]
        layout = self._changes.layout
        return [sheet, self._by_folder, layout and layout.name, self._changes.flat]

    def failed(self, name: str, reason: str | None) -> Extracted:
        return Extracted(name, failure=f"{self._root / name}: {reason}")

    def of_videos(
        self, batches: Iterable[Observed], picture_size: int | None
    ) -> Generator[list[Extracted], None, None]:
        """The videos that end in each batch. Each camera has the name of its video."""
        takes: dict[str, _Take] = {}
        with ExitStack() as unfinished:
            for batch in batches:
                ended = []
                for item in batch:
                    if isinstance(item, Seen):
                        name = item.observations.camera
                        if name not in takes:
                            takes[name] = _Take(pictures.beside(self._targets[name]), picture_size)
                            unfinished.push(takes[name].files)
                        takes[name].add(item)
                    elif isinstance(item, Ended):
                        ended.append(self._end(item, takes.pop(item.camera, None)))
                yield ended

    def of_recordings(self, entries: Mapping[str, Read], slowed: float) -> Iterator[Extracted]:
        """`slowed` is the rate that their importer assumed, over their true rate."""
        with progress_bar() as bar:
            for name in bar.track(self.wanted, description="Extracting"):
                try:
                    saved = self._save(name, _slowed(entries[name](), slowed))
                except StandwatchError as error:
                    yield Extracted(name, failure=str(error))
                    continue
                if (frames := pictures.beside(self._root / name)).exists():
                    shutil.copyfile(frames, pictures.beside(self._targets[name]))
                yield saved

    def _end(self, ended: Ended, take: "_Take | None") -> Extracted:
        try:
            with take.files if take else ExitStack():
                if ended.failure or not take:
                    raise StandwatchError(self.failed(ended.camera, ended.failure).failure)
                header = Header(size=take.seen[0].size)
                return self._save(ended.camera, Recording.of_observations(header, take.seen))
        except StandwatchError as error:
            return Extracted(ended.camera, failure=str(error))

    def _save(self, name: str, recording: Recording) -> Extracted:
        recording = self._changes.applied_to(recording)
        if self._notes:
            recording = self._notes[name].applied_to(recording)
        elif self._by_folder and not recording.header.labels:
            recording = labelled_by_folder(recording, name)
        recording.save(self._targets[name])
        labels = [label.name for label in recording.header.labels]
        return Extracted(name, labels, shows_anyone=bool(len(recording.tracks)))


class _Take:
    """A video that is being read. Its pictures are kept only if `files` closes without an error."""

    def __init__(self, frames: Path, picture_size: int | None) -> None:
        self.seen: list[Observations] = []
        self.files, self._picture_size = ExitStack(), picture_size or 0
        self._archive: zipfile.ZipFile | None = None
        if picture_size:
            self._archive = self.files.enter_context(pictures.writing(frames))
        else:  # those of an earlier extraction would no longer match
            self.files.push(lambda kind, *_: None if kind else frames.unlink(missing_ok=True))

    def add(self, seen: Seen) -> None:
        self.seen.append(seen.observations)
        if self._archive and seen.image is not None:
            pictures.add(self._archive, np.asarray(seen.image), self._picture_size)


def _slowed(recording: Recording, factor: float) -> Recording:
    labels = tuple(
        label.model_copy(update={"start": label.start * factor, "end": label.end * factor})
        for label in recording.header.labels
    )
    return with_header(replace(recording, times=recording.times * factor), labels=labels)
