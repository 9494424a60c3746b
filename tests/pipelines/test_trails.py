import numpy as np
import pytest

from standwatch.pipelines.trails import Trails


@pytest.mark.parametrize(("gap_s", "is_followed"), [(0.2, True), (0.4, False)])
def test_no_trail_crosses_a_gap_that_flow_cannot_follow(gap_s, is_followed):
    trails = Trails()
    for step, t in enumerate([0, 0.2, 0.4, 0.4 + gap_s]):
        picture = np.zeros((180, 320, 3), np.uint8)
        picture[60:120, 20 * step : 20 * step + 40] = 200
        trails.see(t, picture)
    assert bool(len(trails.starts())) == is_followed
