"""The action recogniser's data, and the shipped model on motions that it has never seen."""

from pathlib import Path

import numpy as np
import pytest

from standwatch import configs
from standwatch.engines.openvino_engine import OpenVinoEngine
from standwatch.risk.layouts import ANKLES, HEAD, KNEES
from standwatch.risk.recogniser import Recogniser
from standwatch.risk.skeleton_file import Recording
from standwatch.risk.windows import moments, resample
from standwatch.training.motion import footwork
from standwatch.training.motion.captured import captured_motions
from standwatch.training.motion.episodes import episode
from standwatch.training.motion.falls import simulated_fall
from standwatch.training.motion.script import Script
from standwatch.training.recipe import load_recipe
from standwatch.training.synthetic.action_recordings import action_recordings
from standwatch.training.synthetic.action_truth import ACTIONS, action_truth
from standwatch.training.synthetic.actions import main

UNSEEN = 9_000_000  # seeds


def held(motion):
    return {name for name, each in action_truth(motion, motion.times).items() if each.surely.any()}


@pytest.fixture(scope="module")
def shipped():
    return Recogniser(Path(configs.SHIPPED, "models", "actions.onnx"), OpenVinoEngine)


@pytest.mark.parametrize(
    ("down_s", "up_s", "quick"), [(0.5, 2, "quick_squat"), (2, 0.5, "quick_rise")]
)
def test_only_the_quick_half_of_a_squat_is_quick(down_s, up_s, quick):
    script = Script(0)
    script.hold(1)
    footwork.squat(script, down_s, 2, up_s)
    script.hold(1)
    assert held(script.motion("squat")) == {"stand", "squat", quick}


def test_a_chair_is_not_a_squat_and_a_fall_is_not_sitting_down():
    assert held(episode(1, "sit_and_rise")) - {"walk"} == {"stand", "sit_down", "sit", "stand_up"}
    for seed in range(4):
        assert not held(simulated_fall(seed)) & {"sit_down", "quick_squat"}


def test_a_close_camera_sees_a_head_and_no_legs_and_asks_for_no_posture():
    views = action_recordings(episode(2, "steer"), 30, np.random.default_rng(0), {})
    close = [view for view in views if view.header.tags["view"] == "close"]
    seen = np.mean([view.joints[..., 2].mean(axis=0) for view in close], axis=0)
    assert seen[HEAD].mean() > 0.6
    assert seen[ANKLES].mean() < 0.15
    legless = [view for view in close if not view.joints[:, KNEES, 2].any()]
    asked = {label.name for view in legless for label in view.header.labels if label.certain}
    assert "controls" in asked
    assert not asked & {"stand", "sit"}


def test_precogs_strikes_end_with_the_foot_raised(data):
    takes = captured_motions(data / "skeleton", ["precog"])
    kicks = [(take, act) for take in takes for act in take.acts if act.name == "kick"]
    heights = [take.joints[round(act.end * 30), ANKLES, 2].max() for take, act in kicks]
    assert len(kicks) > 190
    assert np.median(heights) > 0.4


def test_the_command_keeps_each_motion_in_one_part(tmp_path):
    main(tmp_path, episodes=25, activities=2, falls=1)
    headers = [Recording.load(path).header for path in tmp_path.iterdir()]
    assert len({(h.group, h.tags["part"]) for h in headers}) == len({h.group for h in headers})
    assert {header.tags["part"] for header in headers} == {"train", "validation", "test"}


def test_the_generator_the_recipe_and_the_model_name_the_same_classes(shipped):
    assert ACTIONS == load_recipe("actions").classes == shipped.classes


def mean_scores(shipped, kind, name=None):
    """Over the windows of eight performances in which `name` holds, or over them all."""
    windows = []
    for seed in range(UNSEEN, UNSEEN + 8):
        for view in action_recordings(episode(seed, kind), 2, np.random.default_rng(seed), {}):
            spans = [la for la in view.header.labels if la.certain and la.name == name]
            windows += [
                resample(view.times, view.joints, moments(shipped.window, t))
                for t in view.times[::6]
                if not name or any(span.start <= t <= span.end for span in spans)
            ]
    rows = shipped(windows)
    return {each: np.mean([row[each] for row in rows]) for each in shipped.classes}


@pytest.mark.parametrize(
    ("kind", "name"),
    [("phone_call", "phone_ear"), ("punch", "punch"), ("reel", "stagger"), ("nod_off", "slumped")],
)
def test_the_shipped_model_knows_an_action(shipped, kind, name):
    assert mean_scores(shipped, kind, name)[name] > 0.5


@pytest.mark.parametrize("kind", ["sign", "fold_arms", "hammer", "binoculars"])
def test_the_shipped_model_raises_no_alarm_at_harmless_hands(shipped, kind):
    scores = mean_scores(shipped, kind)
    alarming = ("phone_ear", "smoking", "punch", "clutch_head", "clutch_chest", "vomit", "stagger")
    assert max(scores[name] for name in alarming) < 0.15
