"""The action recogniser's scores on real movement that it was not trained on."""

import argparse
import csv
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from standwatch import configs
from standwatch.engines.openvino_engine import OpenVinoEngine
from standwatch.risk.recogniser import Recogniser
from standwatch.risk.skeleton_file import Recording
from standwatch.risk.windows import moments, resample
from standwatch.training.importers import nw_ucla
from standwatch.training.motion import rigs
from standwatch.training.motion.captured import captured_motions, unpack
from standwatch.training.motion.formats.acclaim import read_amc
from standwatch.training.motion.formats.take import Take
from standwatch.training.motion.motion import RATE, Motion
from standwatch.training.synthetic.action_recordings import action_recordings
from standwatch.training.synthetic.actions import HELD_OUT_ACTORS

TICK_S, VIEWS = 0.2, 3
# These were looked at while the generator was made. Everyone else is held out.
DEVELOPMENT_ACTORS = ("bd", "bk", "dg", "s01", "s02", "s03")
ALARMING = ("fall", "stagger", "punch", "kick", "push", "vomit", "clutch_head", "clutch_chest")
ALARMING += ("run", "phone_ear", "smoking", "slumped")
EXPECTED = {
    "squat": "squat", "hop": "jump", "kick": "kick", "lie": "lie", "jog": "run",
    "walk_around": "walk", "sit_down": "sit_down", "stand_up": "stand_up", "throw": "throw",
    "drop_trash": "drop", "pick_up_with_one_hand": "bend", "pick_up_with_two_hands": "bend",
    "carry": "walk", "put_on_clothing": "stand", "take_off_clothing": "stand",
}  # fmt: skip
FOOTAGE = {
    "sign language": "sign-*",
    "the phone call": "subject3-adl-20",
    "other gmdcsa24, no falls": "subject?-adl-[01]*",
    "le2i home, no falls": "home-1[12]?",
    "le2i office2": "office2-*",
}
KINECT = (
    "HipCenter Spine ShoulderCenter Head ShoulderLeft ElbowLeft WristLeft HandLeft ShoulderRight "
    "ElbowRight WristRight HandRight HipLeft KneeLeft AnkleLeft FootLeft HipRight KneeRight "
    "AnkleRight FootRight"
)
Scores = dict[str, np.ndarray]


def scores_of(recognise: Recogniser, recording: Recording) -> tuple[np.ndarray, Scores]:
    """Of whoever is in view for longest, five times a second as on a camera."""
    times, skeletons = recording.track(np.bincount(recording.tracks).argmax())
    ticks = np.arange(times[0] + TICK_S, times[-1] + 0.01, TICK_S)
    rows = recognise([resample(times, skeletons, moments(recognise.window, t)) for t in ticks])
    return ticks, {name: np.array([row[name] for row in rows]) for name in recognise.classes}


def longest_s(scores: np.ndarray) -> float:
    edges = np.flatnonzero(np.diff(scores >= 0.5, prepend=False, append=False))
    return float(np.max(edges[1::2] - edges[::2], initial=0) * TICK_S)


