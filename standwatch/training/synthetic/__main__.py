"""`python -m standwatch.training.synthetic OUT` writes the body recogniser's training data."""

import itertools
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from rich.progress import track

from standwatch.training.motion.activities import ACTIVITIES, everyday_activity
from standwatch.training.motion.captured import captured_motions
from standwatch.training.motion.falls import simulated_fall
from standwatch.training.motion.motion import RATE
from standwatch.training.synthetic.recordings import recorded

# These look most like a fall, so they come more often.
_HARDEST = ["turn_and_sit"] * 7 + ["lie_on_floor", "sit_and_lie_back", "sit_on_floor"] * 3
_HARDEST += ["lie_on_bed", "drop_into_seat", "walk", "pick_up"] * 2
_LONGEST_TAKE = 10 * RATE


def main(
    out: Path,
    captures: Annotated[Path | None, typer.Option(help="A folder of motion archives.")] = None,
    falls: int = 3500,
    activities: int = 6000,
    views: Annotated[int, typer.Option(help="Cameras for each generated motion.")] = 3,
    views_of_captures: int = 10,
    first_seed: int = 0,
) -> None:
    kinds = itertools.cycle((*ACTIVITIES, *_HARDEST))
    seeds = itertools.count(first_seed)
    captured = captured_motions(captures) if captures else ()
    takes = [part for take in captured for part in take.parts(_LONGEST_TAKE)]
    motions = itertools.chain(
        ((simulated_fall(next(seeds)), views) for _ in range(falls)),
        ((everyday_activity(next(seeds), next(kinds)), views) for _ in range(activities)),
        ((take, views_of_captures) for take in takes),
    )
    out.mkdir(parents=True, exist_ok=True)
    total = falls + activities + len(takes)
    for index, (motion, cameras) in enumerate(track(motions, "Recording", total)):
        for view in range(cameras):
            rng = np.random.default_rng([first_seed, index, view])
            recorded(motion, rng).save(out / f"{first_seed + index:07}-{view}.npz")


if __name__ == "__main__":
    typer.run(main)
