"""Patterned blocks stand for bodies."""

import cv2
import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

from standwatch.pipelines.commotion import Commotion
from standwatch.risk.boxes import intersections, touching_groups
from standwatch.risk.observations import Observations, People
from standwatch.risk.rules.fight import FightSettings

SIZE, BODY = (640, 360), (70, 170)
FIGHT = FightSettings().turmoil


def pattern(width, height, seed):
    cells = np.random.default_rng(seed).integers(256, size=(height // 12, width // 12, 3))
    return cv2.resize(cells.astype(np.uint8), (width, height))


def turmoil(places, fps=15, tracked=True, look=None, shake=lambda t: 0, repeat=1, others=()):
    """The median over two seconds. `places` gives each body's left side at a time."""
    stage, room, measured = Commotion(look), pattern(*SIZE, 0), []
    for frame in range(2 * fps):
        t, picture = frame // repeat * repeat / fps, room.copy()
        boxes = np.array([[x, 100, x + BODY[0], 100 + BODY[1]] for x in map(round, places(t))])
        for index, (left, top, right, bottom) in enumerate(boxes):
            picture[top:bottom, left:right] = pattern(*BODY, index + 1)
        seen = Observations(
            "hall", frame / fps, 0, SIZE, people([*boxes[: len(boxes) * tracked], *others])
        )
        found = stage(seen, np.roll(picture, round(shake(t)), axis=1)).commotions
        if frame >= 0.6 * fps and frame % (fps // 5) == 0:
            measured.append(found.turmoil.max(initial=0))
    return np.median(measured)


def people(boxes):
    count = len(boxes)
    return People.untracked(
        np.float32(boxes).reshape(-1, 4), np.full(count, 0.9), np.zeros((count, 17, 3))
    )


def swing(t):
    return 14 * np.sin(11 * t)


def struggling(t):
    return 240 + swing(t), 320 - swing(t)


@pytest.mark.parametrize("fps", [10, 15, 30])
def test_a_struggle_has_turmoil_and_a_brisk_walk_has_not(fps):
    assert turmoil(struggling, fps) > 2 * FIGHT
    assert turmoil(lambda t: (40 + 130 * t, 120 + 130 * t), fps) < FIGHT / 2


def test_repeated_frames_do_not_make_a_walk_violent():
    assert turmoil(lambda t: (40 + 80 * t, 120 + 80 * t), repeat=2) < FIGHT / 2


def test_a_shaking_camera_is_no_struggle():
    assert turmoil(lambda t: (240, 320), shake=lambda t: swing(t) / 2) < FIGHT / 2


def test_someone_alone_may_move_as_they_like():
    assert turmoil(lambda t: (240 + swing(t),)) == 0
    for onlooker in ([290, 110, 315, 170], [500, 100, 570, 270]):  # far behind, and aside
        assert turmoil(lambda t: (240 + swing(t),), others=[onlooker]) == 0


def test_movement_counts_only_where_a_close_up_finds_people():
    def finding(*boxes):
        return lambda views, sizes: [people(np.reshape(boxes, (-1, 4)))]

    both = finding([240, 100, 310, 270], [320, 100, 390, 270])
    assert turmoil(struggling, tracked=False, look=finding()) == 0
    assert turmoil(struggling, tracked=False, look=both) > FIGHT


def test_groups_are_the_connected_components_of_overlaps():
    random = np.random.default_rng(0)
    for count in range(30):
        corners = random.uniform(0, 100, (count, 2))
        boxes = np.hstack([corners, corners + random.choice([0, 10, 30], (count, 2))])
        groups, labels = connected_components(intersections(boxes, boxes) > 0)
        np.testing.assert_array_equal(touching_groups(boxes), labels == np.arange(groups)[:, None])
