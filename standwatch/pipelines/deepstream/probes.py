"""What Python does for each frame on DeepStream's streaming threads."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from standwatch.engines.manifest import Manifest
from standwatch.errors import StandwatchError
from standwatch.pipelines.backend import Sighting
from standwatch.pipelines.deepstream.framing import Framing
from standwatch.pipelines.deepstream.lane import Lane
from standwatch.pipelines.deepstream.metadata import BatchFrame
from standwatch.pipelines.deepstream.plan import OBJECTS_ID, POSE_ID
from standwatch.pipelines.inbox import Inbox
from standwatch.pipelines.views import boxes_in_source, people_in_source
from standwatch.pipelines.yolo_output import decode_objects, decode_people
from standwatch.risk.observations import Objects


@dataclass(frozen=True)
class Network:
    name: str
    engine: Path
    manifest: Manifest


class Probes:
    """One step comes before NvTracker, and the other after it."""

    def __init__(
        self, lanes: Sequence[Lane], pose: Network, objects: Network | None, inbox: Inbox[Sighting]
    ) -> None:
        self._lanes, self._pose, self._objects, self._inbox = lanes, pose, objects, inbox

    def offer_people(self, frame: BatchFrame) -> None:
        passage = self._lanes[frame.lane].awaiting_pose(frame.pts)
        output = _finite(frame.output(POSE_ID), self._pose)
        passage.people = decode_people(output, self._pose.manifest.end_to_end)
        frame.offer(passage.people, POSE_ID)

    def hand_over(self, frame: BatchFrame) -> None:
        with self._lanes[frame.lane].leaving(frame.pts) as passage:
            if passage.people is None:  # the first probe has failed
                return
            size, to_source = passage.framing.size, passage.framing.to_source
            people = passage.people.with_ids(frame.tracks(len(passage.people)))
            sighting = functools.partial(
                Sighting,
                passage.camera,
                size=size,
                people=people_in_source(people, to_source, size),
                image=passage.image,
                after_key=passage.after_key,
                objects=self._things(frame, passage.framing),
            )
            self._inbox.put(passage.camera, passage.stamp, sighting)

    def _things(self, frame: BatchFrame, framing: Framing) -> Objects:
        if not self._objects:
            return Objects.none()
        manifest = self._objects.manifest
        output = _finite(frame.output(OBJECTS_ID), self._objects)
        things = decode_objects(output, manifest.classes, manifest.end_to_end)
        return replace(things, boxes=boxes_in_source(things.boxes, framing.to_source, framing.size))


def _finite(output: np.ndarray, network: Network) -> np.ndarray:
    """NaN passes no threshold, and would look like an empty room."""
    if not np.isfinite(output).all():
        raise StandwatchError(f"{network.name} gave NaN or infinity; set pose.precision to fp32")
    return output
