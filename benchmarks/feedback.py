"""What fine-tuning on a handful of verdicts does to `fall`, on motion that it never saw.

A simulated site gives the alerts to mark. The scores are from other simulated people, and from
real footage if --skeletons names what `standwatch extract` made of the data folder's videos.
"""

import argparse
import itertools
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

import numpy as np
from running import STANDWATCH, rows_of

from standwatch.app.store.store import Store
from standwatch.engines.openvino_engine import OpenVinoEngine
from standwatch.risk.events import Event
from standwatch.risk.settings import BODY_MODEL, RuleSettings, load_monitor
from standwatch.risk.skeleton_file import Recording
from standwatch.training.motion.activities import everyday_activity
from standwatch.training.motion.falls import simulated_fall
from standwatch.training.synthetic.recordings import recorded

LOOKALIKES = ("lie_on_floor", "drop_into_seat", "sit_on_floor", "sit_and_lie_back", "lie_on_bed")
FALL_TIMES = Path(__file__).with_name("fall_times.csv")


def simulated(falls: bool, first_seed: int) -> Iterator[Recording]:
    for seed, kind in zip(itertools.count(first_seed), itertools.cycle(LOOKALIKES)):
        motion = simulated_fall(seed) if falls else everyday_activity(seed, kind)
        yield recorded(motion, np.random.default_rng(seed))


def alerted(model: Path, recordings: Iterable[Recording]) -> Iterator[tuple[Event, Recording]]:
    """Those that raise `fall`."""
    with closing(load_monitor(RuleSettings(body_model=model), [], OpenVinoEngine)) as monitor:
        for number, recording in enumerate(recordings):
            camera = f"camera-{number}"
            assessments = monitor.update([*recording.replay(camera)])
            events = [event for each in assessments for event in each.events] + monitor.end(camera)
            if falls := [event for event in events if event.kind == "fall"]:
                yield falls[0], recording


def tuned(marked: dict[str, list[tuple[Event, Recording]]], folder: Path, more: list[str]) -> Path:
    with closing(Store(folder)) as store:
        for verdict, alerts in marked.items():
            for alert, recording in alerts:
                store.add(alert)
                store.judge(alert.id, verdict)
                (path := store.media.path(alert.id, "skeletons")).parent.mkdir(exist_ok=True)
                recording.save(path)
    for command in (
        ["events", "--store", folder, "--dataset", folder / "data"],
        ["train", "feedback", "--from", "body", "--data", folder / "data", "--out", folder, *more],
        ["export", folder / "model.safetensors"],
    ):
        subprocess.run([*STANDWATCH, *command], check=True, stdout=subprocess.DEVNULL)
    return folder / "model.onnx"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to `train`.")
    parser.add_argument("--skeletons", type=Path)
    parser.add_argument("--first-seed", type=int, default=10**7, help="develop on 2 * 10**7")
    given, more = parser.parse_known_args()
    seeds = itertools.count(given.first_seed, 10**5)
    false, true = (
        list(itertools.islice(alerted(BODY_MODEL, simulated(falls, next(seeds))), 5))
        for falls in (False, True)
    )
    columns = {
        "Marked false": [recording for _, recording in false],
        "Marked true": [recording for _, recording in true],
        "Other falls": list(itertools.islice(simulated(True, next(seeds)), 60)),
        "Other lookalikes": list(itertools.islice(simulated(False, next(seeds)), 60)),
    }
    falls = {Path(row["file"]).stem for row in rows_of(FALL_TIMES)}
    for path in sorted(given.skeletons.rglob("*.npz")) if given.skeletons else ():
        title = "Real falls" if path.stem in falls else "Real others"
        columns.setdefault(title, []).append(Recording.load(path))
    print(f"| Raise `fall` | {' | '.join(columns)} |\n|---{'|---' * len(columns)}|")
    lessons = {"5 false, 5 true": {"false": false, "true": true}, "5 false": {"false": false}}
    for title, marked in ({"Shipped": {}} | lessons).items():
        with tempfile.TemporaryDirectory() as folder:
            model = tuned(marked, Path(folder), more) if marked else BODY_MODEL
            cells = (f"{len([*alerted(model, c)])} of {len(c)}" for c in columns.values())
            print(f"| {title} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
