"""Live pictures. One request serves many cameras, and viewers share each picture."""

import asyncio
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from standwatch.app.service.controls import Controls
from standwatch.pipelines.sources import MOST_CAMERAS

_FRESH_S = 3.0
_WAIT_S = 0.5  # a browser has six connections, which all its windows share


@dataclass(frozen=True, slots=True)
class Picture:
    jpeg: bytes
    taken: float  # on the monotonic clock

    @property
    def tag(self) -> str:
        return repr(self.taken)

    @property
    def age_s(self) -> float:
        return time.monotonic() - self.taken


class Pictures:
    """Waits on threads of its own, so that no other request queues behind a camera."""

    def __init__(self, controls: Controls) -> None:
        self._controls = controls
        self._threads = ThreadPoolExecutor(MOST_CAMERAS, "dashboard-picture")
        self._latest: dict[tuple[str, bool], Picture] = {}
        self._coming: dict[tuple[str, bool], asyncio.Future[None]] = {}

    async def after(self, seen: Mapping[str, str], overlay: bool) -> dict[str, Picture]:
        """The fresh pictures of these cameras, other than those whose tags are given."""
        coming = [self._ask(camera, overlay) for camera in seen]
        if coming and not self._unseen(seen, overlay):
            await asyncio.wait(coming, timeout=_WAIT_S, return_when=asyncio.FIRST_COMPLETED)
        return self._unseen(seen, overlay)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _unseen(self, seen: Mapping[str, str], overlay: bool) -> dict[str, Picture]:
        return {
            camera: picture
            for camera, tag in seen.items()
            if (picture := self._latest.get((camera, overlay)))
            and picture.tag != tag
            and picture.age_s < _FRESH_S
        }

    def _ask(self, camera: str, overlay: bool) -> "asyncio.Future[None]":
        def take() -> None:
            if jpeg := self._controls.picture(camera, overlay):
                self._latest[key] = Picture(jpeg, time.monotonic())

        key = camera, overlay
        if key not in self._coming or self._coming[key].done():
            self._coming[key] = asyncio.get_running_loop().run_in_executor(self._threads, take)
        return self._coming[key]
