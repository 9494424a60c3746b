import numpy as np

from standwatch.risk.events import Instant
from standwatch.risk.recogniser import Reading
from standwatch.risk.rules.action import Action, ActionSettings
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
