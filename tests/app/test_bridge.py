"""The bridge profile, from pixels or joints to events."""

import json
from dataclasses import replace

import numpy as np
import pytest

from standwatch.engines import catalogue
from standwatch.engines.openvino_engine import OpenVinoEngine
from standwatch.risk.observations import Observations, People
from standwatch.risk.rules.fatigue import FatigueSettings
from standwatch.risk.settings import RuleSettings, load_monitor
from standwatch.training.camera import Camera
from standwatch.training.motion.script import Script
from tests.running import DEMO, events_in, ffmpeg, standwatch

CLIP = DEMO.with_stem("bridge")


def watched(tmp_path, *sources, fatigue="{}"):
    config, events = tmp_path / "site.yaml", tmp_path / "events.jsonl"
    config.write_text(f"rules: {{distraction: {{detector: none}}, fatigue: {fatigue}}}")
    pose = "yolo11n-pose" if catalogue.find(catalogue.YOLO11N_POSE) else "blazepose"
    options = "--profile", "bridge", "--config", config, "--pose", pose, "--events", events
    assert standwatch("run", *sources, *options, "--fps", 5).returncode == 0
    return events_in(events)


def test_the_officer_yawns_nods_off_and_wakes(tmp_path):
    truth = json.loads(CLIP.with_suffix(".json").read_text())
    latest = {label["name"]: label for label in truth["labels"]}
    drowsy, asleep, awake = events = watched(tmp_path, CLIP)
    assert [event["kind"] for event in events] == [*truth["raises"], "asleep"]
    assert latest["yawn"]["start"] < drowsy["t"] < latest["yawn"]["end"] + 2
    assert asleep["t"] == pytest.approx(60, abs=1)
    assert (awake["id"], awake["state"]) == (asleep["id"], "cleared")
    assert awake["t"] > latest["eyes_shut"]["end"]


def test_a_real_grin_with_narrow_eyes_is_not_fatigue(data, tmp_path):
    sign = data / "video" / "everyday" / "sign-eat.mkv"
    looped = ffmpeg("-stream_loop", -1, "-i", sign, "-t", 16, "-r", 5, tmp_path / "eat.mp4")
    assert not watched(tmp_path, looped, fatigue="{window_s: 12}")


def seated(activity, seed=9_300_000, position=(2.4, 1.5, 2.3)):
    """The fatigue events of someone whose face is never seen."""
    script = Script(seed)
    script.begin("chair")
    script.perform(activity, 19, sway=0.04)
    camera = Camera.looking_at(position, (0, 0, 0.8), 70, (1280, 720))
    skeletons = camera.project(script.motion(activity).joints[::6]).astype(np.float32)
    skeletons += np.random.default_rng(seed).normal(0, 1.5, skeletons.shape)
    skeletons[..., 2] = 1
    rules = RuleSettings(fatigue=FatigueSettings(enabled=True, window_s=15))
    monitor, empty = load_monitor(rules, [], OpenVinoEngine), People.none()
    nobody, events = Observations("bridge", 0, 0, camera.size, empty), []
    for frame, joints in enumerate(skeletons):
        box = np.concatenate([joints[:, :2].min(axis=0), joints[:, :2].max(axis=0)])
        people = People(np.array([1]), box[None], np.ones(1), joints[None])
        events += monitor.update([replace(nobody, t=frame / 5, people=people)])[0].events
    return [event.kind for event in events if event.state == "raised"]


def test_the_shipped_recogniser_tells_a_slumped_sleeper_from_someone_at_work():
    assert seated("nod_off") == ["asleep"]
    assert seated("work_console") == []
