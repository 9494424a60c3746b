import pytest

from standwatch.app.wording import reason
from standwatch.risk.observations import Health
from standwatch.risk.rules.danger_sign import DangerSignSettings, Durations
from tests.risk.stage import Figure, Stage, at_every_rate, times, told

ON = "rules: {danger_sign: {enabled: true}}"
RAISED, CLEARED = "raised danger_sign", "cleared danger_sign"
WELL, REELING = Figure(), Figure("stagger")
LASTS_S = Durations().stagger


@at_every_rate
@pytest.mark.parametrize("sign", DangerSignSettings.READS)
def test_a_sign_that_lasts_is_raised_once_and_cleared_when_it_has_stopped(fps, sign):
    after_s = getattr(Durations(), sign)
    events = Stage(ON).play((1, WELL), (after_s + 2, Figure(sign)), (16, WELL), fps=fps)
    assert (told(events), times(events)) == ([RAISED, CLEARED], [after_s + 0.8, after_s + 17.8])
    assert (events[0].level, events[0].evidence["action"]) == ("S1", sign)


@at_every_rate
def test_two_stumbles_are_nothing_and_a_third_is_a_sign(fps):
    stumble = (LASTS_S * 0.7, REELING), (5, WELL)
    assert Stage(ON).play(*stumble * 2, fps=fps) == []
    (event,) = Stage(ON).play(*stumble * 3, fps=fps)
    assert reason(event).startswith("staggering 3 times")


def test_repeats_far_apart_or_too_brief_are_nothing():
    assert Stage(ON).play(*[(LASTS_S * 0.7, REELING), (35, WELL)] * 3) == []
    assert Stage(ON).play(*[(0.6, REELING), (3, WELL)] * 10) == []


def test_different_people_and_different_signs_do_not_add_up():
    people = [(LASTS_S * 0.7, Figure("stagger", x=200 + 300 * n, track=n)) for n in range(3)]
    assert Stage(ON).play(*people) == []
    assert Stage(ON).play(*[(2, Figure(sign)) for sign in DangerSignSettings.READS]) == []


@at_every_rate
@pytest.mark.parametrize("gap_s", [0.4, 3])
def test_gaps_and_new_ids_make_one_incident(fps, gap_s):
    bouts = [
        each for n in range(6) for each in ((LASTS_S * 0.7, Figure("stagger", track=n)), (gap_s,))
    ]
    assert told(Stage(ON).play(*bouts, fps=fps)) == [RAISED]


def test_an_open_alert_hides_nobody_else():
    other = Figure("stagger", x=200, track=2)
    events = Stage(ON).play((LASTS_S + 1, REELING), (LASTS_S + 1, REELING, other))
    assert [event.track for event in events] == [1, 2]


@at_every_rate
@pytest.mark.parametrize("fault", [Health.LOST, Health.COVERED])
@pytest.mark.parametrize(
    ("rules", "doing"), [(ON, "stagger"), ("rules: {other_actions: [point]}", "point")]
)
def test_a_blind_camera_clears_nothing(fps, fault, rules, doing):
    events = Stage(rules).play((LASTS_S + 1, Figure(doing)), (20, fault), (1,), fps=fps)
    assert [event.state for event in events if event.kind != "camera_fault"] == ["raised"]


def test_other_actions_alert_only_where_configured():
    pointing = (2, Figure("point")), (3, WELL)
    assert Stage(ON).play(*pointing) == []
    assert told(Stage("rules: {other_actions: [point]}").play(*pointing))[0] == "raised point"
    event, _ = Stage("rules: {other_actions: {point: {kind: threat, level: S2}}}").play(*pointing)
    assert (event.kind, event.level) == ("threat", "S2")
