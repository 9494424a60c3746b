"""Drawn skeletons and scripted recogniser scores, through the monitor."""

from collections import defaultdict
from dataclasses import replace

import pytest

from standwatch.app.wording import reason
from standwatch.engines.manifest import Window
from standwatch.risk.monitor import Monitor
from standwatch.risk.observations import Health
from standwatch.risk.rules.camera_fault import CameraFaultSettings
from standwatch.risk.rules.distraction import DistractionSettings
from standwatch.risk.rules.rule import ACTIONS, BODY, Kit
from standwatch.risk.zones import Site
from tests.risk.rules.distraction.officers import Stretch, frames, grip, thing

CIGARETTES = {"classes": {"cig": "cigarette"}}
PHONE, PHONE_CLEARED = ("raised", "phone", "S1"), ("cleared", "phone", "S1")
SMOKING, SMOKING_CLEARED = ("raised", "smoking", "S1"), ("cleared", "smoking", "S1")


class Scripted:
    window, people = Window(seconds=1, frames=5), 1

    def __call__(self, windows):
        return [defaultdict(float, {"stand": 0.6} | self.scores) for _ in windows]


def played(stretches, rate=5, site=None, **settings):
    recogniser, site = Scripted(), Site(**site or {})
    recognisers = {BODY: recogniser, ACTIONS: recogniser}
    rule = DistractionSettings(**settings).prepare(Kit(recognisers, site, None))
    monitor, events = Monitor(recognisers, [rule], CameraFaultSettings(), site=site), []
    for seen, stretch in frames(stretches, rate):
        recogniser.scores = stretch.scores
        events += monitor.update([seen])[0].events
    return [e for e in events + monitor.end("bridge") if e.kind != "camera_fault"]


@pytest.fixture(params=[5, 15, 30])
def play(request):
    return lambda *stretches, **settings: played(stretches, request.param, **settings)


def told(events):
    return [(event.state, event.kind, event.level) for event in events]


def call(seconds, track=1, x=400, **scores):
    return Stretch(seconds, "ear", {"phone_ear": 0.9, **scores}, places={track: x})


def texting(seconds, score=0.3):
    phone = thing("cell phone", grip("forward"), score)
    return Stretch(seconds, "forward", {"phone_hand": 0.9}, phone)


def nobody(seconds, health=Health.OK):
    return Stretch(seconds, places={}, health=health)


def puffs(count, apart_s, recognised=0.9):
    return [Stretch(1.6, "mouth", {"smoking": recognised}), Stretch(apart_s)] * count


def test_a_call_is_raised_once_and_cleared_when_it_ends(play):
    raised, cleared = play(Stretch(3), call(12, sit=0.9), Stretch(7))
    assert told([raised, cleared]) == [PHONE, PHONE_CLEARED]
    assert (raised.t, cleared.t) == pytest.approx((8.6, 19.2), abs=0.1)
    assert raised.id == cleared.id
    assert reason(raised) == "a hand at the ear for 5 s, sitting"


def test_a_few_seconds_on_a_radio_are_not_a_call_however_often(play):
    radio = replace(call(4), things=thing("phone", grip("ear"), 0.8))
    assert play(Stretch(2), *[radio, Stretch(3)] * 4) == []


def test_the_end_of_a_recording_does_not_make_a_call_of_a_gesture():
    assert played([Stretch(2), call(4)]) == []


def test_gaps_and_new_ids_leave_one_alert(play):
    events = play(
        *[call(3), nobody(0.6), call(5, track=2), nobody(4)],
        *[call(10, track=3, x=430), Stretch(6, places={3: 430})],
    )
    assert told(events) == [PHONE, PHONE_CLEARED]
    assert {event.track for event in events} == {1}
    assert events[0].t < 7 and events[1].t > 22


@pytest.mark.parametrize("fault", [Health.LOST, Health.COVERED, Health.DARK])
def test_a_blind_camera_never_clears_an_alert(play, fault):
    blind = [call(8), nobody(20, fault), call(8, track=2)]
    assert told(play(*blind)) == [PHONE]


