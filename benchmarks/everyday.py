"""False alerts an hour on generated everyday activity, through `standwatch run`.

Other options, such as --profile bridge, go to `run`.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from running import raised_alerts

from standwatch.risk.skeleton_file import Recording
from standwatch.training.motion.ordinary_life import LYING_DOWN, one_person, two_people
from standwatch.training.synthetic.room import room_recording

SCENE_S = 300
PAIR_EVERY = 4  # scenes
# Listed even when there are none.
KINDS = ("fall", "fight", "person_down", "danger_sign")


def scenes(folder: Path, hours: float, first_seed: int) -> list[Path]:
    """Those that the folder lacks are generated. No training data comes from `ordinary_life`."""
    folder.mkdir(parents=True, exist_ok=True)
    seeds = range(first_seed, first_seed + max(round(hours * 3600 / SCENE_S), 1))
    paths = {seed: folder / f"everyday-{seed:05}.npz" for seed in seeds}
    for seed, path in paths.items():
        if not path.exists():
            people = two_people if seed % PAIR_EVERY == 0 else one_person
            room_recording(people(seed, SCENE_S), np.random.default_rng([seed, 7])).save(path)
    return list(paths.values())


def is_about_lying_down(event: dict, recording: Recording) -> bool:
    """Someone who lies still on the floor is meant to raise this, whatever their reason."""
    return (event["kind"], event["level"]) == ("person_down", "S2") and any(
        label.name == LYING_DOWN and label.start <= event["t"] <= label.end
        for label in recording.header.labels
    )


def report(paths: list[Path], alerts: list[dict], listed: bool) -> None:
    recordings = {path.stem: Recording.load(path) for path in paths}
    hours = sum(each.times[-1] for each in recordings.values()) / 3600
    false = [e for e in alerts if not is_about_lying_down(e, recordings[e["camera"]])]
    counts = dict.fromkeys(KINDS, 0) | Counter(event["kind"] for event in false)
    print(f"{hours:.1f} hours of generated activity, in {len(paths)} scenes\n")
    print("| Kind | False alerts | An hour |\n|---|---|---|")
    for kind, count in (counts | {"all": len(false)}).items():
        print(f"| {kind} | {count} | {count / hours:.2f} |")
    lay_down = sum(
        label.name == LYING_DOWN and label.start < each.times[-1]
        for each in recordings.values()
        for label in each.header.labels
    )
    print(
        f"\nApart from those: {len(alerts) - len(false)} `person_down` at S2, "
        f"in {lay_down} times that someone lay down on purpose"
    )
    for event in false if listed else ():
        print(f"{event['camera']} {event['t']:.1f} s {event['kind']} {event['evidence']}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--hours", type=float, default=10)
    parser.add_argument("--folder", type=Path, help="keep the skeleton files here, and reuse them")
    parser.add_argument(
        "--first-seed", type=int, default=0, help="develop on 1000 and up; 0 is for the score"
    )
    parser.add_argument("--list", action="store_true", help="print each false alert")
    parser.add_argument("--generate-only", action="store_true", help="do not run standwatch")
    given, options = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as scratch:
        paths = scenes(given.folder or Path(scratch), given.hours, given.first_seed)
        if not given.generate_only:
            alerts = raised_alerts({path.stem: path for path in paths}, options)
            report(paths, [event for own in alerts.values() for event in own], given.list)


if __name__ == "__main__":
    main()
