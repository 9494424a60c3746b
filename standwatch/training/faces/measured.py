"""Takes whose points the product's own face reader finds on rendered pictures."""

from collections.abc import Iterator

import numpy as np

from standwatch.pipelines.faces.stage import FaceReader
from standwatch.risk.layouts import FACE70
from standwatch.risk.skeleton_file import Recording
from standwatch.training.faces.portraits import Shot, Sitter, random_look
from standwatch.training.faces.takes import ACTS, Take

_POSE_ERROR = 0.06  # of a pose network's joints, in distances between the eyes


def seated(person: int) -> tuple[Sitter, float, np.random.Generator]:
    """The same person each time, how low their lids hang, and chance for what they do."""
    rng = np.random.default_rng([1, person])
    return Sitter(random_look(rng)), rng.uniform(-0.3, 0.2), rng


def measured(
    sitter: Sitter, take: Take, shot: Shot, reader: FaceReader, rng: np.random.Generator
) -> np.ndarray:
    points = np.zeros((len(take.times), len(FACE70.joints), 3), np.float32)
    for frame, (t, degrees) in enumerate(zip(take.times, take.degrees, strict=True)):
        picture, head = sitter.picture(take.script.at(t), degrees, shot, rng)
        head += rng.normal(0, _POSE_ERROR * shot.eye_pixels, head.shape)
        if (found := reader.read(picture, np.column_stack([head, np.ones(len(head))]))) is not None:
            points[frame] = found
    return points


def rendered_takes(person: int, reader: FaceReader, source: str) -> Iterator[Recording]:
    sitter, droop, rng = seated(person)
    for act in ACTS:
        take = Take.random(rng, act, droop)
        points = measured(sitter, take, Shot.random(rng), reader, rng)
        yield take.recording(points, f"rendered-{person}", {"source": source})
