"""A CSV file of labelled intervals, as people and spreadsheets save it."""

import codecs
import csv
import difflib
import io
import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from unicodedata import normalize

from standwatch.configs.strict import read_at_most
from standwatch.errors import StandwatchError, UsageError
from standwatch.risk.skeleton_file import Label, Recording
from standwatch.training.labels import with_header

log = logging.getLogger(__name__)

LARGEST_MB = 100
_COLUMNS = {
    "file": r"(video|clip)?(file|path)(name|path)?|(video|clip)(name)?",
    "label": r"label|class|action|kind",
    "start": r"(start|begin|from)(time)?(s|secs?|seconds)?",
    "end": r"(end|stop|to)(time)?(s|secs?|seconds)?",
    "group": r"group|person|subject",
    "track": r"track(id)?",
}
_TIME = re.compile(r"(?:(?:(\d+):)?(\d+):(?=[0-5]\d(?!\d)))?(\d+(?:[.,]\d*)?|[.,]\d+) ?s?")
_NOTHING = {"", "-", "na", "n/a", "nan", "null", "none"}
_ROUNDED_UP_S = 2.0  # how far past a recording's end a label may run


@dataclass(frozen=True)
class Interval:
    name: str
    start: float | None  # None for the recording's own
    end: float | None
    track: int | None
    line: str  # where it is written


@dataclass
class Notes:
    """What the sheet says of one recording."""

    intervals: list[Interval] = field(default_factory=list)
    group: str = ""
    tags: dict[str, str] = field(default_factory=dict)

    def labels(self, duration: float) -> tuple[Label, ...]:
        for each in self.intervals:
            if (each.start or 0) > duration or (each.end or 0) > duration + _ROUNDED_UP_S:
                raise StandwatchError(
                    f"{each.line}: {each.end or each.start:g} s is past the recording's end at "
                    f"{duration:.1f} s; write seconds, or minutes and seconds as in 1:05"
                )
        return tuple(
            Label(
                name=i.name, start=i.start or 0, end=min(i.end or duration, duration), track=i.track
            )
            for i in self.intervals
        )

    def applied_to(self, recording: Recording) -> Recording:
        header = recording.header
        for each in self.intervals:
            if each.track is not None and each.track not in recording.tracks:
                raise StandwatchError(f"{each.line}: the recording has no track {each.track}")
        labels = self.labels(float(recording.times.max(initial=0)))
        group, tags = self.group or header.group, header.tags | self.tags
        return with_header(recording, labels=labels, group=group, tags=tags)


def read_sheet(path: Path, names: Sequence[str]) -> dict[str, Notes]:
    """For those of the recordings `names` that the sheet lists."""
    files, spellings = _Files(names), dict[str, str]()
    sheet: dict[str, Notes] = defaultdict(Notes)
    for line, row in _rows(path):
        cells = {name: row.pop(name, "") for name in _COLUMNS}
        notes = sheet[files.named(cells["file"], line)]
        if cells["group"] and notes.group not in ("", cells["group"]):
            raise UsageError(f"{line}: {cells['file']} is already in the group '{notes.group}'")
        notes.group = cells["group"] or notes.group
        notes.tags |= {tag: value for tag, value in row.items() if tag and value}
        for name in (cells["label"], notes.group):
            if (first := spellings.setdefault(name.casefold(), name)) != name:
                raise UsageError(f"{line}: '{name}' is written '{first}' above; spell them alike")
        # Beside a real time, n/a more likely means unknown than the recording's own start or end.
        if {cells["start"].lower(), cells["end"].lower()} <= _NOTHING:
            cells |= {"start": "", "end": ""}
        start, end = (_seconds(cells[column], f"{line}, {column}") for column in ("start", "end"))
        if end is not None and end <= (start or 0):
            raise UsageError(f"{line}: the end, {cells['end']}, is not after the start")
        if cells["label"]:
            notes.intervals.append(Interval(cells["label"], start, end, _track(cells, line), line))
        elif start is not None or end is not None:
            raise UsageError(f"{line}: the interval has no label; write one on every row")
    if not sheet:
        raise UsageError(f"{path} lists no recording; add a row for each labelled interval")
    if left_out := len(names) - len(sheet):
        log.warning("left out: %d recordings that %s does not list", left_out, path)
    return dict(sheet)


