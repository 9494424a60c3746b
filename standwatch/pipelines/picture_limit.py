"""Refuses a picture that would fill the memory, before a decoder makes room for it."""

from collections.abc import Callable
from typing import Any

from standwatch.pipelines.gstreamer import Gst

MOST_PIXELS, LONGEST_SIDE = 64_000_000, 16_384


def limit_pictures(decoder: Any, refuse: Callable[[str], None]) -> None:
    def on_event(pad: Any, info: Any) -> Any:
        event = info.get_event()
        if event.type != Gst.EventType.CAPS or not (excess := _excess(event.parse_caps())):
            return Gst.PadProbeReturn.OK
        refuse(excess)
        pad.add_probe(Gst.PadProbeType.BUFFER, lambda *_: Gst.PadProbeReturn.DROP)
        return Gst.PadProbeReturn.DROP

    for pad in decoder.pads:  # some streams tell their size only once they are decoded
        pad.add_probe(Gst.PadProbeType.EVENT_DOWNSTREAM, on_event)


def _excess(caps: Any) -> str | None:
    about = caps.get_structure(0)
    (_, width), (_, height) = about.get_int("width"), about.get_int("height")
    known, across, down = about.get_fraction("pixel-aspect-ratio")
    shown = max(width, width * across // down) if known else width
    if shown * height <= MOST_PIXELS and max(shown, height) <= LONGEST_SIDE:
        return None
    return (
        f"its picture is {shown} x {height}; scale it to at most "
        f"{MOST_PIXELS // 10**6} megapixels and {LONGEST_SIDE} a side"
    )
