import json
from dataclasses import replace

import cv2
import numpy as np
import pytest

from standwatch.risk.skeleton_file import Label
from standwatch.training.camera import Camera
from standwatch.training.motion.falls import fall_and_lie_still
from standwatch.training.motion.motion import Act
from standwatch.training.motion.script import Script
from standwatch.training.scenes.acting import FaceScript
from standwatch.training.scenes.anatomy import JOINT
from standwatch.training.scenes.bridge import PHONE_CLIP, WATCH_CLIP, phone_scene, watch_scene
from standwatch.training.scenes.demo import CLIP, SECONDS, indoor_scene
from standwatch.training.scenes.filming import film, truth_of
from standwatch.training.scenes.mesh import box, joined, linear
from standwatch.training.scenes.raster import depth_map, rasterise
from standwatch.training.scenes.renderer import Renderer
from standwatch.training.scenes.scene import Actor, Scene
from standwatch.training.scenes.wardrobe import Look

RED, GREEN, BLUE, GREY = (220, 0, 0), (0, 220, 0), (0, 0, 220), (160, 160, 160)
LEVEL = Camera.looking_at((0, 0, 1), (0, 1, 1), 90, (40, 40))
STANDING, LYING = 0.0, 3.0


def test_a_square_covers_exactly_the_pixels_that_it_projects_to():
    expected = np.full((40, 40), np.inf)
    expected[10:20, 20:35] = 2
    assert depth_map(box((0, 2, 1), (1.5, 1, 1), RED), LEVEL) == pytest.approx(expected)


@pytest.mark.parametrize("order", [1, -1])
def test_the_nearer_surface_is_seen_whichever_comes_first(order):
    near, far = box((0, 2, 1), (1, 1, 1), RED), box((-9, 4, -8), (18, 1, 18), BLUE)
    colours = rasterise(joined([near, far][::order]), LEVEL).colours().reshape(40, 40, 3)
    assert (colours[10:20, 20:30] == linear(RED)).all()
    assert (colours == linear(BLUE)).all(axis=2).sum() == 40 * 40 - 10 * 10


def test_a_floor_that_reaches_behind_the_camera_is_seen_in_perspective():
    floor = box((-50, -50, -1), (100, 100, 1), GREY)
    seen = rasterise(floor, LEVEL)
    assert seen.pixels.tolist() == list(range(20 * 40, 40 * 40))
    y, x = np.divmod(seen.pixels, 40)
    expected = np.column_stack([x + 0.5, y + 0.5, seen.depth])
    assert LEVEL.project(seen.blend(floor.vertices)) == pytest.approx(expected, abs=0.01)


@pytest.fixture(scope="module")
def scene():
    script = Script(9_100_000, at=(-0.7, 0), heading=-30, height=1.75)
    script.hold(0.5)
    fall_and_lie_still(script, "topple_forward", 2.5)
    look = Look(skin=RED, shirt=GREEN, trousers=BLUE, shoes=BLUE)
    camera = Camera.looking_at((0, -4.5, 2.4), (0, 0, 0.5), 55, (256, 192))
    room = box((-5, -3, -0.1), (10, 8, 0.1), GREY)
    return Scene(room, camera, (Actor(look, script.motion("fall")),), seconds=3.5)


@pytest.fixture(scope="module")
def renderer(scene):
    return Renderer(scene)


def colourful(picture):
    return np.ptp(picture, axis=2) > 40


def projected(scene, t):
    return scene.camera.project(scene.actors[0].joints_at(t))[:, :2].astype(int)


@pytest.mark.parametrize("t", [STANDING, 1.0, LYING])
def test_the_painted_body_lies_where_its_joints_project(scene, renderer, t):
    y, x = np.nonzero(colourful(renderer.picture(t)))
    painted, joints = np.column_stack([x, y]), projected(scene, t)
    distances = np.linalg.norm(painted[:, None] - joints, axis=2)
    # A pixel is about 2 cm. The eyes and ears are left out, since hair may cover them.
    assert distances[:, JOINT["left_shoulder"] :].min(axis=0).max() <= 1.5
    assert distances.min(axis=1).max() < 20


def test_clothes_cover_the_right_parts(scene, renderer):
    picture, joints = renderer.picture(STANDING), projected(scene, STANDING)
    for joint, colour in [("right_wrist", RED), ("right_shoulder", GREEN), ("right_knee", BLUE)]:
        x, y = joints[JOINT[joint]]
        assert picture[y, x].argmax() == np.argmax(colour), joint


def test_a_fallen_body_shades_the_floor_round_it(scene, renderer):
    before, after = (renderer.picture(t).astype(int) for t in (STANDING, LYING))
    x, y = projected(scene, LYING)[JOINT["left_shoulder"]]
    near = np.s_[y - 15 : y + 15, x - 15 : x + 15]
    floor = np.ptp(after[near], axis=2) < 10
    assert ((before - after)[near][floor, 0] > 15).sum() > 30
    assert (before[-10:] == after[-10:]).all()


def test_a_prop_hides_the_person_behind_it(scene):
    screen = box((-2, -1.5, 0), (4, 0.1, 1.5), GREY)
    picture = Renderer(replace(scene, room=joined([scene.room, screen]))).picture(STANDING)
    shown = set(picture[colourful(picture)].argmax(axis=1))
    assert shown == {np.argmax(RED), np.argmax(GREEN)}


def frames_in(path):
    return cv2.VideoCapture(str(path)).get(cv2.CAP_PROP_FRAME_COUNT)


def test_a_film_comes_with_the_times_of_its_fall(scene, tmp_path):
    film(scene, tmp_path / "fall.mp4", fps=2)
    truth = json.loads((tmp_path / "fall.json").read_text())
    assert frames_in(tmp_path / "fall.mp4") == 7
    times = truth["fall_starts_s"], truth["lands_s"]
    assert times == pytest.approx(scene.actors[0].motion.fall, abs=0.01)


def test_the_truth_holds_every_labelled_interval_in_order(scene):
    face = FaceScript(np.random.default_rng(0), 3)
    face.yawn(0.1, 2)
    motion = replace(scene.actors[0].motion, fall=None, acts=(Act("phone_ear", 1.004, 3),))
    actors = *scene.actors, Actor(Look(), motion, face)
    labels = (Label(name="fog", start=0, end=1),)
    truth = truth_of(replace(scene, actors=actors, labels=labels, raises=("fall",)))
    assert truth["raises"] == ["fall"]
    named = [(label["name"], label.get("track")) for label in truth["labels"]]
    assert named[:2] == [("fog", None), ("yawn", 1)] and ("fall", 0) in named
    assert {"name": "phone_ear", "start": 1.0, "end": 3, "track": 1} in truth["labels"]


@pytest.mark.parametrize(
    ("script", "clip", "most_bytes"),
    [(watch_scene, WATCH_CLIP, 1_500_000), (phone_scene, PHONE_CLIP, 500_000)],
)
def test_a_bridge_clip_is_small_and_its_truth_is_its_scripts(script, clip, most_bytes):
    assert json.loads(clip.with_suffix(".json").read_text()) == truth_of(script())
    assert clip.stat().st_size < most_bytes


def test_the_demo_clip_is_small_and_its_script_has_one_fall_when_the_truth_says():
    truth = json.loads(CLIP.with_suffix(".json").read_text())
    (fall,) = [actor.motion.fall for actor in indoor_scene().actors if actor.motion.fall]
    assert fall[0] == pytest.approx(truth["fall_starts_s"], abs=0.2)
    assert frames_in(CLIP) == 15 * SECONDS
    assert CLIP.stat().st_size < 1_200_000