def _rows(path: Path) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row below the header, with where it is. The header also shows the delimiter."""
    try:
        content = read_at_most(path, LARGEST_MB)
        is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        # Only a quote that is never closed takes the added empty lines into a cell.
        text = content.decode("utf-16" if is_wide else "utf-8-sig") + "\n\n\n"
        last_line = len(io.StringIO(text, None).readlines())
        for delimiter in ",;\t|":
            reader = csv.reader(io.StringIO(text, None), delimiter=delimiter, skipinitialspace=True)
            headers = ([_column(cell) for cell in row] for row in reader)
            if header := next((each for each in headers if {"file", "label"} <= set(each)), None):
                break
        else:
            raise UsageError(f"{path} has no header; begin it with file,label,start,end,group")
        _check_header(header, path)
        begins = reader.line_num + 1
        for row in reader:
            cells = [normalize("NFC", " ".join(cell.split())) for cell in row]
            line, begins = f"{path}, line {begins}", reader.line_num + 1
            if row and reader.line_num == last_line:
                raise UsageError(f"{line} opens a quote that is never closed; close or remove it")
            if any(cells[len(header) :]):
                raise UsageError(f"{line} has more cells than the header; write 1.5, not 1,5")
            if any(cells) and not cells[0].startswith("# ") and [*map(_column, row)] != header:
                yield line, dict(zip(header, cells, strict=False))
    except (UnicodeDecodeError, csv.Error) as error:
        raise UsageError(f"{path} is not UTF-8 text; save it as 'CSV UTF-8'") from error


def _column(title: str) -> str:
    """The column that a title means. Any other is a tag of its own name."""
    letters = re.sub(r"[\W_]", "", title.lower())
    known = (name for name, titles in _COLUMNS.items() if re.fullmatch(titles, letters))
    return next(known, title.strip().lower())


def _check_header(header: list[str], path: Path) -> None:
    for name in header:
        if name and header.count(name) > 1:
            raise UsageError(f"{path} has two columns for '{name}'; rename or remove one")
        if name not in _COLUMNS and re.match(r"(start|begin|end|stop|duration)", name):
            raise UsageError(f"{path}: give '{name}' as the columns start and end, in seconds")
    if "start" not in header and (others := [n for n in header if n and n not in _COLUMNS]):
        log.warning(
            "%s has no column 'start', so labels hold from the first frame; %s are only tags",
            path,
            ", ".join(others),
        )


def _seconds(text: str, where: str) -> float | None:
    if not text:
        return None
    if not (match := _TIME.fullmatch(text)):
        raise UsageError(f"{where}: '{text}' is not a time; write 65.5, 1:05.5 or 0:01:05.5")
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise UsageError(f"{where}: '{text}' may or may not be a fraction; use a point or no comma")
    hours, minutes, seconds = (float((part or "0").replace(",", ".")) for part in match.groups())
    return 3600 * hours + 60 * minutes + seconds


def _track(cells: dict[str, str], line: str) -> int | None:
    if cells["track"].lower() in _NOTHING:
        return None
    if not (match := re.fullmatch(r"(\d{1,18})([.,]0*)?", cells["track"])):
        raise UsageError(f"{line}: the track '{cells['track']}' is not a whole number")
    return int(match[1])


class _Files:
    """Finds a recording by its path or any ending of that, with or without the suffix."""

    def __init__(self, names: Iterable[str]) -> None:
        self._whole: dict[str, list[str]] = defaultdict(list)
        self._endings: dict[str, list[str]] = defaultdict(list)
        for name in names:
            whole, *endings = _endings(str(PurePosixPath(name).with_suffix("")))
            self._whole[whole].append(name)
            for ending in endings:
                self._endings[ending].append(name)

    def named(self, written: str, line: str) -> str:
        if not written:
            raise UsageError(f"{line} names no file; write one on every row")
        spellings = [_endings(each) for each in (written, re.sub(r"\.\w+$", "", written))]
        # The sheet may leave folders out, or may begin its paths further up.
        candidates = [self._whole.get(each[0]) or self._endings.get(each[0]) for each in spellings]
        candidates += [self._whole.get(ending) for each in spellings for ending in each[1:]]
        found = next(filter(None, candidates), None)
        if not found:
            close = difflib.get_close_matches(written, [n for n, *_ in self._whole.values()], 1)
            hint = f"did you mean '{close[0]}'?" if close else "give its path within the folder"
            raise UsageError(f"{line}: there is no recording '{written}'; {hint}")
        if len(found) > 1:
            raise UsageError(f"{line}: '{written}' may be {found[0]} or {found[1]}; say which")
        return found[0]


def _endings(path: str) -> list[str]:
    """The longest first."""
    parts = re.split(r"[/\\]", normalize("NFC", " ".join(path.split())).casefold())
    return ["/".join(parts[start:]) for start in range(len(parts))]
