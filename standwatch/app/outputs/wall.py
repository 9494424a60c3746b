"""Every camera side by side, with its people and alerts, for a window or an RTSP stream."""

import math
from contextlib import ExitStack, closing

import cv2
import numpy as np

from standwatch.app.overlay import annotated, shown, with_banners
from standwatch.pipelines import gstreamer
from standwatch.pipelines.analysed import Analysed
from standwatch.pipelines.deepstream import screens
from standwatch.pipelines.deepstream.settings import DeepStreamSettings

_NO_PICTURE = np.full((360, 640, 3), 60, np.uint8)


def describe_wall(settings: DeepStreamSettings) -> list[str]:
    address = f"rtsp://{settings.rtsp_host}:{settings.rtsp_port}{screens.MOUNT}"
    wanted = [("window", screens.WINDOW)] * settings.display
    wanted += [(address, screens.STREAM)] * bool(settings.rtsp_port)
    return [f"{title}:\n  {gstreamer.describe(plan)}" for title, plan in wanted]


class Wall:
    def __init__(self, settings: DeepStreamSettings, privacy: bool = False) -> None:
        self._privacy = privacy
        self._latest: dict[str, Analysed] = {}
        with ExitStack() as opened:
            if settings.display:
                opened.enter_context(closing(screens.Window(self.picture)))
            if settings.rtsp_port:
                stream = screens.RtspStream(self.picture, settings.rtsp_host, settings.rtsp_port)
                opened.enter_context(closing(stream))
            self.close = opened.pop_all().close

    def show(self, frame: Analysed) -> None:
        self._latest[frame.observations.camera] = frame

    def end(self, camera: str) -> None:
        self._latest.pop(camera, None)

    def picture(self) -> np.ndarray:
        frames = sorted(self._latest.copy().items())
        wall = np.zeros((*screens.SIZE[::-1], 3), np.uint8)
        across = math.ceil(math.sqrt(len(frames))) or 1
        down = math.ceil(len(frames) / across) or 1
        width, height = screens.SIZE[0] // across, screens.SIZE[1] // down
        for index, (_, frame) in enumerate(frames):
            top, left = index // across * height, index % across * width
            _draw_tile(wall[top : top + height, left : left + width], frame, self._privacy)
        return wall


def _draw_tile(tile: np.ndarray, frame: Analysed, privacy: bool) -> None:
    seen = frame.observations
    if frame.image is None or (picture := shown(frame, privacy)) is None:
        picture = annotated(_NO_PICTURE, seen.people, frame.assessment)
    picture = with_banners(picture, frame.assessment)
    scale = min(np.divide(tile.shape[:2], picture.shape[:2]))
    height, width = (max(int(side * scale), 1) for side in picture.shape[:2])
    top, left = (tile.shape[0] - height) // 2, (tile.shape[1] - width) // 2
    tile[top : top + height, left : left + width] = cv2.resize(picture, (width, height))
    label = seen.camera + (": no picture" if frame.image is None else "")
    for shade, weight in ((0, 3), (255, 1)):
        origin, font = (left + 8, top + height - 10), cv2.FONT_HERSHEY_SIMPLEX
        cv2.putText(tile, label, origin, font, 0.6, (shade,) * 3, weight, cv2.LINE_AA)
