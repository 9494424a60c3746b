"""Scripted people in front of a real Monitor, with networks that say what the script says."""

from dataclasses import dataclass, field
from itertools import count
from unittest import mock

import numpy as np
import pytest
import yaml

from standwatch.app.config import Config
from standwatch.engines.manifest import Window
from standwatch.risk import settings
from standwatch.risk.observations import Health, Observations, People

SIZE, TALL = (1000, 1000), 200
_HEIGHTS = [93] * 5 + [82] * 2 + [65] * 2 + [48] * 2 + [53] * 2 + [28.5] * 2 + [4] * 2
STANDING = np.array([[(-1) ** j * 8, -h] for j, h in enumerate(_HEIGHTS)]) * TALL / 100
LYING = (STANDING + np.array([0, TALL * 0.675]))[:, ::-1]  # its trunk is at the origin

at_every_rate = pytest.mark.parametrize("fps", [5, 15, 30])


@dataclass
class Figure:
    """Its feet are at x and y, in pixels, each of which may be a function of the stretch's time."""

    doing: str = ""  # the classes that score high
    x: object = 500
    y: object = 500
    track: int = 1
    hidden: list = field(default_factory=list)  # joints

    def joints(self, t):
        place = [each(t) if callable(each) else each for each in (self.x, self.y)]
        return (LYING if "lying" in self.doing else STANDING) + place

    def score(self, name):
        doing = self.doing.split()
        return 0.95 if name in doing or (name == "upright" and "lying" not in doing) else 0.02


def frames(stretches, fps, camera="deck"):
    """Each stretch is its seconds, then its figures and perhaps a Health. None gives no frames."""
    start, numbers = 0, count()
    t = next(numbers) / fps
    for seconds, *cast in stretches:
        health = next((each for each in cast if isinstance(each, Health)), Health.OK)
        figures = [each for each in cast if isinstance(each, Figure)]
        while t < start + seconds - 1e-6:
            joints = [figure.joints(t - start) for figure in figures]
            if None not in cast and (health is not Health.LOST or t % 1 == 0):
                people = People.joined(list(map(_person, figures, joints)))
                yield Observations(camera, t, 1.8e9 + t, SIZE, people, health=health), figures
            t = next(numbers) / fps
        start += seconds


def _person(figure, joints):
    box = np.concatenate([joints.min(axis=0) - 20, joints.max(axis=0) + 8])
    keypoints = np.column_stack([joints, np.ones(len(joints))]).astype(np.float32)
    keypoints[figure.hidden] = 0
    return People(np.array([figure.track]), box[None], np.ones(1), keypoints[None])


class Stage:
    def __init__(self, text):
        self.config = Config.model_validate(yaml.safe_load(text))
        self.assessments = []
        self._figures = []
        rules, stage = self.config.rules, self

        class Scripted:
            window, people = Window(seconds=3, frames=24), 1
            classes = (*settings.BODY_CLASSES, *rules.actions)

            def __init__(self, *_):
                pass

            def __call__(self, windows):
                figures = map(stage._figure_in, windows)
                return [{name: each.score(name) for name in self.classes} for each in figures]

        with mock.patch.object(settings, "Recogniser", Scripted):
            self.monitor = settings.load_monitor(rules, [], None, self.config.site)

    def show(self, seen, figures):
        self._figures = list(zip(figures, seen.people.keypoints, strict=True))
        self.assessments += self.monitor.update([seen])
        return self.assessments[-1].events

    def play(self, *stretches, fps=5, camera="deck"):
        events = [e for frame in frames(stretches, fps, camera) for e in self.show(*frame)]
        return events + self.monitor.end(camera)

    def _figure_in(self, window):
        found = (f for f, joints in self._figures if np.allclose(joints, window[-1], atol=0.1))
        return next(found, Figure())


def told(events):
    return [f"{event.state} {event.kind}" for event in events]


def times(events):
    return pytest.approx([event.t for event in events], abs=0.45)
