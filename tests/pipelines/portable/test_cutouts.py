import itertools

import numpy as np
import pytest

from standwatch.pipelines.portable.cutouts import SHAPES, Wanted, cutouts_for, wanted_round

SIZE, WHOLE = (1280, 720), 0.5


def test_all_that_is_wanted_is_shown_once_and_finely_enough_for_less_than_a_whole_picture():
    random, planned = np.random.default_rng(0), 0
    for _ in range(500):
        corners = random.uniform(0, 0.95, (random.integers(1, 6), 2)) * SIZE
        wanted = [
            wanted_round([*at, *(at + random.uniform(20, 400, 2))], 10, scale, SIZE)
            for at, scale in zip(corners, random.uniform(0.2, WHOLE, 5), strict=False)
        ]
        if (cutouts := cutouts_for(wanted, SIZE, WHOLE)) is None:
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
        ([Wanted(0, 0, 1280, 300, 0.5)], None),
    ],
)
def test_the_smallest_shapes_are_chosen(wanted, shapes):
    cutouts = cutouts_for(wanted, SIZE, WHOLE)
    assert (cutouts and [each.shape for each in cutouts]) == shapes


def test_the_pictures_own_edge_cuts_nobody():
    (cutout,) = cutouts_for([Wanted(0, 100, 200, 500, 0.5)], SIZE, WHOLE)
    assert not cutout.cuts([0, 120, 150, 480], SIZE, clearance=3)
    assert cutout.cuts([100, 120, 254, 480], SIZE, clearance=3)
