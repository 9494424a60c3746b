"""What people do to a running monitor: acknowledge an alert, or draw zones."""

from standwatch.risk.observations import Health
from standwatch.risk.zones import Zone
from tests.risk.stage import Figure, Stage, frames, told

LEFT = [(0, 0), (0.3, 0), (0.3, 1), (0, 1)]
LYING = Figure("lying")


def played(text, stretches, at, act):
    """`act` is given the monitor and the events so far, `at` seconds in."""
    stage, events = Stage(text), []
    for seen, figures in frames(stretches, 5):
        if seen.t == at:
            act(stage.monitor, events)
        events += stage.show(seen, figures)
    return events, stage


def acknowledge(monitor, events):
    monitor.acknowledge(events[0].id)


def test_an_alert_about_someone_who_vanished_ends_only_once_it_is_acknowledged():
    events, stage = played("{}", [(35, LYING), (100,), (35, LYING)], 120, acknowledge)
    assert told(events) == ["raised person_down", "cleared person_down", "raised person_down"]
    assert 124 < events[1].t < 126
    assert stage.assessments[-1].open == (events[2],)


def test_acknowledging_clears_nothing_while_the_person_lies_there_or_the_camera_is_blind():
    events, _ = played("{}", [(60, LYING), (60, Health.COVERED)], 40, acknowledge)
    assert told(events) == ["raised person_down", "raised camera_fault"]


def drawing(kind, points):
    return lambda monitor, _: monitor.rezone("deck", {"z": Zone(kind=kind, points=points)})


def test_a_post_that_is_drawn_must_be_manned_from_then_on():
    rules = "rules: {unattended: {enabled: true, after_s: 10}}"
    (event,), _ = played(rules, [(60, Figure())], 30, drawing("manned", LEFT))
    assert (event.kind, round(event.t), event.evidence["zone_drawn"]) == ("unattended", 40, True)


def test_an_edge_that_is_drawn_is_guarded_and_open_alerts_are_kept():
    cast = Figure("lying", x=900, track=2), Figure("quick_squat", x=320)
    events, stage = played(
        "rules: {edge: {enabled: true}}", [(50, *cast)], 40, drawing("edge", LEFT)
    )
    assert told(events) == ["raised person_down", "raised edge_risk"]
    assert events[1].t >= 40
    assert stage.assessments[-1].open == tuple(events)
