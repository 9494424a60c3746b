"""Rendered heads, through the real landmark models."""

from dataclasses import replace

import numpy as np
import pytest

from standwatch.pipelines.faces.stage import FaceReader, face_stage
from standwatch.risk.faces import EYES, PUPILS, lid_gaps
from standwatch.risk.observations import Health, Observations, People
from standwatch.risk.rules.fatigue import FatigueSettings
from standwatch.training.faces.portraits import Shot, Sitter
from standwatch.training.scenes.acting import CONTROLS
from standwatch.training.scenes.wardrobe import Look

SHOT = Shot(eye_pixels=32)


@pytest.fixture(scope="module")
def sitter():
    return Sitter(Look())


@pytest.fixture(scope="module")
def reader():
    return FaceReader(FatigueSettings().least_eye_pixels)


def portrait(sitter, degrees=(0, 0, 0), shot=SHOT, **controls):
    controls, rng = dict.fromkeys(CONTROLS, 0.0) | controls, np.random.default_rng(0)
    picture, head = sitter.picture(controls, np.array(degrees), shot, rng)
    joints = np.zeros((17, 3), np.float32)
    joints[:5] = np.column_stack([head, np.ones(5)])
    return picture, joints


@pytest.mark.parametrize("degrees", [(0, 0, 0), (22, 10, 0), (0, 0, -50)])
def test_the_points_lie_on_the_face_and_the_lids_close(sitter, reader, degrees):
    picture, joints = portrait(sitter, degrees)
    awake, asleep = reader.read(picture, joints), reader.read(*portrait(sitter, degrees, lids=1))
    assert awake[:, 2].all() and asleep[:, 2].all()
    assert awake[PUPILS, :2] == pytest.approx(joints[[2, 1], :2], abs=3)
    assert (lid_gaps(asleep) < 0.55 * lid_gaps(awake)).all()


def test_a_yawn_parts_the_lips(sitter, reader):
    closed, wide = (reader.read(*portrait(sitter, jaw=jaw)) for jaw in (0, 1))
    assert closed[66, 1] - closed[62, 1] < 3 < 10 < wide[66, 1] - wide[62, 1]


@pytest.mark.parametrize(
    "how",
    [
        {"degrees": (50, 0, 0)},
        {"degrees": (0, 40, 0)},
        {"shot": replace(SHOT, eye_pixels=16)},
        {"shot": replace(SHOT, gain=0.17, noise=0.5)},
    ],
    ids=["turned away", "bowed", "small", "dark"],
)
def test_eyes_that_cannot_be_read_have_no_confidence(sitter, reader, how):
    points = reader.read(*portrait(sitter, **how))
    assert np.flatnonzero(points[:, 2] == 0).tolist() == EYES


@pytest.mark.parametrize(("glasses", "legible"), [("clear", 1), ("dark", 0)])
def test_only_dark_glasses_hide_the_eyes(reader, glasses, legible):
    assert set(reader.read(*portrait(Sitter(Look(glasses=glasses))))[EYES, 2]) == {legible}


def test_no_face_is_invented(sitter, reader):
    picture, joints = portrait(sitter)
    assert reader.read(np.full_like(picture, 120), joints) is None
    assert reader.read(*portrait(sitter, (180, 0, 0))) is None
    assert reader.read(picture, joints + np.array([5000, 0, 0])) is None
    assert reader.read(picture, np.zeros_like(joints)) is None


def test_the_stage_looks_five_times_a_second_and_never_through_the_back_ends_runtime(sitter):
    picture, joints = portrait(sitter)
    keypoints = np.stack([np.zeros_like(joints), joints])
    people = People(np.array([3, 8]), np.zeros((2, 4)), np.ones(2), keypoints)
    stage = face_stage(FatigueSettings())()
    frames = [Observations("bridge", n / 30, 0, picture.shape[:2], people) for n in range(31)]
    frames[-1] = replace(frames[-1], health=Health.FROZEN)
    found = [stage(frame, picture).faces.ids.tolist() for frame in frames]
    assert found == [[8], [], [], [], [], []] * 5 + [[]]
