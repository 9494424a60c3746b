"""What a recogniser goes over again while it learns from a few examples, so as not to forget."""

import itertools

import numpy as np

from standwatch.errors import UsageError
from standwatch.risk.layouts import COCO17
from standwatch.risk.skeleton_file import Label
from standwatch.training.checkpoint import Checkpoint
from standwatch.training.datasets import Dataset
from standwatch.training.labels import with_header
from standwatch.training.recipe import Recipe
from standwatch.training.samples import UNKNOWN, Samples


def checked(recipe: Recipe, start: Checkpoint | None) -> Recipe:
    """The recipe, with the checkpoint's classes."""
    if not start:
        raise UsageError("`rehearse` needs a recogniser to start from; add --from body")
    is_for_cameras = start.layout == COCO17.name and start.blueprint.coordinates == 2
    if not (is_for_cameras and start.multi_label) or start.blueprint.takes_pictures:
        raise UsageError(f"`rehearse` needs a multi-label recogniser of 2D {COCO17.name} skeletons")
    if recipe.classes or recipe.network or recipe.sampling.kind != "windows":
        raise UsageError("`rehearse` needs sampling.kind: windows, and no `classes` or `network`")
    return recipe.model_copy(update={"classes": start.classes, "multi_label": True})


def score_lessons_only(parts: dict[str, Samples]) -> None:
    """A window of which nothing is known would count as right."""
    for part, samples in parts.items():
        known = np.flatnonzero((samples.targets != UNKNOWN).any(axis=1))
        samples.scored = np.intersect1d(samples.scored, known)
        if not len(samples.scored):
            raise UsageError(
                f"the {part} recordings say nothing of this recogniser's classes; "
                "choose another --from, or change the split"
            )


def recordings(count: int, classes: tuple[str, ...], seed: int) -> Dataset:
    """Falls and everyday motion in turn, with every class left to the checkpoint."""
    # Late, as these load MuJoCo, which no other training needs.
    from standwatch.training.motion.activities import ACTIVITIES, everyday_activity
    from standwatch.training.motion.falls import simulated_fall
    from standwatch.training.synthetic.recordings import recorded

    rng, kinds, dataset = np.random.default_rng(seed), itertools.cycle(ACTIVITIES), {}
    for index, draw in enumerate(rng.integers(2**31, size=count).tolist()):
        motion = everyday_activity(draw, next(kinds)) if index % 2 else simulated_fall(draw)
        recording = recorded(motion, rng)
        end = float(recording.times[-1])
        unknown = tuple(Label(name=name, start=0, end=end, certain=False) for name in classes)
        dataset[f"rehearsal {index}"] = with_header(recording, labels=unknown)
    return dataset
