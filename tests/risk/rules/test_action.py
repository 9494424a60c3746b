from types import SimpleNamespace

import numpy as np

from standwatch.engines.manifest import Window
from standwatch.risk.events import Instant
from standwatch.risk.monitor import Monitor
from standwatch.risk.observations import Health, Observations, People
from standwatch.risk.recogniser import Reading
from standwatch.risk.rules.action import Action, ActionSettings
from standwatch.risk.rules.camera_fault import CameraFaultSettings
from standwatch.risk.rules.rule import Tick


def play(scores):
    rule, box = Action("own", "wave", ActionSettings(kind="help", level="S2")), np.zeros(4)
    return [
        (event.state, event.kind, round(event.t, 1))
        for tick, score in enumerate(scores)
        for event in rule.update(
            Tick(
                Instant("hall", tick / 5, 0),
                [Reading(1, box, box, 0, {}, {"own": {"wave": score}})],
            )
        )
    ]


def test_a_held_action_is_raised_and_cleared_with_hysteresis():
    scores = [0.9] * 5 + [0.4] * 20 + [0.1] * 12
    assert play(scores) == [("raised", "help", 0.6), ("cleared", "help", 6.8)]


def test_a_flicker_raises_nothing():
    assert play([0.9, 0.9, 0.1] * 10) == []


def test_a_clip_alert_outlasts_blindness_and_the_wait_for_a_new_clip():
    class Network:
        window, crop, score = Window(seconds=4, frames=8), SimpleNamespace(region="scene"), 0.9

        def __call__(self, pictures, boxes):
            return {"brawl": self.score}

    network, events = Network(), []
    monitor = Monitor(
        {},
        [],
        CameraFaultSettings(after_s=99),
        [(network, {"brawl": ActionSettings(kind="brawl")})],
    )
    for t in np.arange(0, 40, 0.2).tolist():
        network.score = 0.9 if t < 30 else 0
        health = Health.COVERED if 6 < t < 20 else Health.OK
        seen = Observations("hall", t, t, (640, 360), People.none(), health=health)
        events += monitor.update([seen], [lambda *_: None])[0].events
    assert [(event.state, event.t > 30) for event in events] == [
        ("raised", False),
        ("cleared", True),
    ]
