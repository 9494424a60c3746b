"""What users type as a source, turned into named cameras."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from pathlib import Path
from urllib.parse import quote, unquote

from standwatch.configs.strict import suggest
from standwatch.errors import UsageError
from standwatch.pipelines.packets import PacketRing
from standwatch.risk import skeleton_file

# fmt: off
VIDEO_SUFFIXES = frozenset({
    ".3gp", ".asf", ".avi", ".flv", ".m2ts", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg",
    ".mts", ".ogv", ".ts", ".webm", ".wmv",
})
# fmt: on
_SCHEMES = ["rtsp", "rtsps", "http", "https"]
# The login runs to the last "@", since cameras' passwords hold "@", "#" and "/" unescaped.
_ADDRESS = re.compile(
    r"(?P<scheme>[a-z][a-z0-9+]*)://(?:(?P<user>[^:/]*)(?::(?P<password>.*))?@)?"
    r"(?P<place>[^?]*)(?P<query>.*)",
    re.IGNORECASE | re.DOTALL,
)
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
    looped: bool = False  # a file that stands in for a camera: at its own speed, over and over
    ring: PacketRing | None = field(default=None, repr=False, compare=False)  # keeps its packets

    @property
    def live(self) -> bool:
        return self.looped or self.kind in (Kind.STREAM, Kind.DEVICE)

    def problem(self) -> str | None:
        """Why a local source cannot be opened, if that is plain before trying."""
        if self.path is None:
            return None
        try:
            if self.path.is_dir():
                return "the folder holds no videos"
            if self.kind is not Kind.DEVICE:
                with self.path.open("rb") as file:
                    return None if file.read(1) else "the file is empty"
            self.path.stat()
        except OSError as error:
            return str(error.strerror).lower()
        return None


def resolve(typed: Sequence[str], named: Mapping[str, str] | None = None) -> list[Source]:
    """A source for each file, stream and device, with names that differ."""
    # One file given twice would raise each of its alerts twice.
    sources = list({source.uri: source for text in typed for source in _expand(text)}.values())
    stems = Counter(source.name for source in sources)
    sources = [
        replace(source, name=f"{source.path.resolve().parent.name}/{source.name}")
        if source.path and stems[source.name] > 1
        else source
        for source in sources
    ]
    sources += [
        replace(s, name=name, awaited=s.live)
        for name, text in (named or {}).items()
        for s in _expand(text)
    ]
    taken: set[str] = set()
    for index, source in enumerate(sources):
        name, copy = source.name, 1
        while name in taken:
            copy += 1
            name = f"{source.name} ({copy})"
        taken.add(name)
        sources[index] = replace(source, name=name)
    return sources


def _expand(text: str) -> Iterator[Source]:
    address = _ADDRESS.fullmatch(text)
    if address and address["scheme"].lower() not in ("file", "v4l2"):
        yield _stream(address)
        return
    path = Path(unquote(text.partition("://")[2]) if address else text).expanduser()
    if path.is_char_device() or path.parts[:2] == ("/", "dev") and "video" in path.name:  # noqa: RUF021
        yield Source(path.name, Kind.DEVICE, f"v4l2://{path}", str(path), path)
        return
    for file in (_recordings_in(path) if path.is_dir() else []) or [path]:
        kind = Kind.SKELETONS if file.suffix.lower() == skeleton_file.SUFFIX else Kind.FILE
        yield Source(file.stem, kind, file.resolve().as_uri(), str(file), file)


def _recordings_in(folder: Path) -> list[Path]:
    """The folder's videos, or else its skeleton files, at any depth."""
    files = sorted(
        file
        for file in folder.rglob("*")
        if not any(part.startswith(".") for part in file.relative_to(folder).parts)
        and not file.is_dir()
    )
    videos = [file for file in files if file.suffix.lower() in VIDEO_SUFFIXES]
    return videos or [file for file in files if file.suffix.lower() == skeleton_file.SUFFIX]


def _stream(address: re.Match[str]) -> Source:
    scheme, place, query = address["scheme"].lower(), address["place"], address["query"]
    public_place = _SECRET_IN_PATH.sub(r"\1=***", place)
    shown = f"{scheme}://{public_place}" + _SECRET_IN_PATH.sub(r"\1=***", query)
    if scheme not in _SCHEMES:
        raise UsageError(f"{shown}: cannot read '{scheme}' streams; {suggest(scheme, _SCHEMES)}")
    parts = [part for part in (address["user"], address["password"]) if part is not None]
    login = ":".join(quote(unquote(part), safe="") for part in parts)
    uri = f"{scheme}://{login}{'@' if login else ''}{place}{query}"
    return Source(public_place.rstrip("/"), Kind.STREAM, uri, shown)
