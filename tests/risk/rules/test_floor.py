"""The rule alone, on readings whose scores the test chooses."""

from dataclasses import replace

import numpy as np
import pytest

from standwatch.engines.manifest import Window
from standwatch.risk.events import Instant
from standwatch.risk.observations import Observations, People
from standwatch.risk.recogniser import Reading
from standwatch.risk.rules.fall import BODY_CLASSES, FallSettings
from standwatch.risk.rules.floor import Floor, PersonDownSettings
from standwatch.risk.rules.rule import ACTIONS, BODY, Shown, Tick

WINDOW = Window(seconds=3, frames=24)
HEIGHTS = [93] * 5 + [82] * 2 + [65] * 2 + [48] * 2 + [52] * 2 + [28] * 2 + [4] * 2
STANDING = np.array([[(-1) ** j * 8, -h, 1] for j, h in enumerate(HEIGHTS)], np.float32)
LYING = STANDING[:, [1, 0, 2]]
SCENES = {
    "upright": ({"upright": 0.95}, [STANDING] * 24),
    "fell": ({"fall": 0.95, "lying": 0.9, "on_floor": 0.9}, [STANDING] * 16 + [LYING] * 8),
    "lying": ({"lying": 0.9, "on_floor": 0.9}, [LYING] * 24),
    "kneeling": ({"on_floor": 0.9}, [STANDING] * 24),
    "mistaken": ({"fall": 0.95, "on_floor": 0.9}, [STANDING] * 24),
    "crashed, half seen": ({"fall": 0.3, "on_floor": 0.9}, [STANDING] * 16 + [LYING] * 8),
    "crashed, garbled": ({"fall": 0.1, "on_floor": 0.9}, [STANDING] * 16 + [LYING] * 8),
    "sank, perhaps": ({"fall": 0.85, "on_floor": 0.9}, np.linspace(STANDING, LYING, 16)),
    "sank, surely": ({"fall": 0.98, "on_floor": 0.9}, np.linspace(STANDING, LYING, 16)),
}


def reading(scene, person=1, x=0.0, box=None, unseen_s=0):
    scores, frames = SCENES[scene]
    top = -100 if scene in ("upright", "mistaken") else -30
    box = np.array(box or [x - 100, top, x + 10, 10])
    window = np.array(frames) + np.array([x, 0, 0], np.float32)
    return Reading(
        person, box, box, unseen_s, {BODY: window}, {BODY: dict.fromkeys(BODY_CLASSES, 0) | scores}
    )


def play(*stretches, end=False, fall=None):
    """Each stretch is its seconds, and then the readings that hold throughout."""
    rule, t, events = Floor(fall or FallSettings(), PersonDownSettings(), WINDOW), 0.0, []
    for seconds, *readings in stretches:
        for _ in range(round(seconds * 5)):
            t = round(t + 0.2, 3)
            frames = [Shown(Observations("hall", t, t, (500, 100), People.none()), [])]
            events += rule.update(Tick(Instant("hall", t, t), readings, frames))
    return events + (rule.end(Instant("hall", t, t)) if end else [])


def told(events):
    return [(event.state, event.kind, event.level) for event in events]


UP, FELL, DOWN = (2, reading("upright")), (1.4, reading("fell")), (2, reading("lying"))
FALL, FALL_CLEARED = ("raised", "fall", "S3"), ("cleared", "fall", "S3")


def test_a_fall_is_raised_once_and_cleared_by_getting_up():
    raised, cleared = play(UP, FELL, DOWN, UP)
    assert told([raised, cleared]) == [FALL, FALL_CLEARED]
    assert raised.id == cleared.id
    assert raised.evidence["descent"] == pytest.approx(0.85, abs=0.1)


def test_a_high_score_without_a_descent_is_no_fall():
    assert play(UP, (3, reading("mistaken")), UP) == []


@pytest.mark.parametrize(
    ("scene", "expected"),
    [
        ("crashed, half seen", [FALL]),
        ("crashed, garbled", []),
        ("sank, perhaps", []),
        ("sank, surely", [FALL]),
    ],
)
def test_the_gentler_the_descent_the_surer_the_network_must_be(scene, expected):
    assert told(play(UP, (1.4, reading(scene)), DOWN)) == expected


def test_a_flicker_is_no_fall():
    assert play(UP, (0.4, reading("fell")), UP) == []


def test_one_garbled_skeleton_does_not_hide_a_fall():
    half = (0.6, reading("fell"))
    assert told(play(UP, half, (0.2, reading("upright")), half, DOWN)) == [FALL]


def test_a_flicker_of_upright_clears_nothing():
    assert told(play(UP, FELL, DOWN, (0.6, reading("upright")), DOWN)) == [FALL]


def test_kneeling_is_not_yet_recovery():
    assert told(play(UP, FELL, DOWN, (4, reading("kneeling")))) == [FALL]


def test_lying_still_after_a_fall_is_an_emergency():
    events = play(UP, FELL, (15, reading("lying")))
    assert told(events) == [FALL, ("raised", "person_down", "S3")]
    assert events[1].t - events[0].t == pytest.approx(10, abs=1)


