"""The part of the pipeline that all sources share: muxer, networks, tracker and the two probes."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from standwatch.errors import StandwatchError
from standwatch.pipelines.backend import Sighting
from standwatch.pipelines.deepstream.lane import Lane
from standwatch.pipelines.deepstream.metadata import BatchFrame, Metadata
from standwatch.pipelines.deepstream.plan import Plan
from standwatch.pipelines.deepstream.probes import Network, Probes
from standwatch.pipelines.gstreamer import Gst, add_chain, factory_name
from standwatch.pipelines.inbox import Inbox


class Analysis:
    """Leaves a sighting of each frame in the inbox, with NvTracker's own ids."""

    def __init__(
        self,
        plan: Plan,
        folder: Path,
        pose: Network,
        objects: Network | None,
        inbox: Inbox[Sighting],
    ) -> None:
        self._failure: Exception | None = None
        self.metadata = Metadata()
        # nvinfer would look for a relative path beside its configuration file.
        engines = pose.engine.absolute(), objects.engine.absolute() if objects else None
        for name, text in plan.files(*engines).items():
            (folder / name).write_text(text)
        self.pipeline = Gst.Pipeline()
        muxer, pose_infer, *_, sink = add_chain(self.pipeline, plan.analysis(folder))
        self.lanes = [Lane(muxer.request_pad_simple(f"sink_{n}")) for n in range(plan.lanes)]
        steps = Probes(self.lanes, pose, objects, inbox)
        probes = [
            *((lane.pad, _enter, lane) for lane in self.lanes),
            (pose_infer.get_static_pad("src"), self._for_each_frame, steps.offer_people),
            (sink.get_static_pad("sink"), self._for_each_frame, steps.hand_over),
        ]
        self._probes = [
            (pad, pad.add_probe(Gst.PadProbeType.BUFFER, *call)) for pad, *call in probes
        ]

    def start(self) -> None:
        if self.pipeline.set_state(Gst.State.PLAYING) == Gst.StateChangeReturn.FAILURE:
            self.check()
            # The tracker fails without a word on the bus.
            raise StandwatchError(
                "DeepStream did not start; see its messages above, and run 'standwatch doctor'"
            )

    def check(self) -> None:
        """Raise what has gone wrong. It also empties the bus, which nothing else reads."""
        if self._failure:
            raise self._failure
        if message := self.pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR):
            element = factory_name(message.src)
            reason = " ".join(message.parse_error()[0].message.split()).rstrip(".")
            raise StandwatchError(f"{element} failed ({reason}); run 'standwatch doctor'")

    def stop(self) -> None:
        self.pipeline.set_state(Gst.State.NULL)
        # Python cannot see the probes' hold on this object, and the tracker's GPU memory is freed
        # only with its last reference.
        for pad, probe in self._probes:
            pad.remove_probe(probe)

    def _for_each_frame(self, _pad: Any, info: Any, step: Callable[[BatchFrame], None]) -> Any:
        try:
            for frame in self.metadata.frames(info.get_buffer()):
                step(frame)
        except Exception as error:  # GStreamer would print it and carry on, blind
            self._failure = self._failure or error
        return Gst.PadProbeReturn.OK


def _enter(_pad: Any, _info: Any, lane: Lane) -> Any:
    lane.enter()
    return Gst.PadProbeReturn.OK
