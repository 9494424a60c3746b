"""Scripted commotion and blows, through the monitor."""

from dataclasses import replace

import numpy as np
import pytest

from standwatch.app.wording import reason
from standwatch.risk.observations import Commotions, Health
from tests.risk.stage import Figure, Stage, at_every_rate, frames, times, told

FIGHT = ["raised fight", "cleared fight"]
HERE, THERE = [450, 290, 600, 510], [50, 290, 200, 510]
PAIR = Figure(), Figure(x=530, track=2)


def stage():
    return Stage("rules: {fight: {enabled: true}}")


def stirred(*stretches, fps=5):
    """Each stretch is its seconds, its rows of (box, turmoil, bodies), and then its cast."""
    own, events = stage(), []
    ends = np.cumsum([seconds for seconds, *_ in stretches])
    for seen, figures in frames([(seconds, *cast) for seconds, _, *cast in stretches], fps):
        rows = stretches[np.searchsorted(ends, seen.t + 1e-6)][1]
        if rows and round(seen.t * fps) % (fps // 5) == 0:
            seen = replace(seen, commotions=Commotions(*map(np.array, zip(*rows, strict=True))))
        events += own.show(seen, figures)
    return events


@at_every_rate
def test_a_struggle_is_one_alert_through_new_ids_gaps_and_lulls(fps):
    fighting = [(HERE, 0.1, 2)]
    events = stirred(
        (2, [], *PAIR),
        (3, fighting, *PAIR),
        (0.6, [], None),
        (4, [], Figure(track=8)),
        (3.4, fighting),
        (14, [], *PAIR),
        fps=fps,
    )
    assert told(events) == FIGHT
    assert times(events) == [3, 23.2]
    assert (events[0].level, events[0].track in (1, 2)) == ("S3", True)
    assert reason(events[0]) == "people are struggling"


@pytest.mark.parametrize(
    ("turmoil", "bodies", "raised"), [(0.03, 2, 0), (0.1, 1, 0), (0.3, 1, 1), (0.07, 2, 1)]
)
def test_bodies_that_cannot_be_told_apart_must_move_more(turmoil, bodies, raised):
    assert len(stirred((5, [(HERE, turmoil, bodies)]))) == raised


def test_one_jolt_is_no_fight():
    assert stirred((1, []), (0.2, [(HERE, 1.0, 2)]), (3, [])) == []


def test_an_open_fight_hides_no_other():
    events = stirred((4, [(HERE, 0.2, 2), (THERE, 0.2, 2)]))
    assert told(events) == ["raised fight"] * 2
    assert events[0].id != events[1].id


def test_a_blind_camera_clears_nothing():
    events = stirred((3, [(HERE, 0.2, 2)]), (30, [], Health.COVERED), (5, []))
    assert [event.state for event in events if event.kind == "fight"] == ["raised"]


@at_every_rate
@pytest.mark.parametrize("blow", ["punch", "kick", "push"])
def test_a_blow_that_reaches_someone_is_a_fight(blow, fps):
    blows = Figure(blow), PAIR[1]
    events = stage().play((2, *PAIR), (1, *blows), (3, *PAIR), (1, *blows), (12, *PAIR), fps=fps)
    assert told(events) == FIGHT
    assert events[0].evidence["strike"] == blow


def test_a_blow_that_lasts_one_tick_is_a_joint_that_jumped():
    assert stage().play(*[(2, *PAIR), (0.2, Figure("punch"), PAIR[1])] * 3) == []


def test_shadow_boxing_is_no_fight():
    assert stage().play((5, Figure("punch"), Figure(x=700, track=2))) == []
