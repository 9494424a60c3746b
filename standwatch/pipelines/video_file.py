"""Writes pictures to an MP4 that browsers play."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np

from standwatch.pipelines.chain import Chain
from standwatch.pipelines.gstreamer import Element, Gst


def into_mp4(path: Path) -> list[Element]:
    """The index goes first, so that a browser can start before it has the whole file."""
    return [Element("mp4mux", {"faststart": True}), Element("filesink", {"location": path})]


class VideoFile:
    """H.264 in which each picture keeps its own time.

    It encodes on a thread of its own, or `inline` on the caller's.
    """

    def __init__(
        self, path: Path, size: tuple[int, int], kbit_per_s: int | None = None, inline: bool = False
    ) -> None:
        self._size = size[0] + size[0] % 2, size[1] + size[1] % 2  # 4:2:0 needs even sides
        self._last_t: float | None = None
        width, height = self._size
        # x264's rate control needs a nominal rate; the times in the file are the pictures' own.
        caps = f"video/x-raw,format=RGB,width={width},height={height},framerate=15/1"
        quality: dict[str, Any] = (
            {"bitrate": kbit_per_s, "speed-preset": "slow"}
            if kbit_per_s
            else {"pass": "qual", "quantizer": 23, "bitrate": 20_000, "speed-preset": "superfast"}
        )
        plan = [
            *([] if inline else [Element("queue", {"max-size-buffers": 2})]),
            Element("videoconvert"),
            Element("capsfilter", {"caps": "video/x-raw,format=I420"}),
            Element("x264enc", {**quality, "bframes": 0, "key-int-max": 60}),
            *into_mp4(path),
        ]
        self._chain = Chain(f"cannot write {path}", plan, Gst.Caps.from_string(caps))

    def __enter__(self) -> "VideoFile":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def write(self, image: np.ndarray, t: float) -> None:
        if image.shape[1::-1] != self._size:
            image = cv2.resize(image, self._size)
        rows = image.reshape(self._size[1], -1)
        rows = np.pad(rows, ((0, 0), (0, -rows.shape[1] % 4)))  # GStreamer aligns each row
        buffer = Gst.Buffer.new_wrapped(rows.tobytes())
        buffer.pts = round(t * Gst.SECOND)
        buffer.duration = round((1 / 15 if self._last_t is None else t - self._last_t) * Gst.SECOND)
        self._last_t = t
        self._chain.push(buffer)

    def close(self) -> None:
        self._chain.finish()
