import pytest

from standwatch.app.wording import reason
from standwatch.risk.layouts import ANKLES, KNEES
from standwatch.risk.observations import Health
from tests.risk.stage import TALL, Figure, Stage, at_every_rate, times, told

ON = "rules: {edge: {enabled: true}}\n"
LINE = "slab: {kind: edge, points: [[0.8, 0], [0.8, 1]]}"
MARKED = ON + f"site: {{zones: {{{LINE}}}}}"
FLOOR = "{points: [[0, 0], [1, 0], [1, 1], [0, 1]], metres: [[0, 0], [20, 0], [20, 20], [0, 20]]}"
CALIBRATED = ON + f"site: {{zones: {{{LINE}}}, floor: {FLOOR}}}"
RAISED, CLEARED = "raised edge_risk", "cleared edge_risk"
SIX = {
    "running": "run",
    "jumping": "jump",
    "quick_squat": "quick_squat",
    "quick_rise": "quick_rise",
    "phone_walking": "walk phone_hand",
    "squatting": "squat",
}


def near(doing="", **more):
    return Figure(doing, **{"x": 720} | more)


@at_every_rate
@pytest.mark.parametrize("action", SIX)
def test_each_unsafe_action_alerts_near_the_edge_only(fps, action):
    far, seconds = Figure(SIX[action], x=300, track=2), 31 if action == "squatting" else 3
    events = Stage(MARKED).play((seconds, near(SIX[action]), far), (9, near()), fps=fps)
    assert told(events) == [RAISED, CLEARED]
    assert (events[0].track, events[0].level, events[0].evidence["action"]) == (1, "S2", action)
    assert events[0].evidence["distance_heights"] == pytest.approx(0.4, abs=0.05)


@pytest.mark.parametrize("doing", ["stand", "walk", "phone_ear stand", "squat"])
def test_safe_actions_and_short_squats_do_not(doing):
    assert Stage(MARKED).play((29, near(doing)), (5, near()), (5, near(doing))) == []


@at_every_rate
def test_a_squat_is_timed_through_gaps_and_new_ids(fps):
    parts = [each for n in range(4) for each in ((7, near("squat", track=n)), (2,))]
    assert times(Stage(MARKED).play(*parts, fps=fps)) == [30]


def test_with_no_edge_all_six_are_labelled_and_two_alert():
    alerted = []
    for action, doing in SIX.items():
        stage = Stage(ON)
        alerted += [event.evidence["action"] for event in stage.play((31, Figure(doing)))]
        assert stage.assessments[-1].readings[1].unsafe == [action]
    assert alerted == ["running", "jumping"]


def test_a_calibrated_floor_gives_metres_and_decides_what_is_near():
    (event,) = Stage(CALIBRATED).play((2, near("run", hidden=ANKLES + KNEES)))
    assert event.evidence["distance_m"] == pytest.approx(1.6, abs=0.05)
    assert reason(event) == "running 1.6 m from 'slab': moderate risk"
    assert Stage(CALIBRATED).play((2, near("run", x=650))) == []
    assert told(Stage(MARKED).play((2, near("run", x=650)))) == [RAISED]


@at_every_rate
def test_heading_for_the_edge_alerts_from_further_away(fps):
    (event,) = Stage(MARKED).play((1.4, Figure("run", x=lambda t: 200 + 300 * t)), fps=fps)
    assert event.evidence["distance_heights"] > 1.5
    assert event.evidence["approach_heights_per_s"] == pytest.approx(300 / TALL, abs=0.3)
    assert Stage(MARKED).play((1.4, Figure("run", x=lambda t: 580 - 300 * t)), fps=fps) == []


def test_the_grade_rises_with_the_action_and_with_nearness():
    cases = ("quick_squat", 790), ("run", 790), ("run", 720), ("run", 620)
    squat, *runs = (Stage(MARKED).play((2, near(doing, x=x)))[0].evidence for doing, x in cases)
    assert [each["grade"] for each in runs] == ["critical", "high", "moderate"]
    assert squat["risk"] < runs[0]["risk"]


@at_every_rate
def test_repeats_are_limited_whatever_the_id(fps):
    dashes = [each for n in range(3) for each in ((2, near("run", track=n)), (10,))]
    assert told(Stage(MARKED).play(*dashes, fps=fps)) == [RAISED, CLEARED]
    assert told(Stage(MARKED).play(*dashes, (2, near("run")), fps=fps)) == [RAISED, CLEARED, RAISED]


def test_neither_the_limit_nor_an_open_alert_hides_something_worse():
    events = Stage(MARKED).play((1, near("quick_squat")), (2, near("run")))
    assert told(events) == [RAISED, CLEARED, RAISED]
    events = Stage(MARKED).play((1, near("run")), (10, near()), (1, near("run", x=790)))
    assert told(events) == [RAISED, CLEARED, RAISED]


@at_every_rate
def test_a_blind_camera_clears_nothing(fps):
    assert CLEARED not in told(Stage(MARKED).play((2, near("run")), (20, Health.LOST), fps=fps))


def dropping(doing="", x=790, **more):
    """In free fall, for someone 1.75 m tall."""
    return Figure(doing, x=x, y=lambda t: 500 + 4.9 * t**2 * TALL / 1.75, **more)


@at_every_rate
def test_dropping_out_of_sight_at_the_edge_is_a_fall(fps):
    events = Stage(MARKED).play((3, near(x=790)), (0.6, dropping(track=2)), (13,), fps=fps)
    assert told(events) == ["raised fall", "raised person_down"]
    assert (events[0].level, events[0].evidence["edge"]) == ("S3", "slab")
    assert events[0].t < 5.4
    assert reason(events[0]).endswith("over 'slab'; now out of sight")


@at_every_rate
@pytest.mark.parametrize("confirm_s", [0.2, 1, 3])
def test_a_fall_that_the_recogniser_also_sees_is_one_fall(fps, confirm_s):
    rules = MARKED.replace("rules: {", f"rules: {{fall: {{confirm_s: {confirm_s}}}, ")
    events = Stage(rules).play((3, near(x=790)), (0.6, dropping("fall on_floor")), (5,), fps=fps)
    assert told(events) == ["raised fall"]


def test_a_fall_over_the_edge_into_an_ignored_street_is_caught():
    street = "street: {kind: ignore, points: [[0, 0.52], [1, 0.52], [1, 1], [0, 1]]}, slab"
    events = Stage(MARKED.replace("slab", street)).play((3, near(x=790)), (0.6, dropping()), (3,))
    assert told(events) == ["raised fall"]


def test_the_end_of_a_recording_cuts_the_wait_short():
    (event,) = Stage(MARKED).play((3, near(x=790)), (0.6, dropping()), (0.6,))
    assert event.evidence["cut_short"]


@at_every_rate
@pytest.mark.parametrize(
    "scene",
    [
        [(3, near(x=400)), (0.6, dropping(x=400)), (3,)],
        [(3, near(x=790)), (3,)],
        [(3, near(x=790)), (4, near(x=790, y=lambda t: 500 + 50 * t)), (3,)],
        [(3, near(x=790, y=lambda t: 250 + 240 * t)), (3,)],
        [(3, near(x=790)), (1.2, near(x=790, y=lambda t: 500 + min(200 * t, 90))), (3,)],
        [(3, near(x=790)), (0.6, dropping()), (0.8,), (3, near(x=790, y=600))],
    ],
    ids=["far from it", "hidden", "a ladder", "running past", "ducking", "seen again"],
)
def test_other_ways_to_vanish_are_no_fall(fps, scene):
    assert Stage(MARKED).play(*scene, fps=fps) == []
