import cv2
import numpy as np
import pytest

from standwatch.app.conversion import converted_yolo
from standwatch.engines.catalogue import YOLO11N_POSE
from standwatch.engines.openvino_engine import OpenVinoEngine
from standwatch.pipelines.frames import Frame
from standwatch.pipelines.second_look import SecondLook
from standwatch.pipelines.yolo_pose import YoloPose
from standwatch.risk.observations import People
from tests.running import DEMO


@pytest.fixture(scope="module")
def scene(yolo_checkpoint):
    """The demo's last picture, and its people: the fallen one, and one who stands."""
    yolo = YoloPose(converted_yolo(YOLO11N_POSE, "int8"), OpenVinoEngine, 640)
    video = cv2.VideoCapture(str(DEMO))
    video.set(cv2.CAP_PROP_POS_MSEC, 10_000)
    image = np.ascontiguousarray(video.read()[1][..., ::-1])
    people = yolo.find_in_whole(Frame("demo", 0, 0, image))
    people = people[people.scores > 0.4]
    widths = people.boxes[:, 2] - people.boxes[:, 0]
    return yolo, image, *(people[[row]].with_ids([7]) for row in (widths.argmax(), widths.argmin()))


def after_losing(yolo, person, image):
    look = SecondLook(yolo.find_in_views)
    look.complete(0, None, person)
    return look.complete(0.1, image, People.none())


def test_a_lying_person_who_is_lost_is_found_again_with_their_id(scene):
    yolo, image, fallen, _ = scene
    found = after_losing(yolo, fallen, image)
    assert found.ids.tolist() == [7]
    assert found.boxes == pytest.approx(fallen.boxes, abs=40)


def test_nobody_is_invented_on_an_empty_floor(scene):
    yolo, image, fallen, _ = scene
    assert not after_losing(yolo, fallen, np.full_like(image, 170))


def test_someone_lost_while_upright_is_not_searched_for(scene):
    yolo, image, _, standing = scene
    assert not after_losing(yolo, standing, image)


def views_by_frame(frames):
    """For a network that finds nobody. Each frame is boxes by id, with a score for each."""
    counts = []

    def find(views, _sizes):
        counts[-1] += len(views)
        return [People.none()] * len(views)

    look = SecondLook(find)
    for index, frame in enumerate(frames):
        rows = np.array([*frame.values()], np.float32).reshape(-1, 5)
        people = People(np.array([*frame]), rows[:, :4], rows[:, 4], np.zeros((len(rows), 17, 3)))
        image = np.full((360, 640, 3), 170, np.uint8)
        for left, top, right, bottom in people.boxes.astype(int):
            image[top:bottom, left:right] = 30
        counts.append(0)
        look.complete(index / 15, image, people)
    return counts


def test_the_half_hidden_in_a_crowd_cost_little_and_leave_views_for_a_fall():
    upright = {k: (100 * k, 100, 100 * k + 40, 260, 0.9) for k in range(5)}
    hidden = {k: (100 * k, 100, 100 * k + 40, 170, 0.5) for k in range(4)}
    crowd = [upright | (hidden if n % 5 else {}) for n in range(75)]
    fall = [upright | {4: (400, 220, 560, 260, 0.4)}] * 3
    counts = views_by_frame(crowd + fall)
    assert 20 < sum(counts[:75]) < 45
    assert counts[75] == 4
