"""A frame as a JPEG, for snapshots and the live view."""

import cv2

from standwatch.app.overlay import shown
from standwatch.pipelines.analysed import Analysed

LONGEST_SIDE = 1280
_QUALITY = 80


def jpeg(frame: Analysed, privacy: bool, overlay: bool = True) -> bytes | None:
    """None while the camera is lost."""
    picture = shown(frame, privacy, overlay, LONGEST_SIDE)
    if picture is None:
        return None
    blue_first = cv2.cvtColor(picture, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", blue_first, [cv2.IMWRITE_JPEG_QUALITY, _QUALITY])[1].tobytes()
