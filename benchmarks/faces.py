"""The figures of docs/cards/face.md that training does not give. Usage: faces.py [SKELETONS]

With no argument, how well eyes are read at each size, on rendered people who were not trained on.
Given skeleton files of people who are awake, extracted with fatigue on, what is read on them.
"""

import sys
from collections import Counter
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from standwatch.engines.openvino_engine import OpenVinoEngine
from standwatch.pipelines.faces.stage import FaceReader
from standwatch.risk.rules.fatigue import FatigueSettings
from standwatch.risk.rules.fatigue_face import FaceRecogniser, FaceWatch, Signs
from standwatch.risk.settings import RuleSettings, load_monitor
from standwatch.risk.skeleton_file import Recording

SETTINGS = FatigueSettings()
RECOGNISER = FaceRecogniser(SETTINGS.model, OpenVinoEngine)
EYE_PIXELS, PEOPLE, LOOPED_S = (12, 16, 20, 24, 32), 12, 90


def signs_of(times: np.ndarray, faces: np.ndarray) -> list[Signs]:
    watch, signs = FaceWatch(RECOGNISER, SETTINGS.lid_closure), []
    for t, points in zip(times.tolist(), faces, strict=True):
        if points.any():
            watch.see(t, points)
        signs.append(watch.signs(t))
    return signs


def by_size() -> None:
    from standwatch.training.faces.__main__ import FIRST_TESTED
    from standwatch.training.faces.measured import measured, seated
    from standwatch.training.faces.portraits import Shot
    from standwatch.training.faces.takes import Take

    reader, counts = FaceReader(least_eye_pixels=0), Counter[tuple[int, float, bool | None]]()
    for person in range(FIRST_TESTED, FIRST_TESTED + PEOPLE):
        sitter, droop, rng = seated(person)
        take, shot = Take.random(rng, "shut", droop), Shot.random(rng)
        for size in EYE_PIXELS:
            faces = measured(sitter, take, replace(shot, eye_pixels=size), reader, rng)
            signs = signs_of(take.times, faces)
            for truth, sign in zip(take.holds("eyes_shut").tolist(), signs, strict=True):
                counts[size, truth, sign.shut] += 1
    print("| Pixels between the pupils | Shut, read as shut | Open or blinking, read as shut |")
    for size in EYE_PIXELS:
        cells = [(counts[size, truth, True], counts[size, truth, False]) for truth in (1, 0)]
        print(f"| {size} |", *(f"{a / max(a + b, 1):.0%} of {a + b} |" for a, b in cells))


def on_awake_people(folder: Path) -> None:
    signs, looks = [], 0
    for path in sorted(folder.rglob("*.npz")):
        recording = Recording.load(path)
        looks += len(np.unique(np.floor(recording.times * 5 + 0.05)))
        if "faces" in recording.extras:
            frames, faces = recording.extras["faces"]
            ids, points = faces.columns
            for own in (ids == track for track in np.unique(ids)):
                signs += signs_of(recording.times[frames[own]], points[own])
    read = [sign.shut for sign in signs if sign.shut is not None]
    print(f"{looks} looks, {len(signs)} faces, {len(read)} with eyes read")
    print(f"{sum(read)} shut, {sum(sign.yawning for sign in signs)} yawning")
    alerts = {path.stem: looped(Recording.load(path)) for path in sorted(folder.rglob("*.npz"))}
    print(
        f"Each looped to {LOOPED_S} s raises:", {k: v for k, v in alerts.items() if v} or "nothing"
    )


def looped(recording: Recording) -> list[str]:
    rules = RuleSettings(fatigue=FatigueSettings(enabled=True))
    period = recording.times[-1] + np.median(np.diff(recording.times))
    frames = [
        replace(frame, t=frame.t + start)
        for start in np.arange(0, LOOPED_S, period).tolist()
        for frame in recording.replay("looped")
    ]
    with closing(load_monitor(rules, [], OpenVinoEngine)) as monitor:
        return [event.kind for each in monitor.update(frames) for event in each.events]


if __name__ == "__main__":
    on_awake_people(Path(sys.argv[1])) if sys.argv[1:] else by_size()
