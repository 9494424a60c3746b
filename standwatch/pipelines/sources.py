"""What users type as a source, turned into named cameras."""

import os
import re
import stat
import string
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from itertools import count
from pathlib import Path
from urllib.parse import quote, unquote, unquote_to_bytes

from standwatch.configs.strict import suggest
from standwatch.errors import UsageError
from standwatch.pipelines.packets import PacketRing
from standwatch.risk import skeleton_file

# fmt: off
VIDEO_SUFFIXES = frozenset({
    ".264", ".265", ".3gp", ".asf", ".avi", ".dav", ".flv", ".h264", ".h265", ".hevc", ".m2ts",
    ".m4v", ".mjpeg", ".mjpg", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".mxf", ".ogv",
    ".ts", ".vob", ".webm", ".wmv",
})
# fmt: on
MOST_CAMERAS = 256
_SCHEMES = ["rtsp", "rtsps", "http", "https"]
_ADDRESS = re.compile(r"([a-z][a-z0-9+]*)://(.*)", re.IGNORECASE | re.DOTALL)
# A host, and its path as far as the first parameter. An "@" after that is the parameter's.
_UP_TO_PARAMETERS = re.compile(r"(?:^|@)(?:[\w.-]+|\[[\w:]+\])(?::\d+)?[/?][^@=]*=")
_STRAY_LOGIN = re.compile(r":.*@", re.DOTALL)
_SECRET_IN_PATH = re.compile(r"(pass(?:word|wd)?|pwd|token|key|auth)=[^&/]*", re.IGNORECASE)


class Kind(Enum):
    FILE = "file"
    SKELETONS = "skeletons"
    STREAM = "stream"
    DEVICE = "device"


@dataclass(frozen=True)
class Source:
    name: str
    kind: Kind
    uri: str = field(repr=False)  # may hold a password
    shown: str  # safe to print
    path: Path | None = None
    # A camera of the site. After a power cut it may start later than we do.
    awaited: bool = False
    looped: bool = False  # if it is a recording, it plays at its own speed, over and over
    ring: PacketRing | None = field(default=None, repr=False, compare=False)  # keeps its packets

    @property
    def live(self) -> bool:
        return self.looped or self.kind in (Kind.STREAM, Kind.DEVICE)

    def problem(self) -> str | None:
        """Why a local source cannot be opened, if that is plain before trying."""
        if self.path is None:
            return None
        try:
            mode = self.path.stat().st_mode
            if stat.S_ISDIR(mode):
                return "the folder holds no videos"
            if stat.S_ISFIFO(mode):  # opening it could wait for ever
                return "it is a pipe; save the video as a file, or serve it as a stream"
            if self.kind is not Kind.DEVICE:
                with self.path.open("rb") as file:
                    return None if file.read(1) else "the file is empty"
        except OSError as error:
            return str(error.strerror).lower()
        return None


def resolve(typed: Sequence[str], named: Mapping[str, str] | None = None) -> list[Source]:
    """A source for each file, stream and device, with names that differ."""
    # One file given twice would raise each of its alerts twice.
    sources = list({source.uri: source for text in typed for source in _expand(text)}.values())
    namesakes: dict[str, list[Path]] = defaultdict(list)
    for source in sources:
        if source.path:
            namesakes[source.name].append(source.path)
    fuller = {path: name for paths in namesakes.values() for path, name in _told_apart(paths)}
    sources = [replace(s, name=fuller[s.path]) if s.path in fuller else s for s in sources]
    sources += [
        replace(s, name=name, awaited=s.live)
        for name, text in (named or {}).items()
        for s in _expand(text)
    ]
    if (live := sum(source.live for source in sources)) > MOST_CAMERAS:
        raise UsageError(f"{live} cameras are too many; one box takes at most {MOST_CAMERAS}")
    taken: set[str] = set()
    for index, source in enumerate(sources):
        name, copy = source.name, 1
        while name in taken:
            copy += 1
            name = f"{source.name} ({copy})"
        taken.add(name)
        sources[index] = replace(source, name=name)
    return sources


