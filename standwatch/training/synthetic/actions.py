"""`python -m standwatch.training.synthetic.actions OUT` writes the action recogniser's data."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from rich.progress import track

from standwatch.training.motion.activities import ACTIVITIES, everyday_activity
from standwatch.training.motion.captured import captured_motions
from standwatch.training.motion.episodes import EPISODES, episode
from standwatch.training.motion.falls import simulated_fall
from standwatch.training.motion.motion import RATE, Motion
from standwatch.training.synthetic.action_recordings import action_recordings

# Never trained on, so that they can be scored.
HELD_OUT_ACTORS = ("precog-10", "precog-11", "precog-12")

# Each kind of episode comes once in a round, and these so many times more. About half of a round
# is harmless activity that resembles an action.
_MORE = {
    "phone_call": 5, "use_phone": 2, "smoke": 3, "steer": 1, "work_console": 1, "nod_off": 1,
    "clutch_head": 2, "clutch_chest": 2, "vomit": 1, "punch": 3, "push": 2, "kick": 2, "run": 2,
    "reel": 2, "lurch": 1, "jump": 2, "squat": 4, "sit_and_rise": 2,
    "walk": 4, "sign": 5, "talk": 2, "fetch": 3, "drink": 1, "eat": 1, "study_chart": 1,
    "fold_arms": 1, "rest_hands": 1, "hold_something": 1, "look_around": 1,
    "potter": 7, "dress": 1,
}  # fmt: skip
_ROUND = (*EPISODES, *(kind for kind, count in _MORE.items() for _ in range(count)))
# Of every hundred generated motions. The recipe splits by these.
_PARTS = ("validation",) * 8 + ("test",) * 9 + ("train",) * 83
_LONGEST_TAKE = 10 * RATE


def main(
    out: Path,
    captures: Annotated[Path | None, typer.Option(help="A folder of motion archives.")] = None,
    episodes: int = 8000,
    activities: int = 1200,
    falls: int = 450,
    views: Annotated[int, typer.Option(help="Cameras for each generated motion.")] = 2,
    views_of_captures: int = 8,
    first_seed: int = 0,
) -> None:
    seeds = itertools.count(first_seed)
    generated = itertools.chain(
        (episode(next(seeds), kind) for kind in _cycled(_ROUND, episodes)),
        (everyday_activity(next(seeds), kind) for kind in _cycled((*ACTIVITIES,), activities)),
        (simulated_fall(next(seeds)) for _ in range(falls)),
    )
    takes = [
        part
        for take in (captured_motions(captures) if captures else ())
        if take.group not in HELD_OUT_ACTORS
        for part in take.parts(_LONGEST_TAKE)
    ]
    motions: Iterator[tuple[Motion, bool]] = itertools.chain(
        ((motion, False) for motion in generated), ((take, True) for take in takes)
    )
    out.mkdir(parents=True, exist_ok=True)
    total = episodes + activities + falls + len(takes)
    for index, (motion, is_captured) in enumerate(track(motions, "Recording", total), first_seed):
        rng = np.random.default_rng([index, 3])
        part = "train" if is_captured else _PARTS[rng.integers(len(_PARTS))]
        cameras = views_of_captures if is_captured else views
        for view, recording in enumerate(action_recordings(motion, cameras, rng, {"part": part})):
            recording.save(out / f"{index:07}-{view}.npz")


def _cycled(kinds: tuple[str, ...], count: int) -> Iterator[str]:
    return itertools.islice(itertools.cycle(kinds), count)


if __name__ == "__main__":
    typer.run(main)
