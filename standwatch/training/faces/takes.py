"""A few seconds of one face, made of points or measured on a render, and its labels."""

import itertools
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from standwatch.risk.faces import CLASSES, EYES, FACES_PER_S, levelled
from standwatch.risk.layouts import FACE70
from standwatch.risk.skeleton_file import Header, Label, Recording
from standwatch.training.faces.procedural import ProceduralFace
from standwatch.training.scenes.acting import EYES_SHUT, YAWN, FaceScript

SECONDS = 8
ACTS = ("shut", "yawn", "both", "talk", "smile", "look_down")


@dataclass(frozen=True)
class Take:
    act: str
    script: FaceScript
    times: np.ndarray
    degrees: np.ndarray  # (frames, 3): the head's turn, nod and tilt, from the camera

    @classmethod
    def random(cls, rng: np.random.Generator, act: str, droop: float = 0.0) -> "Take":
        script, start = FaceScript(rng, SECONDS, droop), rng.uniform(0.5, 2.5)
        end = start + rng.uniform(3.5, 6)
        if act == "shut":  # perhaps from before the first frame
            script.shut_eyes(start - 4 * (rng.random() < 0.3), end)
        elif act in ("yawn", "both"):
            script.yawn(start, end)
            if act == "both":
                script.shut_eyes(start + rng.uniform(-1, 0.7), end + rng.uniform(-0.7, 2))
        else:
            getattr(script, act)(start - 2, end + 1)
            if rng.random() < 0.3 and act != "talk":
                script.talk(start, end)
        steps = np.arange(SECONDS * FACES_PER_S)
        times = (steps + rng.uniform(0, 0.3, len(steps))) / FACES_PER_S
        sway = gaussian_filter1d(rng.normal(size=(len(times), 3)), 3, axis=0) * (24, 12, 10)
        return cls(act, script, times, rng.normal((0, 7, 0), (14, 10, 5)) + sway)

    def recording(self, points: np.ndarray, group: str, tags: dict[str, str]) -> Recording:
        """`points` is (frames, 70, 3), and all zeros where no face was found."""
        shut, yawning = self.holds(EYES_SHUT), self.holds(YAWN)
        shut[points[:, EYES[0], 2] == 0] = 0  # it may not guess at eyes that it cannot see
        classes = np.where(points.any(axis=(1, 2)), shut + 2 * yawning, np.nan)
        labels = []
        for index, run in itertools.groupby(zip(classes, self.times, strict=True), lambda x: x[0]):
            if not np.isnan(index):
                times = [t for _, t in run]
                labels.append(Label(name=CLASSES[int(index)], start=times[0], end=times[-1]))
        tags = {"act": self.act, **tags}
        header = Header(layout=FACE70.name, group=group, labels=tuple(labels), tags=tags)
        return Recording.of_one_person(header, self.times, levelled(points))

    def holds(self, name: str) -> np.ndarray:
        """1 or 0 for each frame; NaN while it might yet be a blink or a word, or is ending."""
        holds = np.zeros(len(self.times))
        for label in (each for each in self.script.labels if each.name == name):
            ramp = 0.25 * (label.end - label.start) if name == YAWN else 0.3
            since, until = self.times - label.start, label.end - self.times
            holds[(since > 0.3 * ramp) & (until > 0.3 * ramp)] = np.nan
            holds[(since > ramp + 0.4) & (until > 0.8 * ramp)] = 1
        return holds


def procedural_take(seed: int) -> Recording:
    rng = np.random.default_rng([0, seed])
    take = Take.random(rng, ACTS[seed % len(ACTS)])
    points = ProceduralFace(rng).points(take.script.over(take.times), take.degrees)
    # As a head turns, its eyes and then all of it come and go.
    drift = gaussian_filter1d(rng.normal(size=len(points)), 2) * 2.7 + rng.normal(-1.8, 1.2)
    points[np.ix_(drift > 0.5, EYES, [2])] = 0
    points[(drift > 2.5) | (rng.random(len(points)) < 0.02)] = 0
    return take.recording(points, f"procedural-{seed}", {"source": "procedural"})
