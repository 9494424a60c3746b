"""A camera's packets, copied into an MP4 or decoded again."""

import itertools
import struct
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from standwatch.errors import StandwatchError
from standwatch.pipelines.chain import Chain
from standwatch.pipelines.gstreamer import UPRIGHTING, Element, Gst, decodes_pictures
from standwatch.pipelines.packets import Coding, Packet
from standwatch.pipelines.timing import Pacer
from standwatch.pipelines.video_file import into_mp4

JPEG = Coding(Gst.Caps.from_string("image/jpeg"))
# 8 bits and 4:2:0, which is all of H.264 that every browser plays.
_PLAYABLE = Gst.Caps.from_string(
    "video/x-h264,profile={constrained-baseline,baseline,main,high,constrained-high,"
    "progressive-high}"
)
_DEFINING = "width", "height", "profile", "stream-format", "codec_data"
_NEVER_WAITING = {"sync": False, "async": False, "wait-on-eos": False}
# The cosine and sine of each, clockwise.
_TURNS = {"rotate-0": (1, 0), "rotate-90": (0, 1), "rotate-180": (-1, 0), "rotate-270": (0, -1)}
_USUAL_FRAME_S = 1 / 15


def can_be_copied(packets: Sequence[Packet]) -> bool:
    coding = packets[0].coding
    return (
        coding.caps.is_subset(_PLAYABLE)
        and coding.orientation in _TURNS  # not a mirror image
        and all(packet.timed for packet in packets)
        and len(_stretches(packets)) == 1
    )


def copy(packets: Sequence[Packet], path: Path) -> None:
    # In an open group of pictures, those that are shown before the key frame need the group before.
    packets = [packet for packet in packets if packet.t >= packets[0].t]
    shown = np.array([packet.t - packets[0].t for packet in packets])
    # RTSP does not say when to decode a frame. In order, and none too late, will do.
    decoded = np.sort(shown)
    shown += (decoded - shown).max()
    steps = np.diff(decoded).tolist()
    steps.append(float(np.median(steps)) if steps else _USUAL_FRAME_S)
    plan, coding = [Element("h264parse"), *into_mp4(path)], packets[0].coding
    with closing(Chain(f"cannot write {path}", plan, coding.caps)) as chain:
        for packet, pts, dts, step in zip(packets, shown, decoded, steps, strict=True):
            chain.push(_buffer(packet, pts=pts, dts=dts, duration=step))
        chain.finish()
    _turn(path, *_TURNS[coding.orientation])


def pictures(
    packets: Sequence[Packet], size: tuple[int, int], fps: float
) -> Iterator[tuple[float, np.ndarray]]:
    """Each one's `t`, and its upright RGB within `size`, whose width is a multiple of four."""
    for stretch in _stretches(packets):
        yield from _decoded(stretch, size, Pacer(fps))


def _turn(path: Path, cosine: int, sine: int) -> None:
    """Sets the matrix in the track's header (ISO 14496-12, 8.3.2), which mp4mux leaves alone."""
    with path.open("r+b") as file:
        head = file.read(1024)
        body = head.index(b"tkhd") + 4
        file.seek(body + (52 if head[body] else 40))  # version 1 has longer times
        file.write(struct.pack(">5i", *(each << 16 for each in (cosine, sine, 0, -sine, cosine))))


def _decoded(
    packets: Sequence[Packet], size: tuple[int, int], pacer: Pacer
) -> Iterator[tuple[float, np.ndarray]]:
    (width, height), coding = size, packets[0].coding
    zero = min(packet.t for packet in packets)
    stamp = "pts" if all(packet.timed for packet in packets) else "dts"
    wanted = f"video/x-raw,width={width},height={height},pixel-aspect-ratio=1/1"
    plan = [
        Element(_decoder_of(coding.caps)),
        *UPRIGHTING,
        Element("capsfilter", {"caps": wanted}),
        Element("videoconvert"),
        Element("appsink", {"caps": "video/x-raw,format=RGB", **_NEVER_WAITING}),
    ]

    def pace(_pad: Any, info: Any) -> Any:
        due = pacer.admits(info.get_buffer().pts / Gst.SECOND)
        return Gst.PadProbeReturn.OK if due else Gst.PadProbeReturn.DROP

    with closing(Chain("cannot decode the clip", plan, coding.caps, coding.orientation)) as chain:
        decoder, *_, sink = chain.elements
        decoder.get_static_pad("src").add_probe(Gst.PadProbeType.BUFFER, pace)
        for packet in (*packets, None):
            if packet:
                chain.push(_buffer(packet, **{stamp: packet.t - zero}))
            else:
                chain.drain()
            while sample := sink.try_pull_sample(0):
                buffer = sample.get_buffer()
                pixels = np.frombuffer(buffer.extract_dup(0, buffer.get_size()), np.uint8)
                yield zero + buffer.pts / Gst.SECOND, pixels.reshape(height, width, 3)


def _decoder_of(caps: Any) -> str:
    """One that runs on the CPU. The hardware's are for the cameras."""
    factories = Gst.ElementFactory.list_get_elements(
        Gst.ELEMENT_FACTORY_TYPE_DECODER, Gst.Rank.MARGINAL
    )
    for factory in sorted(factories, key=lambda each: -each.get_rank()):
        name, kind = factory.get_name(), factory.get_metadata("klass")
        in_hardware = "Hardware" in kind or name.startswith("nv")
        if decodes_pictures(factory) and not in_hardware and factory.can_sink_all_caps(caps):
            return str(name)
    codec = caps.get_structure(0).get_name()
    raise StandwatchError(f"no decoder for {codec}; install gstreamer1.0-libav")


def _stretches(packets: Sequence[Packet]) -> list[list[Packet]]:
    """Split where the camera changed its codec or its size."""
    stretches: list[list[Packet]] = []
    for _, group in itertools.groupby(packets, lambda packet: id(packet.coding)):
        run = list(group)
        if stretches and _gist(stretches[-1][0].coding) == _gist(run[0].coding):
            stretches[-1] += run
        else:
            stretches.append(run)
    return stretches


def _gist(coding: Coding) -> list[str]:
    """Parsers also revise their guesses, of the frame rate for one, and that changes nothing."""
    name, *fields = coding.caps.to_string().split(", ")
    return [name, *sorted(field for field in fields if field.partition("=")[0] in _DEFINING)]


def _buffer(packet: Packet, **seconds: float) -> Any:
    buffer = Gst.Buffer.new_wrapped(packet.data)
    for name, value in seconds.items():
        setattr(buffer, name, round(value * Gst.SECOND))
    if not packet.key:
        buffer.set_flags(Gst.BufferFlags.DELTA_UNIT)
    return buffer
