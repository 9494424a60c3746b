"""The frames around an alert, as a skeleton file."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from standwatch.pipelines.analysed import Analysed
from standwatch.risk.observations import Faces, Observations
from standwatch.risk.skeleton_file import Header, Recording


def recording(frames: Sequence[Analysed], size: tuple[int, int]) -> Recording:
    return Recording.of_observations(Header(size=size), list(map(_renamed, frames)))


def _renamed(frame: Analysed) -> Observations:
    """With the numbers that events name, which outlast the tracker's."""
    seen, persons = frame.observations, frame.assessment.persons
    names = dict(zip(seen.people.ids.tolist(), persons, strict=True))
    faces = seen.faces[np.isin(seen.faces.ids, seen.people.ids)]
    owners = np.array([names[track] for track in faces.ids.tolist()], np.int64)
    return replace(seen, people=seen.people.with_ids(persons), faces=Faces(owners, faces.points))