def local_path(text: str) -> Path:
    """`Path.expanduser` fails on a file whose name merely begins with a tilde."""
    if "\0" in text:
        raise UsageError(f"{text!r} cannot be a file's name; remove the null character")
    return Path(os.path.expanduser(text))  # noqa: PTH111


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # before Python 3.13, `resolve` fails on a loop of links


def _told_apart(paths: list[Path]) -> Iterator[tuple[Path, str]]:
    """Names for files of one stem: as many folders as it takes, and then the suffix."""
    if len(paths) < 2:
        return
    folders = [_real(path).parent.parts[1:] for path in paths]
    depth = next(n for n in count(1) if len({each[-n:] for each in folders}) == len(set(folders)))
    sharers = Counter(folders)
    for path, folder in zip(paths, folders, strict=True):
        yield path, "/".join([*folder[-depth:], path.name if sharers[folder] > 1 else path.stem])


def _expand(text: str) -> Iterator[Source]:
    if address := _ADDRESS.fullmatch(text.strip()):
        if address[1].lower() not in ("file", "v4l2"):
            yield _stream(address[1].lower(), address[2])
            return
        text = unquote(address[2], errors="surrogateescape")
    path = local_path(text)
    try:
        mode = path.stat().st_mode
    except OSError:  # `problem` will name it. It may be a mistyped address
        mode, path = 0, Path(_STRAY_LOGIN.sub(":***@", str(path)))
    if stat.S_ISCHR(mode) or (path.parts[:2] == ("/", "dev") and "video" in path.name):
        yield Source(path.name, Kind.DEVICE, f"v4l2://{path}", str(path), path)
        return
    for file in (_recordings_in(path) if stat.S_ISDIR(mode) else []) or [path]:
        kind = Kind.SKELETONS if file.suffix.lower() == skeleton_file.SUFFIX else Kind.FILE
        yield Source(file.stem, kind, _real(file).as_uri(), str(file), file)


def files_in(folder: Path) -> list[Path]:
    """All but the hidden, at any depth. `rglob` would pass over a locked or linked folder."""

    def refuse(error: OSError) -> None:
        if Path(error.filename).name != "lost+found":
            raise UsageError(f"{error.filename}: {error.strerror}; allow reading it, or move it")

    files, seen = [], set()
    for here, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        if (real := _real(Path(here))) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        files += [Path(here, name) for name in names if not name.startswith(".")]
    return sorted(files)


def _recordings_in(folder: Path) -> list[Path]:
    """The folder's videos, or else its skeleton files."""
    files = files_in(folder)
    videos = [file for file in files if file.suffix.lower() in VIDEO_SUFFIXES]
    return videos or [file for file in files if file.suffix.lower() == skeleton_file.SUFFIX]


def _stream(scheme: str, rest: str) -> Source:
    # The login runs to the last "@", since cameras' passwords hold "@", "#" and "/" unescaped.
    parameters = _UP_TO_PARAMETERS.search(rest)
    at = rest.rfind("@", 0, parameters.end() if parameters else None)
    if "/" in rest[:at].partition(":")[0]:  # no user's name has a slash, so it is in the path
        at = -1
    written, (place, mark, query) = rest[: max(at, 0)], rest[at + 1 :].partition("?")
    query = mark + query
    public_place = _SECRET_IN_PATH.sub(r"\1=***", place)
    shown = f"{scheme}://{public_place}" + _SECRET_IN_PATH.sub(r"\1=***", query)
    if scheme not in _SCHEMES:
        raise UsageError(f"{shown}: cannot read '{scheme}' streams; {suggest(scheme, _SCHEMES)}")
    if not place.partition("/")[0]:
        raise UsageError(f"{shown} names no host; write {scheme}://user:password@host/path")
    parts = (unquote_to_bytes(os.fsencode(part)) for part in written.split(":", 1))
    login = ":".join(quote(part, safe="") for part in parts)
    uri = f"{scheme}://{login}{'@' if login else ''}{_escaped(place + query)}"
    return Source(public_place.rstrip("/"), Kind.STREAM, uri, shown)


def _escaped(text: str) -> str:
    """Only what no address may hold, as a space."""
    return quote(os.fsencode(text), safe=string.punctuation)
