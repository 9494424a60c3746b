"""Cutouts against whole pictures, with the real network on scenes made from the demo."""

import cv2
import numpy as np
import pytest

from standwatch import configs
from standwatch.app.conversion import converted_yolo
from standwatch.engines.openvino_engine import OpenVinoEngine
from standwatch.pipelines.frames import Frame
from standwatch.pipelines.portable.motion import Motion
from standwatch.pipelines.portable.yolo_finder import YoloFinder
from standwatch.pipelines.yolo_pose import YoloPose
from standwatch.risk.boxes import long_sides

RATE = 15


class Counting(YoloPose):
    wholes = views = 0

    def find_in_views(self, views, sizes):
        self.views += len(views)
        return super().find_in_views(views, sizes)

    def find_in_whole(self, frame):
        self.wholes += 1
        return super().find_in_whole(frame)


@pytest.fixture(scope="module")
def yolo(yolo_checkpoint):
    return Counting(converted_yolo(yolo_checkpoint, "int8"), OpenVinoEngine, 640)


@pytest.fixture(scope="module")
def man():
    _, picture = cv2.VideoCapture(str(configs.SHIPPED / "demo" / "indoor.mp4")).read()
    return cv2.cvtColor(picture, cv2.COLOR_BGR2RGB)[80:440, 505:665]


def scene(man, places):
    """A frame for each list of left edges at which the man stands."""
    frames = []
    for index, lefts in enumerate(places):
        picture = np.full((720, 1280, 3), 150, np.uint8)
        for left in lefts:
            picture[200:560, left : left + 160] = man
        frames.append(Frame("hall", index / RATE, 0, picture))
    return frames


def sure_people(yolo, frames, sweep_s=1, at_once=4):
    finder, yolo.wholes = YoloFinder(yolo, sweep_s), 0
    batches = [finder.find(frames[n : n + at_once]) for n in range(0, len(frames), at_once)]
    return [people[people.scores >= 0.5] for batch in batches for people in batch]


def test_a_walker_is_found_as_in_whole_pictures_with_few_of_them(yolo, man):
    frames = scene(man, [[100 + 12 * n] for n in range(30)])
    expected, found = sure_people(yolo, frames, sweep_s=0), sure_people(yolo, frames)
    assert yolo.wholes <= 5
    assert [len(people) for people in found] == [1] * 30
    for ours, whole in zip(found, expected, strict=True):
        gaps = np.linalg.norm((ours.keypoints - whole.keypoints)[..., :2], axis=-1)
        assert np.median(gaps) < 0.02 * long_sides(whole.boxes)[0]


@pytest.mark.parametrize("company", [[], [100], [620]], ids=["alone", "far", "beside"])
def test_a_newcomer_is_found_within_half_a_second(yolo, man, company):
    places = [company] * 2 + [[*company, 760 + 6 * n] for n in range(12)]
    counts = [len(people) for people in sure_people(yolo, scene(man, places), sweep_s=10)]
    assert counts[2 + RATE // 2 :] == [len(company) + 1] * 5


def test_someone_who_never_moves_is_found_by_the_next_sweep(yolo, man):
    frames = scene(man, [[]] + [[700]] * 17)  # he comes too soon after a sweep to call for one
    assert [len(people) for people in sure_people(yolo, frames)][RATE:] == [1] * 3


def test_someone_who_leaves_the_close_up_is_found_in_that_same_frame(yolo, man):
    frames = scene(man, [[100], [100], [900], [900], [900], [900]])
    lefts = [people.boxes[:, 0].tolist() for people in sure_people(yolo, frames)]
    assert [[left > 800 for left in each] for each in lefts] == [[False]] * 2 + [[True]] * 4


def test_someone_lost_is_sought_without_whole_pictures_and_the_other_is_still_followed(yolo, man):
    frames = scene(man, [[100, 1000]] * 4 + [[1000]] * 3 + [[120, 1000]] * 4)
    assert [len(people) for people in sure_people(yolo, frames)] == [2] * 4 + [1] * 3 + [2] * 4
    assert yolo.wholes == 3  # two at the start, and the frame in which he went


def test_a_prepared_finder_meets_no_new_shape_but_the_whole_pictures(yolo, man, monkeypatch):
    shapes, call = [], OpenVinoEngine.__call__
    monkeypatch.setattr(
        OpenVinoEngine, "__call__", lambda e, b: shapes.append(b.shape) or call(e, b)
    )
    YoloFinder(yolo, 1).prepare()
    prepared = {shape[1:3] for shape in shapes}
    sure_people(yolo, scene(man, [[100]] * 4 + [[]] * 4))
    assert {shape[1:3] for shape in shapes} - prepared == {(384, 640)}


def test_someone_still_is_looked_at_five_times_a_second_and_at_once_when_they_stir(yolo, man):
    yolo.views = 0
    found = sure_people(yolo, scene(man, [[100]] * 13 + [[112]]))
    assert yolo.views == 2 + 4 + 1  # whole pictures at the start, one a tick, and the stir
    lefts = [people.boxes[0, 0] for people in found]
    assert lefts[13] - lefts[12] == pytest.approx(12, abs=4)


@pytest.mark.parametrize(("level", "is_still"), [(150, True), (20, False)])
def test_a_slight_change_is_noise_in_the_light_and_a_body_in_the_dark(level, is_still):
    motion, picture = Motion(), np.full((360, 640, 3), level, np.uint8)
    motion.cells(0, picture)
    picture[100:200, 100:140] += 4
    assert motion.cells(1 / RATE, picture).is_still_in([90, 90, 150, 210]) == is_still


def test_batching_changes_no_result(yolo, man):
    frames = scene(man, [[100 + 25 * n] + [1000] * (n > 5) for n in range(16)])
    singly, together = (sure_people(yolo, frames, at_once=count) for count in (1, 16))
    for first, second in zip(singly, together, strict=True):
        np.testing.assert_array_equal(first.keypoints, second.keypoints)


def test_a_flickering_screen_stops_counting_as_movement_and_the_rest_does_not():
    motion, picture, moved = Motion(), np.zeros((360, 640, 3), np.uint8), []
    for index in range(47):
        picture[:100, :100] = 60 * (index % 2)
        picture[200:260, 400:420] = 40 * (index == 46)
        moved.append(bool(motion.cells(index / RATE, picture).patches()))
    assert (moved[1], moved[45], moved[46]) == (True, False, True)
