"""A folder of data as recordings, in whichever format it is."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from standwatch.configs.strict import suggest
from standwatch.errors import StandwatchError, UsageError
from standwatch.pipelines.sources import VIDEO_SUFFIXES, Kind, Source, files_in, resolve
from standwatch.risk.skeleton_file import SUFFIX, Recording
from standwatch.training.importers import cml, kinetics, ntu, nw_ucla, openpose, pyskl
from standwatch.training.importers.people import RATE
from standwatch.training.labels import labelled_by_folder
from standwatch.training.progress import progress_bar
from standwatch.training.usage import training_extra

log = logging.getLogger(__name__)

# Recordings by their path within the folder.
Dataset = dict[str, Recording]
# It raises a StandwatchError that names a damaged file.
Read = Callable[[], Recording]
Sample = TypeVar("Sample")
Entries = Callable[[Sequence[Path]], Iterable[tuple[Path, Read]]]


@dataclass(frozen=True)
class Format:
    files: str  # a regular expression for their names
    entries: Entries
    marker: bytes = b""  # a regular expression that tells their first bytes from other formats'
    assumed_rate: float | None = None  # where the files record none
    has_labels: bool = True


def _each(read: Callable[[Path], Recording]) -> Entries:
    return lambda paths: ((path, partial(read, path)) for path in paths)


def _read_bvh(path: Path) -> Recording:
    with training_extra():  # late, as its rigs need MuJoCo and no other format does
        from standwatch.training.importers import bvh
    return bvh.read(path)


def _all_clips(paths: Sequence[Path]) -> Iterator[tuple[Path, Read]]:
    return (clip for path in paths for clip in pyskl.clips(path))


_FOOTAGE = {*VIDEO_SUFFIXES, SUFFIX}
_JSON = r".*\.json"
# A folder has the first format of which it holds a file. Add an importer here.
FORMATS = {
    "skeletons": Format(f".*{re.escape(SUFFIX)}", _each(Recording.load)),
    "ntu": Format(r".*\.skeleton", _each(ntu.read), assumed_rate=RATE),
    "pyskl": Format(r".*\.pkl", _all_clips, assumed_rate=RATE),
    "bvh": Format(r".*\.bvh", _each(_read_bvh), has_labels=False),
    "nw-ucla": Format(nw_ucla.FILES, _each(nw_ucla.read), assumed_rate=nw_ucla.RATE),
    "cml": Format(_JSON, _each(cml.read), rb'"(targetlabel|action type)"', RATE),
    "kinetics": Format(
        r"(?!kinetics_\w+_label\.).*\.json", _each(kinetics.read), b'"frame_index"', RATE
    ),
    "openpose": Format(_JSON, openpose.sequences, b'"people"', RATE, False),
    "openpose-face": Format(
        _JSON, partial(openpose.sequences, part="face"), b'"people"', RATE, False
    ),
}


def find(data: Path, format_name: str | None = None) -> tuple[Format, dict[str, Read]]:
    """The format of a folder or file, and a way to read each recording in it."""
    if format_name and format_name not in FORMATS:
        raise UsageError(f"no format is called '{format_name}'; {suggest(format_name, [*FORMATS])}")
    root, files = root_of(data), visible_files(data)
    for kind in [FORMATS[format_name]] if format_name else FORMATS.values():
        paths = [path for path in files if re.fullmatch(kind.files, path.name, re.IGNORECASE)]
        if any(not kind.marker or re.search(kind.marker, _first_bytes(p)) for p in paths[:100]):
            return kind, {p.relative_to(root).as_posix(): read for p, read in kind.entries(paths)}
    known = format_name or ", ".join(FORMATS)
    raise UsageError(f"{data} holds no data ({known}); `standwatch extract` makes it from videos")


def visible_files(data: Path) -> list[Path]:
    if not data.exists():
        raise UsageError(f"{data}: no such folder; give the folder that holds the data")
    return files_in(data) if data.is_dir() else [data]


def root_of(data: Path) -> Path:
    """The folder that recordings' names are relative to."""
    return data.parent if data.is_file() else data


def footage_in(data: Path, kinds: Sequence[Kind]) -> dict[str, Source]:
    """The sources of those kinds in a folder or file, each named by its path within it."""
    found = resolve([str(data)]) if data.is_dir() or data.suffix.lower() in _FOOTAGE else []
    named = {
        source.path.relative_to(root_of(data)).as_posix(): source
        for source in found
        if source.path and source.path.is_file() and source.kind in kinds
    }
    return {name: replace(source, name=name) for name, source in named.items()}


def _first_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(2048)
    except OSError:
        return b""  # reading the recording will name it


def read_dataset(data: Path, skip_damaged: bool = False) -> Dataset:
    kind, entries = find(data)
    dataset = read_each(entries, skip_damaged)
    if kind.has_labels:
        return dataset
    return {name: labelled_by_folder(recording, name) for name, recording in dataset.items()}


def read_each(reads: Mapping[str, Callable[[], Sample]], skip_damaged: bool) -> dict[str, Sample]:
    samples = {}
    with progress_bar() as bar:
        for name, read in bar.track(reads.items(), description="Reading"):
            try:
                samples[name] = read()
            except StandwatchError as error:
                if not skip_damaged:
                    fix = "--skip-damaged goes on without it"
                    raise StandwatchError(f"{str(error).rstrip('.')}; {fix}") from error
                log.warning("skipped: %s", error)
    if not samples:
        raise StandwatchError("every file is damaged; check that the copy is whole")
    return samples