def test_a_frozen_picture_neither_raises_nor_clears():
    assert played([call(2), replace(call(20), health=Health.FROZEN)]) == []
    assert told(played([call(8), Stretch(20, health=Health.FROZEN)])) == [PHONE]


@pytest.mark.parametrize("unseen", [nobody(12), Stretch(12, "hidden")])
def test_hands_that_a_sound_camera_has_lost_are_not_said_to_have_stopped(unseen):
    _, cleared = played([call(8), unseen])
    assert cleared.t == pytest.approx(18, abs=0.5)
    assert "out of view" in cleared.evidence["reason"]


def test_a_second_call_is_a_second_alert(play):
    assert told(play(call(8), Stretch(6), call(9))) == [PHONE, PHONE_CLEARED, PHONE]


def test_two_callers_are_two_alerts_and_one_caller_seen_twice_is_one(play):
    assert [e.track for e in play(replace(call(8), places={1: 400, 2: 800}))] == [1, 2]
    twice = replace(call(8), places={1: 400, 2: 406})
    assert told(play(twice, call(14, track=2, x=406))) == [PHONE]


def test_a_call_at_the_controls_is_s2(play):
    (event,) = play(call(8, controls=0.8))
    assert (event.level, event.evidence["at_controls"]) == ("S2", True)


@pytest.mark.parametrize(("x", "level"), [(400, "S2"), (900, "S1")])
def test_standing_in_a_controls_zone_is_being_at_the_controls(x, level):
    helm = {"kind": "controls", "points": [[0.2, 0.5], [0.4, 0.5], [0.4, 0.9], [0.2, 0.9]]}
    assert [e.level for e in played([call(8, x=x)], site={"zones": {"helm": helm}})] == [level]


def test_taking_the_controls_during_a_call_makes_it_s2_for_good(play):
    events = play(call(8), call(5, controls=0.9), call(6))
    assert told(events) == [PHONE, PHONE_CLEARED, ("raised", "phone", "S2")]


def test_looking_at_the_hands_alerts_only_with_a_phone_in_them(play):
    assert play(Stretch(12, "forward", {"phone_hand": 1, "smoking": 0.5})) == []
    (event,) = play(texting(8))
    assert reason(event) == "a phone in the hand for 5 s, standing"
    assert event.evidence["object_coverage"] == 1


def test_a_detector_that_looks_seldom_counts_as_one_that_looks_always(play):
    seldom = [texting(0.2), Stretch(0.4, "forward", {"phone_hand": 0.9})] * 14
    assert [e.evidence["object_coverage"] for e in play(*seldom)] == [1]


def test_one_stray_detection_is_not_a_phone():
    reading = Stretch(3, "forward", {"phone_hand": 0.9})
    assert played([texting(0.2, 0.9), reading] * 6) == []


def test_a_phone_in_a_cradle_is_not_in_the_hand_that_comes_to_rest_by_it(play):
    beside = texting(12, 0.9)
    assert play(Stretch(2, things=beside.things), beside) == []
    assert play(replace(beside, scores={"controls": 0.9})) == []


def test_a_phone_taken_from_its_cradle_is_in_use(play):
    cradle = Stretch(2, things=thing("phone", grip("forward", x=340), 0.9))
    assert told(play(cradle, texting(9))) == [PHONE]


def test_a_wrist_that_is_sometimes_misplaced_makes_no_cradle_of_the_hand():
    astray = replace(texting(0.2), arm="down")
    assert told(played([astray, texting(1.2)] * 6)) == [PHONE]


def test_a_phone_belongs_to_the_nearer_hand():
    pair = replace(texting(8), places={1: 440, 2: 400})
    assert [event.track for event in played([pair])] == [2]