def test_a_lost_body_has_not_recovered():
    events = play(UP, FELL, (600,))
    assert told(events) == [FALL, ("raised", "person_down", "S3")]
    assert events[1].evidence["in_view"] is False


def test_lying_without_a_fall_waits_longer_and_is_less_grave():
    (event,) = play(UP, (40, reading("lying")))
    assert (event.kind, event.level) == ("person_down", "S2")
    assert event.t == pytest.approx(32, abs=1)


def test_standing_still_for_long_does_not_count_as_lying_still():
    assert play((100, reading("upright")), (20, reading("lying"))) == []


def test_someone_who_moves_about_on_the_floor_is_not_down():
    assert play(*((10, reading("lying", x=60 * (n % 2))) for n in range(8))) == []


def test_a_fallen_person_found_again_under_a_new_id_is_the_same_incident():
    events = play(UP, FELL, (4,), (2, reading("lying", 7)), (2, reading("upright", 7)))
    assert told(events) == [FALL, FALL_CLEARED]


def test_a_passer_by_does_not_clear_the_alert_of_a_hidden_body():
    far, over = reading("upright", 2, x=500), reading("upright", 2)
    assert told(play(UP, FELL, (2, far), (3, over))) == [FALL]


def test_a_body_detected_twice_falls_once():
    assert told(play(UP, (1.4, reading("fell"), reading("fell", 2, x=5)))) == [FALL]


def test_an_open_fall_hides_no_other():
    events = play(UP, (1.4, reading("fell"), reading("fell", 2, x=150)))
    assert [event.track for event in events] == [1, 2]


def test_falling_again_while_getting_up_is_a_new_incident():
    events = play(UP, FELL, DOWN, (0.6, reading("upright")), FELL)
    assert told(events) == [FALL, FALL_CLEARED, FALL]
    assert events[0].id != events[2].id


def test_the_end_of_a_recording_cuts_the_wait_short_and_says_so():
    (event,) = play(UP, (0.4, reading("fell")), end=True)
    assert event.evidence["cut_short"] is True


def test_the_end_of_a_recording_lowers_no_threshold():
    assert play(UP, (0.4, reading("fell")), end=True, fall=FallSettings(score=0.99)) == []
    assert play(UP, (0.4, reading("mistaken")), end=True) == []


TALL = [-20, -100, 20, 10]


def lost(scene, box):
    """Seen there for a moment, and then no more."""
    return [(0.2, reading(scene, box=box, unseen_s=tick / 5)) for tick in range(10)] + [(1,)]


def test_joints_that_leap_inside_a_still_box_are_no_fall():
    assert (
        play((2, reading("upright", box=TALL)), (2, reading("crashed, half seen", box=TALL))) == []
    )


@pytest.mark.parametrize(
    ("scene", "last_box", "expected"),
    [
        ("crashed, garbled", [-20, -45, 20, 30], [FALL]),  # the whole box dropped
        ("crashed, garbled", [-20, -45, 20, 10], []),  # it only shrank, as behind a counter
        ("crashed, garbled", [-25, -20, 25, 100], []),  # out under the camera
        ("fell", [-20, -30, 40, 10], [FALL]),
        ("fell", [5, -30, 20, 10], []),  # a scrap beside a wall
    ],
)
def test_how_a_body_vanishes_tells_a_fall_from_a_walk_out_of_sight(scene, last_box, expected):
    assert told(play((2, reading("upright", box=TALL)), *lost(scene, last_box))) == expected


def test_a_body_that_lies_in_one_place_cannot_fall():
    assert play((8, reading("lying")), (2, reading("fell"))) == []


def heard(scene, **actions):
    """With the action recogniser's word too."""
    both = reading(scene)
    both.scores[ACTIONS] = {"fall": 0, "lie": 0} | actions
    return both


@pytest.mark.parametrize(
    ("falling", "after", "expected"),
    [
        (heard("crashed, half seen"), heard("kneeling"), []),
        (heard("crashed, half seen", fall=0.5), heard("kneeling"), [FALL]),
        (heard("crashed, half seen"), heard("kneeling", lie=0.5), [FALL]),
        (heard("crashed, half seen"), heard("lying"), [FALL]),
        (heard("crashed, half seen"), replace(heard("kneeling"), unseen_s=0.6), [FALL]),
        (reading("crashed, half seen"), reading("kneeling"), [FALL]),
        (heard("fell"), heard("kneeling"), [FALL]),
    ],
    ids=["vetoed", "seconded", "seen to lie", "lying", "lost", "not run", "sure"],
)
def test_the_action_recogniser_vetoes_only_a_doubtful_fall_in_plain_view(falling, after, expected):
    assert told(play(UP, (1.2, falling), (2, after))) == expected


def test_a_doubtful_fall_must_stay_down():
    doubtful = (1.2, reading("crashed, half seen"))
    assert play(UP, doubtful, UP) == []
    assert told(play(UP, doubtful, DOWN)) == [FALL]
