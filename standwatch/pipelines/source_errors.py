"""GStreamer's errors about a source, in words that name the fix and hold no address."""

import re
from typing import Any

from standwatch.pipelines.gstreamer import Gst

# An address may hold a password.
_ADDRESS = re.compile(r"\w+://\S+")


def explain(message: Any, had_frames: bool) -> str:
    error, _ = message.parse_error()
    detail = _ADDRESS.sub("the source", " ".join(error.message.split())).rstrip(".")
    resource = Gst.ResourceError
    if error.matches(Gst.resource_error_quark(), resource.NOT_AUTHORIZED):
        return "the camera refused the login; check the user name and password"
    if error.matches(Gst.resource_error_quark(), resource.NOT_FOUND):
        return "nothing is at that address; check its host and path"
    if had_frames:
        return f"it broke off before its end ({detail})"
    if error.matches(Gst.resource_error_quark(), resource.OPEN_READ_WRITE):
        return "cannot connect; check the address, and that the camera is on"
    if error.matches(Gst.core_error_quark(), Gst.CoreError.MISSING_PLUGIN):
        return "it holds no video that GStreamer can decode; 'standwatch doctor' lists the codecs"
    # qtdemux also says this of a video that fills a small part of its file's time.
    if "no playable streams" in detail:
        return "it is damaged, or its video starts very late; try ffmpeg -i FILE -c copy FILE.mkv"
    if error.domain == "gst-resource-error-quark":
        return f"cannot read it ({detail})"
    return f"it is not a video, or is damaged ({detail})"