def test_a_hand_at_the_ear_is_a_call_and_one_under_the_chin_is_not():
    assert told(played([Stretch(8, "cuff at ear", {"phone_ear": 0.2})])) == [PHONE]
    assert played([Stretch(12, "chin", {"phone_ear": 0.5})]) == []
    assert played([Stretch(12, "ear", both_arms=True)]) == []


def test_a_hand_that_may_only_prop_the_chin_is_a_call_only_with_a_phone_in_it():
    resting = Stretch(20, "chin, aslant", {"phone_ear": 0.2})
    assert played([resting]) == played([Stretch(20, "chin", {"phone_ear": 0.9})]) == []
    assert told(played([resting], fusion={"chin": 0})) == [PHONE]
    (event,) = played([replace(resting, things=thing("phone", grip("chin, aslant"), 0.3))])
    assert reason(event).startswith("a phone at the ear")


def test_less_weight_on_geometry_asks_the_recogniser_to_agree():
    doubted, half = Stretch(8, "ear", {"phone_ear": 0.1}), {"geometry": 0.5}
    assert played([doubted], fusion=half) == []
    assert told(played([call(8, phone_ear=0.5)], fusion=half)) == [PHONE]


def test_a_wrist_that_jumps_now_and_then_hardly_delays_the_alert():
    (event,) = played([call(1.4), Stretch(0.2)] * 5)
    assert event.t < 6


def test_a_wrist_marked_far_down_its_forearm_between_sharp_frames_is_still_at_the_ear(play):
    assert told(play(*[Stretch(0.2, "ear"), Stretch(0.8, "slipped")] * 7)) == [PHONE]
    assert play(Stretch(1, "ear"), Stretch(9, "slipped")) == []


def test_a_gesture_at_the_ear_repeated_without_end_is_no_call(play):
    assert play(*[call(1.6), Stretch(0.6, "forward")] * 10) == []


def test_the_papers_numbers_need_a_sure_phone_as_well_as_the_action():
    def holding(score):
        return replace(call(8), things=thing("phone", grip("ear"), score))

    assert played([call(8)], fusion="paper") == played([holding(0.24)], fusion="paper") == []
    (event,) = played([holding(0.95)], fusion="paper")
    assert event.score == pytest.approx(0.55 * 0.95 + 0.25 * 0.9)


def test_smoking_is_off_without_a_cigarette_detector_and_start_up_says_so(caplog):
    assert played(puffs(5, 6)) == []
    assert caplog.text.count("Smoking alerts are off") == 1
    caplog.clear()
    played([], **CIGARETTES), played([], hand_to_mouth=True)
    assert not caplog.text


def test_a_cigarette_alerts_even_in_a_hanging_hand_and_may_be_hidden_a_while(play):
    lit = Stretch(8, things=thing("cig", grip("down"), 0.6))
    assert told(play(lit, Stretch(8), lit, Stretch(16), **CIGARETTES)) == [SMOKING, SMOKING_CLEARED]


def test_with_a_cigarette_detector_the_action_alone_is_not_smoking():
    assert played([Stretch(12, "mouth", {"smoking": 1})], **CIGARETTES) == []


def test_repeated_hand_to_mouth_stands_in_when_asked(play):
    (event,) = play(*puffs(4, 5), hand_to_mouth=True)
    assert (told([event]), event.evidence["use"]) == ([SMOKING], "hand to mouth")


def test_the_stand_in_clears_once_the_puffs_stop():
    assert told(played([*puffs(3, 6), Stretch(60)], hand_to_mouth=True)) == [
        SMOKING,
        SMOKING_CLEARED,
    ]


@pytest.mark.parametrize(
    "harmless",
    [
        [*puffs(2, 6), Stretch(10)],
        puffs(12, 1),
        puffs(5, 6, recognised=0.1),
        [Stretch(8, "mouth", {"smoking": 0.9}), Stretch(6)] * 4,
    ],
    ids=["twice", "snacking", "not recognised", "resting"],
)
def test_other_hands_at_the_mouth_do_not_stand_in(harmless):
    assert played(harmless, hand_to_mouth=True) == []
