import itertools

import numpy as np
import pytest

from standwatch.pipelines.portable.cutouts import (
    PANE,
    SHAPES,
    Wanted,
    cutouts_for,
    pane_for,
    wanted_round,
)
from standwatch.pipelines.views import STRIDE, whole_view

SIZE, SIDE, WHOLE = (1280, 720), 640, 0.5


def test_all_that_is_wanted_is_shown_once_and_finely_enough_for_less_than_a_whole_picture():
    random, planned = np.random.default_rng(0), 0
    for _ in range(500):
        corners = random.uniform(0, 0.95, (random.integers(1, 6), 2)) * SIZE
        wanted = [
            wanted_round([*at, *(at + random.uniform(20, 400, 2))], 10, scale, SIZE)
            for at, scale in zip(corners, random.uniform(0.2, WHOLE, 5), strict=False)
        ]
        if (cutouts := cutouts_for(wanted, SIZE, SIDE)) is None:
            continue
        planned += 1
        assert sum(np.prod(each.shape) for each in cutouts) < np.prod(SIZE) * WHOLE**2
        assert not any(a.wanted.touches(b.wanted) for a, b in itertools.combinations(cutouts, 2))
        for each in wanted:
            (own,) = (cutout for cutout in cutouts if cutout.wanted.touches(each))
            assert not own.cuts(each[:4], SIZE, clearance=-1e-6)
            assert each.scale * own.step <= 1 + 1e-9
    assert planned > 200


@pytest.mark.parametrize(
    ("wanted", "shapes"),
    [
        ([], []),
        ([Wanted(100, 100, 300, 500, 0.5)], [SHAPES[0]]),
        ([Wanted(100, 100, 300, 500, 0.5), Wanted(900, 100, 1100, 500, 0.5)], [SHAPES[0]] * 2),
        ([Wanted(100, 100, 300, 500, 0.5), Wanted(250, 100, 450, 500, 0.5)], [SHAPES[1]]),
        ([Wanted(100, 0, 600, 700, 0.5)], [PANE]),
        (
            [Wanted(100, 100, 300, 500, 0.5, True), Wanted(900, 100, 1100, 500, 0.5)],
            [PANE, SHAPES[0]],
        ),
        ([Wanted(0, 0, 1280, 300, 0.5)], None),
    ],
)
def test_the_smallest_shapes_are_chosen(wanted, shapes):
    cutouts = cutouts_for(wanted, SIZE, SIDE)
    assert (cutouts and [each.shape for each in cutouts]) == shapes


def test_the_pictures_own_edge_cuts_nobody():
    (cutout,) = cutouts_for([Wanted(0, 100, 200, 500, 0.5)], SIZE, SIDE)
    assert not cutout.cuts([0, 120, 150, 480], SIZE, clearance=3)
    assert cutout.cuts([100, 120, 254, 480], SIZE, clearance=3)


@pytest.mark.parametrize("size", [(1280, 720), (704, 576), (1080, 1920), (853, 481), (4000, 2250)])
def test_a_pane_lies_on_the_whole_views_grid_and_shows_what_is_wanted(size):
    random, made = np.random.default_rng(0), 0
    whole = whole_view(random.integers(0, 255, (*size[::-1], 3), np.uint8), SIDE)
    for corner in random.uniform(0, 0.95, (50, 2)) * size:
        box = [*corner, *(corner + random.uniform(0.05, 0.6, 2) * size)]
        if not (pane := pane_for(wanted_round(box, 0, 1, size), size, SIDE)):
            continue
        made, view = made + 1, whole.part(pane.left, pane.top, pane.shape)
        assert view.pixels.shape[1::-1] == PANE
        assert not pane.cuts(pane.wanted[:4], size, clearance=-1e-6)
        cells = (view.to_source - whole.to_source)[:, 2] / whole.to_source.diagonal() / STRIDE
        np.testing.assert_allclose(cells, cells.round(), atol=1e-4)
        x, y = cells.round().astype(int) * STRIDE
        np.testing.assert_array_equal(view.pixels[-1, -1], whole.pixels[y + 383, x + 319])
    assert made > 20


def test_a_view_that_is_smaller_than_a_pane_has_none():
    assert pane_for(Wanted(0, 0, 100, 100, 1), (2000, 600), SIDE) is None
