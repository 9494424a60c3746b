"""The benchmarks' arithmetic, and the peer's side, which an upgrade of its libraries can break."""

import importlib
from pathlib import Path

import numpy as np
import pytest

from standwatch.risk.observations import People
from tests.running import DEMO, LANDS_S


@pytest.fixture
def benchmark(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "benchmarks")
    return importlib.import_module


@pytest.fixture
def wide_box(benchmark):
    return benchmark("wide_box")


@pytest.mark.full
def test_the_peer_sees_the_demos_fall(yolo_checkpoint, wide_box):
    (seen,) = wide_box.sightings([DEMO])
    assert wide_box.alert_times(seen, 0)[0] == pytest.approx(LANDS_S, abs=1)


@pytest.mark.parametrize(("wait_s", "times"), [(0, [1, 8]), (1, [2])])
def test_a_wide_box_alerts_once_until_it_has_stayed_tall(wide_box, wait_s, times):
    seen = [(t, 1, shape == "_") for t, shape in enumerate("|___|_||_|")]
    assert wide_box.alert_times(seen, wait_s) == times


@pytest.mark.parametrize("capacity", [0, 1, 2, 5, 9, 40, 128])
def test_the_search_ends_at_the_most_cameras_held(benchmark, capacity):
    cameras = benchmark("performance.cameras")
    trials = cameras.climbed(lambda n: cameras.Trial(n, 0, 0, 100 + 999 * (n > capacity)), 2, 2)
    assert max((each.cameras for each in trials if each.is_held), default=0) == capacity


@pytest.mark.parametrize(("capacity", "tried"), [(9, [4]), (2, [4, 3, 2]), (0, [4, 3, 2, 1])])
def test_a_count_is_lowered_until_it_is_held(benchmark, capacity, tried):
    cameras = benchmark("performance.cameras")
    trials = cameras.lowered(lambda n: cameras.Trial(n, 0, 0, 100 + 999 * (n > capacity)), 4)
    assert [each.cameras for each in trials] == tried


def standing(*lefts):
    boxes = np.array([[left, 0, left + 100, 200] for left in lefts], np.float32).reshape(-1, 4)
    joints = np.tile(np.column_stack([boxes[:, :2], np.ones(len(boxes))])[:, None], (1, 17, 1))
    return People.untracked(boxes, np.full(len(boxes), 0.9), joints)


def test_agreement_counts_the_missed_the_misplaced_and_the_late(benchmark):
    agreement = benchmark("performance.agreement")
    same, twin, moved, missed = agreement.similarities(standing(0, 5, 300, 600), standing(0, 310))
    assert (same, twin, missed) == (1, None, None)
    assert moved == pytest.approx(0.64, abs=0.02)
    found = [standing()] * 3 + [standing(0)] * 12
    assert list(agreement.newcomer_delays([standing(0, 300)] * 15, found)) == [0.2, np.inf]
