"""`--video`: an annotated MP4 for each camera."""

import itertools
import os
import re
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from standwatch.app.overlay import shown, with_banners
from standwatch.errors import UsageError
from standwatch.pipelines.analysed import Analysed
from standwatch.pipelines.sources import Kind, Source
from standwatch.pipelines.video_file import VideoFile


def video_paths(target: Path, sources: Sequence[Source]) -> dict[str, Path]:
    """`target` itself for one camera. For several, or in a folder, each adds its own name."""
    in_folder = target.is_dir() or not target.suffix
    if not in_folder and target.suffix.lower() != ".mp4":
        raise UsageError(f"--video {target}: the video is an MP4; end its name in .mp4")
    paths: dict[str, Path] = {}
    taken: set[Path] = set()
    for source in sources:
        if source.kind is Kind.SKELETONS:
            raise UsageError(f"{source.shown} holds no pictures to draw on; leave out --video")
        name = re.sub(r"[^\w.-]+", "_", source.name).strip("._")[:50] or "camera"
        path = target / f"{name}.mp4" if in_folder else target
        if len(sources) > 1 and not in_folder:
            path = target.with_stem(f"{target.stem}-{name}")
        copies = (path.with_stem(f"{path.stem}-{n}") if n > 1 else path for n in itertools.count(1))
        # A live camera's footage cannot be made again, so it is never written over.
        path = next(p for p in copies if p not in taken and not (source.live and p.exists()))
        paths[source.name] = path
        taken.add(path)
    return paths


class Videos:
    def __init__(self, paths: dict[str, Path], privacy: bool = False) -> None:
        self._privacy = privacy
        self._paths = dict(paths)
        self._files: dict[str, VideoFile] = {}
        for path in paths.values():
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise UsageError(f"cannot write {path}: {error.strerror}") from error
            if not os.access(path if path.exists() else path.parent, os.W_OK):
                raise UsageError(f"cannot write {path}: permission denied")

    def write(self, frame: Analysed) -> None:
        seen = frame.observations
        if seen.camera not in self._paths or (picture := shown(frame, self._privacy)) is None:
            return
        # Taken out while writing, so that a video that fails is not tried again.
        path = self._paths.pop(seen.camera)
        file = self._files.pop(seen.camera, None) or VideoFile(path, picture.shape[1::-1])
        file.write(with_banners(picture, frame.assessment), seen.t)
        self._paths[seen.camera], self._files[seen.camera] = path, file

    def end(self, camera: str) -> None:
        if file := self._files.pop(camera, None):
            file.close()

    def close(self) -> None:
        with ExitStack() as each:
            for camera in list(self._files):
                each.callback(self.end, camera)