def hdm05(folder: Path) -> Iterator[Motion]:
    for path in sorted(folder.glob("*.amc")):
        _, actor, title, *_ = path.stem.split("_")
        joints = rigs.coco_joints(read_amc(path, folder / f"HDM_{actor}.asf"), rigs.CMU)
        if not title.startswith("jog"):  # cut so tightly that they end before they can be told
            joints = np.pad(joints, ((RATE // 2, RATE // 2), (0, 0), (0, 0)), "edge")
        yield Motion(re.split("[A-Z0-9]", title)[0], actor, joints)


def ucla(folder: Path) -> Iterator[Motion]:
    """The first camera's clips, as the other two show the same performances."""
    for path in sorted(folder.glob("*_v01.json")):
        clip = nw_ucla.read(path)
        positions = clip.joints[..., :3].astype(float)
        # Where the sensor lost the person, it put joints on top of each other.
        positions = positions[[len(np.unique(frame, axis=0)) == len(frame) for frame in positions]]
        if len(positions) >= nw_ucla.RATE / 2:
            take = Take(tuple(KINECT.split()), positions, nw_ucla.RATE)
            joints = rigs.coco_joints(take, rigs.KINECT)
            joints = np.pad(joints, ((RATE // 2, RATE // 2), (0, 0), (0, 0)), "edge")
            yield Motion(clip.header.labels[0].name, clip.header.group, joints)


def filmed(motion: Motion, seed: int) -> list[Recording]:
    views = action_recordings(motion, VIEWS, np.random.default_rng(seed), {})
    return [view for view in views if view.header.tags["view"] == "room"]


def score_clips(recognise: Recogniser, data: Path, development: bool) -> None:
    print("| Set | Clips of | Views | Class | Said at all | Alarming classes said for 1 s |")
    print("|---|---|---|---|---|---|")
    for archive, read in (("hdm05", hdm05), ("nw-ucla", ucla)):
        by_title = defaultdict(list)
        with tempfile.TemporaryDirectory() as scratch:
            unpack(data / "skeleton" / f"{archive}.tar.xz", Path(scratch))
            for seed, motion in enumerate(read(Path(scratch))):
                if (motion.group in DEVELOPMENT_ACTORS) == development:
                    views = filmed(motion, seed)
                    by_title[motion.name] += [scores_of(recognise, view)[1] for view in views]
        for title, views in by_title.items():
            name = EXPECTED[title]
            said = np.mean([longest_s(view[name]) > 0 for view in views])
            counts = {
                other: sum(longest_s(view[other]) >= 1 for view in views)
                for other in ALARMING
                if other != name
            }
            wrong = ", ".join(f"`{other}` {count}" for other, count in counts.items() if count)
            print(f"| {archive} | {title} | {len(views)} | `{name}` | {said:.0%} | {wrong} |")


def score_strikes(recognise: Recogniser, data: Path) -> None:
    caught, wrongly = defaultdict(list), defaultdict(list)
    for seed, motion in enumerate(captured_motions(data / "skeleton", ["precog"])):
        for view in filmed(motion, seed) if motion.group in HELD_OUT_ACTORS else ():
            ticks, scores = scores_of(recognise, view)
            for name in ("punch", "kick"):
                said, near = scores[name] >= 0.5, np.zeros(len(ticks), bool)
                for label in (label for label in view.header.labels if label.name == name):
                    within = (ticks >= label.start) & (ticks <= label.end)
                    near |= within
                    caught[name] += [said[within].any()] * (label.certain and bool(within.any()))
                wrongly[name] += said[~near].tolist()
    print("\n| PRECOG | Views of strikes | Caught | Other windows that say it |\n|---|---|---|---|")
    for name, hits in caught.items():
        print(f"| `{name}` | {len(hits)} | {np.mean(hits):.0%} | {np.mean(wrongly[name]):.1%} |")


def score_footage(recognise: Recogniser, data: Path, skeletons: Path) -> None:
    print("\n| Footage | Clips | Seconds | Share of windows, and longest run |\n|---|---|---|---|")
    for title, pattern in FOOTAGE.items():
        recordings = map(Recording.load, sorted(skeletons.rglob(f"{pattern}.npz")))
        clips = [scores_of(recognise, each)[1] for each in recordings if len(each.tracks)]
        said = []
        for name in ALARMING:
            share = np.mean(np.concatenate([clip[name] for clip in clips]) >= 0.5)
            longest = max(longest_s(clip[name]) for clip in clips)
            said += [f"`{name}` {share:.1%}, {longest:.1f} s"] * bool(share)
        seconds = sum(len(clip["fall"]) for clip in clips) * TICK_S
        print(f"| {title} | {len(clips)} | {seconds:.0f} | {'; '.join(said)} |")
    hits = defaultdict(list)
    with (data / "video" / "labels.csv").open(encoding="utf-8") as file:
        notes = {Path(r["file"]).stem: r["note"] for r in csv.DictReader(file) if "[" in r["note"]}
    for stem, note in notes.items():
        ticks, scores = scores_of(recognise, Recording.load(next(skeletons.rglob(f"{stem}.npz"))))
        for word, name in (("Standing", "stand"), ("Walking", "walk"), ("Sitting", "sit")):
            for start, end in re.findall(rf"{word} ?\[([\d.]+) to ([\d.]+)", note):
                within = (ticks >= float(start)) & (ticks <= float(end))
                hits[name] += (scores[name][within] >= 0.5).tolist()
    print("\n| gmdcsa24's timed notes | Windows | Said |\n|---|---|---|")
    for name, said in hits.items():
        print(f"| `{name}` | {len(said)} | {np.mean(said):.0%} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("data", type=Path, help="the folder that STANDWATCH_DATA names")
    parser.add_argument("--model", type=Path, default=configs.SHIPPED / "models" / "actions.onnx")
    parser.add_argument("--skeletons", type=Path, help="what `extract` made of the videos in it")
    parser.add_argument("--development", action="store_true", help="score no held-out actor")
    given = parser.parse_args()
    recognise = Recogniser(given.model, OpenVinoEngine)
    score_clips(recognise, given.data, given.development)
    if not given.development:
        score_strikes(recognise, given.data)
    if given.skeletons:
        score_footage(recognise, given.data, given.skeletons)


if __name__ == "__main__":
    main()
