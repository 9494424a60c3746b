"""Skeletons of simulated people, through the shipped network and the rules."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.interpolate import make_interp_spline

from standwatch.engines.openvino_engine import OpenVinoEngine
from standwatch.risk.events import Event, Instant
from standwatch.risk.observations import Health, Observations, People
from standwatch.risk.settings import RuleSettings, load_monitor
from standwatch.training.camera import Camera
from standwatch.training.motion.activities import everyday_activity
from standwatch.training.motion.falls import fall_and_lie_still, simulated_fall
from standwatch.training.motion.script import Script

UNTRAINED = 9_200_000
SIZE = (1280, 720)


@pytest.fixture(scope="module")
def monitor():
    return load_monitor(RuleSettings(), [], OpenVinoEngine)


@pytest.fixture(scope="module")
def fall():
    script = Script(UNTRAINED)
    script.hold(3)
    fall_and_lie_still(script, "topple_sideways", 14)
    return script.motion("fall")


def filmed(motion, rate=15, camera="hall", track=lambda t: 1):
    x, y = motion.joints[len(motion.joints) // 2, 11, :2]
    lens = Camera.looking_at((x + 3.5, y + 3, 2.5), (x, y, 0.6), 80, SIZE)
    times = np.arange(0, motion.times[-1], 1 / rate)
    points = lens.project(make_interp_spline(motion.times, motion.joints, k=1)(times))
    points[..., 2] = 1
    frames = []
    for t, joints in zip(times.tolist(), points.astype(np.float32), strict=True):
        box = np.concatenate([joints[:, :2].min(axis=0), joints[:, :2].max(axis=0)])
        people = People(np.array([track(t)]), box[None], np.ones(1), joints[None])
        frames.append(Observations(camera, t, 1.8e9 + t, SIZE, people))
    return frames


def events_of(monitor, frames, batch=64):
    parts = (frames[start : start + batch] for start in range(0, len(frames), batch))
    events = [event for part in parts for each in monitor.update(part) for event in each.events]
    return events + [event for name in {f.camera for f in frames} for event in monitor.end(name)]


@pytest.mark.parametrize("rate", [5, 15, 60])
def test_any_frame_rate_gives_the_same_events(monitor, fall, rate):
    fell, down = events_of(monitor, filmed(fall, rate))
    assert (fell.kind, down.kind, down.level) == ("fall", "person_down", "S3")
    assert fall.fall[0] < fell.t < fall.fall[1] + 1.5
    assert fell.t == pytest.approx(events_of(monitor, filmed(fall, 30))[0].t, abs=0.25)


@pytest.mark.parametrize("kind", ["trip", "slip", "faint", "off_chair_sideways", "miss_chair"])
def test_falls_are_caught(monitor, kind):
    events = events_of(monitor, filmed(simulated_fall(UNTRAINED, kind)))
    assert [event.kind for event in events if event.state == "raised"] == ["fall"]


@pytest.mark.parametrize(
    "kind", ["lie_on_floor", "sit_on_floor", "tie_shoe", "quick_squats", "drop_into_seat", "run"]
)
def test_look_alikes_raise_nothing(monitor, kind):
    assert events_of(monitor, filmed(everyday_activity(UNTRAINED, kind))) == []


@pytest.mark.parametrize(("from_side", "falls"), [(0, 0), (300, 1)])
def test_a_doubtful_collapse_at_the_pictures_side_is_someone_leaving(
    monitor, fall, from_side, falls
):
    frames = filmed(fall)[: 15 * 7]
    shift = frames[0].people.boxes[0, 0] - from_side
    for frame in frames:
        frame.people.boxes[:, ::2] -= shift
        frame.people.scores[:] = 0.9 if frame.t < 2.5 else 0.3
    assert len(events_of(monitor, frames)) == falls


def test_new_ids_in_the_middle_of_a_fall_change_nothing(monitor, fall):
    assert events_of(monitor, filmed(fall, track=lambda t: 1 + int(t * 3))) == events_of(
        monitor, filmed(fall)
    )


@settings(max_examples=5)
@given(st.integers(1, 300))
def test_batching_and_other_cameras_change_nothing(monitor, fall, batch):
    other = filmed(everyday_activity(UNTRAINED, "walk"), camera="yard")
    mixed = sorted(filmed(fall) + other, key=lambda frame: frame.t)
    alone, together = events_of(monitor, filmed(fall)), events_of(monitor, mixed, batch)
    assert [(e.id, e.t) for e in together] == [(e.id, e.t) for e in alone]


def test_all_cameras_share_one_call_of_the_network(fall):
    sizes = []

    def counting(model, pixels):
        engine = OpenVinoEngine(model)
        return lambda batch: sizes.append(len(batch)) or engine(batch)

    first_frames = [filmed(fall, camera=name)[0] for name in "abc"]
    load_monitor(RuleSettings(), [], counting).update(first_frames)
    assert sizes == [3]


def test_a_silent_camera_is_a_fault_until_it_is_back(monitor, fall):
    well = filmed(fall)[0]
    lost = [replace(well, t=t, people=People.none(), health=Health.LOST) for t in range(2, 9)]
    raised, cleared = events_of(monitor, [well, *lost, replace(well, t=9)])
    assert (raised.kind, raised.level, raised.track, raised.t) == ("camera_fault", "S2", None, 5)
    assert (cleared.state, cleared.id, cleared.t) == ("cleared", raised.id, 9)


def test_an_event_is_one_line_of_the_documented_fields(monitor, fall):
    line = events_of(monitor, filmed(fall, camera='a "b"\n'))[0].to_json()
    event = json.loads(line)
    assert "\n" not in line
    assert " ".join(event) == "id state camera track kind level t time score evidence"
    assert event["time"].startswith("2027-01-15T08:00:0")
    assert event["time"].endswith("Z")


def test_a_measurement_that_went_wrong_does_not_cost_the_alert():
    event = Event.raised(Instant("hall", 1, 1.8e9), 1, "fall", "S3", 1, {"speed": float("nan")})
    assert json.loads(event.to_json())["evidence"] == {"speed": None}
