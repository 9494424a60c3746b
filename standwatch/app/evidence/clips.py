"""The three ways to make a clip: copied, encoded again, or drawn."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from standwatch.app.evidence.pictures import LONGEST_SIDE
from standwatch.app.overlay import fitted, shown
from standwatch.errors import StandwatchError
from standwatch.pipelines import packet_file
from standwatch.pipelines.analysed import Analysed
from standwatch.pipelines.packets import Packet, weight
from standwatch.pipelines.timing import Pacer
from standwatch.pipelines.video_file import VideoFile

FPS = 15  # of a clip that is not a copy
_DRAWN_SIDE = 960
# A copy starts at a key frame. One that is further back than this would bury the alert.
_LONGEST_LEAD_IN_S = 30.0

Pictures = Iterable[tuple[float, np.ndarray]]


@dataclass(frozen=True)
class Clip:
    write: Callable[[Path], None]
    is_slow: bool
    bytes_held: int = 0


def filmed(packets: Sequence[Packet], start: float, size: tuple[int, int]) -> Clip:
    """`start` is by the packets' clock, and `size` is the upright picture's."""
    if start - packets[0].t <= _LONGEST_LEAD_IN_S and packet_file.can_be_copied(packets):
        return Clip(partial(packet_file.copy, packets), False, weight(packets))
    width, height = fitted(size, min(max(size), LONGEST_SIDE))[1]
    every = packet_file.pictures(packets, (width + -width % 4, height + height % 2), FPS)
    wanted = ((t, picture) for t, picture in every if t >= start)
    return Clip(partial(_encode, wanted), True, weight(packets))


def drawn(frames: Sequence[Analysed]) -> Clip:
    return Clip(partial(_encode, _drawings(frames)), True)


def _drawings(frames: Sequence[Analysed]) -> Iterator[tuple[float, np.ndarray]]:
    pacer = Pacer(FPS)
    for frame in frames:
        t = frame.observations.t
        if pacer.admits(t) and (picture := shown(frame, True, longest=_DRAWN_SIDE)) is not None:
            yield t, picture


def _encode(pictures: Pictures, path: Path) -> None:
    video, zero, last = None, 0.0, -np.inf
    with ExitStack() as stack:
        for t, picture in pictures:
            if video is None:
                size = picture.shape[1], picture.shape[0]
                video, zero = stack.enter_context(VideoFile(path, size, inline=True)), t
            if t > last:  # a damaged stream's pictures may come in any order
                video.write(picture, t - zero)
                last = t
    if video is None:
        raise StandwatchError("none of its pictures could be decoded")
