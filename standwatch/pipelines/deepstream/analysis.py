"""The part of the pipeline that all sources share: muxer, networks, tracker and the two probes."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from standwatch.engines.manifest import Manifest
from standwatch.errors import StandwatchError
from standwatch.pipelines.backend import Sighting
from standwatch.pipelines.deepstream.lane import Lane
from standwatch.pipelines.deepstream.metadata import BatchFrame, Metadata
from standwatch.pipelines.deepstream.plan import OBJECTS_ID, POSE_ID, Plan
from standwatch.pipelines.gstreamer import Gst, add_chain
from standwatch.pipelines.inbox import Inbox
from standwatch.pipelines.views import boxes_in_source, people_in_source
from standwatch.pipelines.yolo_output import decode_objects, decode_people
from standwatch.risk.observations import Objects


@dataclass(frozen=True)
class Network:
    name: str
    engine: Path
    manifest: Manifest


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
        self._pose, self._objects, self._inbox = pose, objects, inbox
        self._failure: Exception | None = None
        self.metadata = Metadata()
        # nvinfer would look for a relative path beside its configuration file.
        engines = pose.engine.absolute(), objects.engine.absolute() if objects else None
        for name, text in plan.files(*engines).items():
            (folder / name).write_text(text)
        self.pipeline = Gst.Pipeline()
        muxer, pose_infer, *_, sink = add_chain(self.pipeline, plan.analysis(folder))
        self.lanes = [Lane(muxer.request_pad_simple(f"sink_{n}")) for n in range(plan.lanes)]
        probes = [
            *((lane.pad, _enter, lane) for lane in self.lanes),
            (pose_infer.get_static_pad("src"), self._for_each_frame, self._offer_people),
            (sink.get_static_pad("sink"), self._for_each_frame, self._hand_over),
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
            element = message.src.get_factory().get_name()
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

    def _offer_people(self, frame: BatchFrame) -> None:
        passage = self.lanes[frame.lane].awaiting_pose(frame.pts)
        output = _finite(frame.output(POSE_ID), self._pose)
        passage.people = decode_people(output, self._pose.manifest.end_to_end)
        frame.offer(passage.people, POSE_ID)

    def _hand_over(self, frame: BatchFrame) -> None:
        with self.lanes[frame.lane].leaving(frame.pts) as passage:
            if passage.people is None:  # the first probe has failed
                return
            size, to_source = passage.framing.size, passage.framing.to_source
            people = passage.people.with_ids(frame.tracks(len(passage.people)))
            things = self._things(frame)
            sighting = functools.partial(
                Sighting,
                passage.camera,
                size=size,
                people=people_in_source(people, to_source, size),
                image=passage.image,
                objects=Objects(
                    things.labels, boxes_in_source(things.boxes, to_source, size), things.scores
                ),
            )
            self._inbox.put(passage.camera, passage.stamp, sighting)

    def _things(self, frame: BatchFrame) -> Objects:
        if not self._objects:
            return Objects.none()
        manifest = self._objects.manifest
        output = _finite(frame.output(OBJECTS_ID), self._objects)
        return decode_objects(output, manifest.classes, manifest.end_to_end)


def _enter(_pad: Any, _info: Any, lane: Lane) -> Any:
    lane.enter()
    return Gst.PadProbeReturn.OK


def _finite(output: np.ndarray, network: Network) -> np.ndarray:
    """NaN passes no threshold, and would look like an empty room."""
    if not np.isfinite(output).all():
        raise StandwatchError(f"{network.name} gave NaN or infinity; set pose.precision to fp32")
    return output
