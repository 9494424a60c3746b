"""Scripted watches, through the monitor and the shipped face network. Postures are given."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pytest

from standwatch.engines.manifest import Window
from standwatch.engines.openvino_engine import OpenVinoEngine
from standwatch.errors import UsageError
from standwatch.risk.events import Event, Instant
from standwatch.risk.faces import EYES
from standwatch.risk.monitor import Monitor
from standwatch.risk.observations import Faces, Health, Observations, People
from standwatch.risk.rules.camera_fault import CameraFaultSettings
from standwatch.risk.rules.fatigue import Fatigue, FatigueSettings, explained
from standwatch.risk.rules.fatigue_face import FaceRecogniser, FaceWatch
from standwatch.risk.rules.fatigue_state import state_of
from standwatch.risk.rules.rule import ACTIONS, BODY
from standwatch.risk.settings import BODY_MODEL
from standwatch.risk.zones import Site
from standwatch.training.faces.procedural import ProceduralFace
from standwatch.training.scenes.acting import FaceScript

HEIGHTS = [372] * 5 + [328] * 2 + [260] * 2 + [192] * 2 + [208] * 2 + [112] * 2 + [16] * 2
STANDING = np.array([[400 + (-1) ** j * 32, 500 - h, 1] for j, h in enumerate(HEIGHTS)], np.float32)
SUNK = {"stand": 0, "walk": 0, "sit": 100, "slumped": 120, "lie": 300}
RATES = pytest.mark.parametrize("fps", [5, 15, 30])


@dataclass(frozen=True)
class Part:
    seconds: float
    face: str | None = None  # a FaceScript's action
    body: str | None = "sit"  # None when lost
    eyes: bool = True
    track: int = 1
    health: Health = Health.OK
    taken_for: str | None = None  # by the recogniser, if not for what it is
    reaching: bool = False
    twin: bool = False


class Postures:
    window, people = Window(seconds=3, frames=15), 1

    def __call__(self, windows):
        scores = dict.fromkeys((*FatigueSettings.READS, "lying"), 0.0) | {self.now: 0.9}
        return [scores | {"sit": 0.9} if self.now == "slumped" else scores for _ in windows]


@cache
def recogniser():
    return FaceRecogniser(FatigueSettings().model, OpenVinoEngine)


def watch(*parts, fps=5, open_gap=0.3, gaps=False, site=None, **settings):
    """The fatigue events, and the state of whoever is in view at each whole second."""
    rng, ends = np.random.default_rng(7), np.cumsum([part.seconds for part in parts])
    script, times = FaceScript(rng, ends[-1]), np.arange(0, ends[-1], 1 / fps)
    spans = [(part.face, end - part.seconds, end) for part, end in zip(parts, ends, strict=True)]
    for index, (face, start, end) in enumerate(spans):
        if face:  # eyes that stay shut do not open between two parts
            goes_on = index + 1 < len(spans) and spans[index + 1][0] == face
            getattr(script, face)(start - (start == 0), end + goes_on)
    officer = ProceduralFace(np.random.default_rng(8), open_gap)
    faces = officer.points(script.over(times), np.zeros((len(times), 3)))
    postures, rule = Postures(), Fatigue(FatigueSettings(**settings), recogniser())
    monitor = Monitor(
        {ACTIONS: postures, BODY: postures}, [lambda _: rule], CameraFaultSettings(), site=site
    )
    events, states = [], {}
    for t, points in zip(times.tolist(), faces, strict=True):
        part = parts[np.searchsorted(ends, t, "right")]
        if gaps and t % 7 > 6.3:
            continue
        postures.now = part.taken_for or part.body or "sit"
        (assessment,) = monitor.update([frame(t, part, points, int(t // 11) * gaps)])
        events += [event for event in assessment.events if event.kind != "camera_fault"]
        for person in assessment.persons:
            states.setdefault(
                int(t), state_of(person, assessment.readings.get(person), assessment.open)
            )
    return events, states


def frame(t, part, points, new_ids):
    if not part.body:
        return Observations("bridge", t, t, (960, 720), People.none(), health=part.health)
    joints = STANDING + np.array([60 * np.sin(t) * (part.body == "walk"), SUNK[part.body], 0])
    joints[9, 0] += 60 * np.sin(2 * t) * part.reaching
    box = [*joints[:, :2].min(axis=0) - 20, *joints[:, :2].max(axis=0) + 20]
    ids = np.array([part.track + new_ids, 99][: 1 + part.twin])
    points[EYES, 2] = part.eyes
    boxes, joints, points = (
        np.array([each] * len(ids), np.float32) for each in (box, joints, points)
    )
    people = People(ids, boxes, np.ones(len(ids)), joints)
    return Observations(
        "bridge", t, t, (960, 720), people, health=part.health, faces=Faces(ids, points)
    )


def told(events):
    return [f"{event.kind} {event.state}" for event in events]


def of_sleep(events):
    return [event for event in events if event.kind == "asleep"]


SHUT = Part(61, "shut_eyes")
SLUMPED = Part(62, body="slumped", eyes=False)
# For what does not depend on the paper's numbers.
QUICK = {"window_s": 12, "awake_s": 6, "drowsy_clear_s": 10}
DOZES = Part(14, "shut_eyes")


@RATES
def test_figure_29_with_dropped_frames_and_new_ids(fps):
    events, states = watch(Part(10), Part(60, "shut_eyes"), Part(37), fps=fps, gaps=True)
    assert told(events) == ["drowsy raised", "asleep raised", "asleep cleared"]
    assert [event.t for event in events] == pytest.approx([22, 60, 100], abs=1)
    assert {event.track for event in events} == {1}
    assert {states[t] for t in range(1, 11)} == {"S0"}
    assert {states[t] for t in range(13, 60)} == {"S1"}
    assert {states[t] for t in range(61, 100)} == {"S2"}
    assert events[1].evidence["perclos"] == pytest.approx(50 / 60, abs=0.03)
    assert "eyes shut for 8" in explained("asleep", events[1].evidence)


@RATES
def test_a_slumped_officer_with_no_eyes_to_read_is_asleep_until_they_sit_up(fps):
    hidden = Part(14, body="slumped", eyes=False)
    events, states = watch(hidden, Part(9, eyes=False), fps=fps, gaps=True, **QUICK)
    assert told(events) == ["asleep raised", "asleep cleared"]
    assert (states[5], states[13], states[22]) == ("unknown", "S2", "unknown")
    assert "slumped and still" in explained("asleep", events[0].evidence)


@RATES
def test_one_sign_is_a_state_and_three_are_an_alert(fps):
    yawn, closure = Part(5, "yawn"), Part(3, "shut_eyes")
    parts = Part(2), yawn, Part(13), closure, Part(2), yawn, Part(13)
    events, states = watch(*parts, fps=fps, gaps=True, **QUICK)
    assert told(events) == ["drowsy raised", "drowsy cleared"]
    assert (states[1], states[8], states[19], states[24]) == ("S0", "S1", "S0", "S1")
    assert 25 < events[0].t < 30
    assert explained("drowsy", events[0].evidence).startswith("1 long eye closure and 2 yawns in")


@pytest.mark.parametrize("open_gap", [0.22, 0.38])
def test_blinking_talking_smiling_and_reading_a_chart_are_not_fatigue(open_gap):
    parts = Part(6), Part(15, "talk"), Part(8, "smile"), Part(25, "look_down")
    events, states = watch(*parts, open_gap=open_gap, **QUICK)
    assert not events
    assert set(states.values()) == {"S0"}


def test_someone_first_seen_asleep_is_caught_after_a_full_window():
    (asleep,) = of_sleep(watch(SHUT)[0])
    assert asleep.t == pytest.approx(60, abs=0.2)


@pytest.mark.parametrize("seed", range(4))
def test_a_baseline_is_learned_from_open_eyes_and_never_from_shut_ones(seed):
    rng, times = np.random.default_rng(seed), np.arange(60) / 5
    script, face = FaceScript(rng, 12), FaceWatch(recogniser(), 0.7)
    script.shut_eyes(-1, 8)
    points = ProceduralFace(rng, 0.35).points(script.over(times), np.zeros((60, 3)))
    unlearned, baselines = face.baseline, []
    for t, frame in zip(times, points, strict=True):
        face.see(t, frame)
        face.signs(t)
        baselines.append(face.baseline)
    assert set(baselines[:40]) == {unlearned}
    assert baselines[-1] == pytest.approx(0.35, abs=0.03)


def test_perclos_counts_only_readable_time_and_needs_half_the_window():
    def with_eyes_for(seconds):
        hidden = Part(12 - seconds, "shut_eyes", eyes=False)
        return of_sleep(watch(hidden, Part(seconds + 0.3, "shut_eyes"), **QUICK)[0])

    assert not with_eyes_for(5)
    (asleep,) = with_eyes_for(7)
    assert asleep.evidence["coverage"] == pytest.approx(7 / 12, abs=0.03)
    assert asleep.evidence["perclos"] > 0.9


def test_shut_eyes_in_a_changing_posture_are_only_s1():
    events, states = watch(*[Part(8, "shut_eyes", body) for body in ("sit", "stand") * 2], **QUICK)
    assert told(events) == ["drowsy raised"]
    assert states[31] == "S1"


def test_sagging_or_fidgeting_in_the_chair_is_no_change_of_posture():
    parts = Part(6, "shut_eyes", reaching=True), Part(7, "shut_eyes", "slumped")
    assert len(of_sleep(watch(*parts, **QUICK)[0])) == 1


@pytest.mark.parametrize(
    ("then", "reason"),
    [
        (Part(4, body="stand", eyes=False), "the person changed posture"),
        (Part(4, body="stand", eyes=False, taken_for="nothing"), "the person changed posture"),
        (Part(8), "the person stayed awake"),
        (Part(14, eyes=False, reaching=True), "the person stayed awake"),
        (Part(15, eyes=False), None),
        (Part(15, "shut_eyes", taken_for="stand"), None),
        (Part(15, body="lie", eyes=False), None),
        (Part(40, body=None), None),
        (Part(15, body=None, health=Health.LOST), None),
        (Part(15, body="stand", health=Health.FROZEN), None),
    ],
)
def test_only_waking_clears_asleep(then, reason):
    events = of_sleep(watch(DOZES, then, **QUICK)[0])
    assert [event.evidence.get("reason") for event in events] == [None, *[reason] * bool(reason)]


def test_a_sleeper_who_is_lost_and_found_under_another_id_has_one_alert():
    again = Part(14, "shut_eyes", track=2)
    events, states = watch(DOZES, Part(40, body=None), again, Part(8, track=2), **QUICK)
    assert told(of_sleep(events)) == ["asleep raised", "asleep cleared"]
    assert states[55] == "S2"


def test_a_sleeper_who_is_detected_twice_has_one_alert():
    assert len(of_sleep(watch(replace(DOZES, twin=True), **QUICK)[0])) == 1


def test_a_slumped_body_that_the_pose_network_loses_still_becomes_asleep():
    (asleep,), _ = watch(replace(SLUMPED, seconds=15), Part(47, body=None))
    assert "out of sight" in explained("asleep", asleep.evidence)


@pytest.mark.parametrize(
    "part",
    [
        Part(20, body="slumped"),
        Part(20, body="slumped", eyes=False, reaching=True),
        Part(20, eyes=False),
        Part(20, "shut_eyes", health=Health.FROZEN),
    ],
)
def test_what_only_resembles_sleep_raises_nothing(part):
    assert not watch(part, **QUICK)[0]


@pytest.mark.parametrize(("last", "cleared"), [("walk", True), ("sit", False)])
def test_drowsy_ends_for_someone_who_walks_off_and_not_for_someone_lost(last, cleared):
    parts = Part(3, "shut_eyes"), Part(4, body=last, eyes=False), Part(9, body=None)
    events, _ = watch(*parts, drowsy_signs=1, **QUICK)
    assert told(events) == ["drowsy raised", *["drowsy cleared"] * cleared]


def test_one_may_sleep_in_a_rest_zone():
    everywhere = {"kind": "rest", "points": [[0, 0], [1, 0], [1, 1], [0, 1]]}
    site = Site(cameras={"bridge": {"zones": {"berth": everywhere}}})
    assert not watch(DOZES, site=site, **QUICK)[0]


def test_a_laugh_that_narrows_the_eyes_is_neither_a_closure_nor_a_yawn():
    parts = Part(20, "smile", reaching=True), Part(10, "talk")
    events, states = watch(*parts, open_gap=0.18, **QUICK)
    assert not events
    assert set(states.values()) == {"S0"}


def test_an_emergency_outranks_every_face():
    fall = Event.raised(Instant("bridge", 0, 0), 1, "fall", "S3", 1, {})
    assert (state_of(1, None, [fall]), state_of(2, None, [fall])) == ("S3", "unknown")


def test_a_network_of_bodies_is_refused_as_the_face_model():
    with pytest.raises(UsageError, match="recipe 'face'"):
        FaceRecogniser(BODY_MODEL, OpenVinoEngine)
