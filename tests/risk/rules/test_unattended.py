from dataclasses import replace

import pytest

from standwatch.app.wording import reason
from standwatch.errors import UsageError
from standwatch.risk.observations import Health
from tests.risk.stage import Figure, Stage, at_every_rate, frames, times, told

ON = "rules: {unattended: {enabled: true}}\n"
SOON = "rules: {unattended: {enabled: true, after_s: 10}}\n"
POST = "site: {zones: {helm: {kind: manned, points: [[0, 0], [0.4, 0], [0.4, 1], [0, 1]]}}}"
SPACE = SOON + "site: {spaces: {bridge: [port, starboard]}}"
RAISED, CLEARED = "raised unattended", "cleared unattended"
OFFICER = Figure()


@at_every_rate
def test_a_minute_with_nobody_raises_one_alert_and_a_return_clears_it(fps):
    events = Stage(ON).play((3, OFFICER), (70,), (3, Figure(track=2)), fps=fps)
    assert (told(events), times(events)) == ([RAISED, CLEARED], [63.4, 73.8])
    assert (events[0].level, events[0].track) == ("S2", None)
    assert reason(events[0]) == "nobody in view for 60 s"


@at_every_rate
def test_gaps_and_new_ids_are_not_absence(fps):
    glimpses = [each for n in range(5) for each in ((0.6, Figure(track=n)), (4,))]
    assert Stage(SOON).play(*glimpses, fps=fps) == []


@at_every_rate
def test_one_false_detection_neither_restarts_the_wait_nor_clears(fps):
    events = Stage(SOON).play((6,), (0.2, OFFICER), (12,), (0.2, OFFICER), (3,), fps=fps)
    assert told(events) == [RAISED]
    assert events[0].t < 11.5


def test_only_the_drawn_post_counts():
    events = Stage(SOON + POST).play((12, OFFICER), (2, Figure(x=200, track=2)))
    assert told(events) == [RAISED, CLEARED]


def test_a_poster_does_not_keep_the_watch():
    assert told(Stage(SOON + POST.replace("manned", "ignore")).play((12, Figure(x=200)))) == [
        RAISED
    ]


@at_every_rate
@pytest.mark.parametrize("fault", [Health.LOST, Health.COVERED, Health.DARK, Health.FROZEN])
def test_a_blind_camera_is_not_an_empty_room(fps, fault):
    events = Stage(SOON).play((8,), (20, fault), (12,), fps=fps)
    assert told(events) == ["raised camera_fault", "cleared camera_fault", RAISED]
    assert events[-1].t == pytest.approx(38, abs=0.3)


def test_a_flaky_camera_does_not_put_the_alert_off_for_ever():
    assert told(Stage(SOON).play(*[(4,), (1, Health.DARK)] * 4)) == [RAISED]


def test_a_gap_in_a_recording_is_not_an_empty_room():
    assert Stage(SOON).play((2,), (30, None), (5,)) == []


def test_a_frozen_officer_clears_nothing():
    assert CLEARED not in told(Stage(SOON).play((12,), (4, OFFICER, Health.FROZEN)))


def together(port, starboard, order, fps=5):
    """Recordings in any order of reading, or live cameras of which one began 100 s earlier."""
    stage = Stage(SPACE)
    stage.monitor.expect(dict.fromkeys(["port", "starboard"], order == "live"))
    both = [list(frames(port, fps, "port")), list(frames(starboard, 5, "starboard"))]
    if order in ("forwards", "backwards"):
        played = both[0] + both[1] if order == "forwards" else both[1] + both[0]
    else:
        played = sorted(both[0] + both[1], key=lambda frame: frame[0].t)
    events, last = [], {id(each[-1]) for each in both}
    for frame in played:
        seen, figures = frame
        if order == "live" and seen.camera == "starboard":
            seen = replace(seen, t=seen.t + 100)
        events += stage.show(seen, figures)
        events += stage.monitor.end(seen.camera) if id(frame) in last else []
    return [event for event in events if event.kind == "unattended"]


in_any_order = pytest.mark.parametrize("order", ["forwards", "backwards", "in step", "live"])


@at_every_rate
@in_any_order
def test_a_space_is_manned_while_any_camera_sees_someone_and_raises_one_alert(order, fps):
    port = (3, OFFICER), (37,)
    starboard = (3,), (12, OFFICER), (20,), (5, Figure(track=2))
    events = together(port, starboard, order, fps)
    assert (told(events), times(events)) == ([RAISED, CLEARED], [25.6, 35.8])
    assert [event.camera for event in events] == ["port", "port"]
    assert reason(events[0]) == "nobody in bridge for 10 s"


@in_any_order
@pytest.mark.parametrize("starboard", [[(2,), (28, Health.LOST)], [(2,)]], ids=["blind", "ended"])
def test_a_space_with_a_camera_that_cannot_see_is_not_known_to_be_empty(order, starboard):
    assert together([(30,)], starboard, order) == []


def test_a_recording_that_cannot_be_opened_holds_up_no_other():
    stage = Stage(SPACE.replace("]}}", "], deck: [bow]}}"))
    stage.monitor.expect(dict.fromkeys(["port", "starboard", "bow"], False))
    assert stage.play((12,), camera="port") + stage.monitor.end("starboard") == []
    assert told(stage.play((12,), camera="bow")) == [RAISED]


def test_a_space_is_as_large_as_the_cameras_that_are_watched():
    stage = Stage(SPACE)
    stage.monitor.expect({"starboard": False})
    assert told(stage.play((12,), camera="starboard")) == [RAISED]


def test_recordings_and_live_cameras_share_no_space():
    with pytest.raises(UsageError, match="share no clock"):
        Stage(SPACE).monitor.expect({"port": True, "starboard": False})
