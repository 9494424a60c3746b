"""Generated moments of everyday life that pass for a fall with the `body` network alone."""

from contextlib import closing

import numpy as np
import pytest

from standwatch.app.config import load_config
from standwatch.engines.openvino_engine import OpenVinoEngine
from standwatch.risk.settings import load_monitor
from standwatch.training.motion.ordinary_life import one_person
from standwatch.training.synthetic.room import room_recording


@pytest.mark.parametrize(
    ("seed", "t"),
    [(1110, 82), (1138, 140), (1059, 5)],
    ids=["sitting down", "garbled on a chair", "stooping"],
)
def test_they_raise_nothing_by_default(seed, t):
    recording = room_recording(one_person(seed, 300), np.random.default_rng([seed, 7]))
    frames = [seen for seen in recording.replay("room") if -10 < seen.t - t < 3]
    with closing(load_monitor(load_config().rules, [], OpenVinoEngine)) as monitor:
        assessments = monitor.update(frames)
    scores = [r.scores["body"]["fall"] for each in assessments for r in each.readings.values()]
    assert max(scores) > 0.7
    assert [event for each in assessments for event in each.events] == []
