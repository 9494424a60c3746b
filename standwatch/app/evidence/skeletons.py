"""The frames around an alert, as a skeleton file."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from standwatch.pipelines.runner import Analysed
from standwatch.risk.observations import Faces, Health, Observations
from standwatch.risk.skeleton_file import Header, Recording


def recording(frames: Sequence[Analysed], size: tuple[int, int]) -> Recording:
    seen = [_rescaled(_renamed(frame), size) for frame in frames]
    return Recording.of_observations(Header(size=size), seen)


def _renamed(frame: Analysed) -> Observations:
    """With the numbers that events name, which outlast the tracker's."""
    seen, persons = frame.observations, frame.assessment.persons
    names = dict(zip(seen.people.ids.tolist(), persons, strict=True))
    faces = seen.faces[np.isin(seen.faces.ids, seen.people.ids)]
    owners = np.array([names[track] for track in faces.ids.tolist()], np.int64)
    return replace(seen, people=seen.people.with_ids(persons), faces=Faces(owners, faces.points))


def _rescaled(seen: Observations, size: tuple[int, int]) -> Observations:
    """A file has one size, and a camera may come back with another."""
    if seen.size == size or seen.health is Health.LOST:
        return seen
    x, y = size[0] / seen.size[0], size[1] / seen.size[1]
    box, point = np.array([x, y, x, y], np.float32), np.array([x, y, 1], np.float32)
    people, objects, faces, commotions = seen.people, seen.objects, seen.faces, seen.commotions
    return replace(
        seen,
        people=replace(people, boxes=people.boxes * box, keypoints=people.keypoints * point),
        objects=replace(objects, boxes=objects.boxes * box),
        faces=replace(faces, points=faces.points * point),
        commotions=replace(commotions, boxes=commotions.boxes * box),
    )
