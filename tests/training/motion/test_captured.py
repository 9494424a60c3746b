import numpy as np
import pytest

from standwatch.errors import StandwatchError
from standwatch.training.motion.captured import captured_motions


@pytest.mark.full
def test_every_archive_gives_people_on_the_floor_with_left_and_right_correct(data):
    motions = list(captured_motions(data / "skeleton"))
    assert len(motions) > 300
    assert [motion.name for motion in motions if motion.fall] == [
        "cml-cmu-clips/falling",
        "quaternius-ual/Death01",
    ]
    archives = {}
    for motion in motions:
        assert np.isfinite(motion.joints).all()
        archives.setdefault(motion.name.split("/")[0], []).append(motion.joints)
    assert len(archives) == 6
    for takes in archives.values():
        joints = np.concatenate(takes)
        # A knee bends backward, which is about the axis from the right hip to the left.
        bend = np.cross(joints[:, 13] - joints[:, 11], joints[:, 15] - joints[:, 13])
        bent = np.linalg.norm(bend, axis=1) > 0.09  # about 30 degrees: a straight knee has no sign
        assert np.mean(np.sum(bend * (joints[:, 11] - joints[:, 12]), axis=1)[bent] > 0) > 0.9
        ears, shoulders = joints[:, 3] - joints[:, 4], joints[:, 5] - joints[:, 6]
        assert np.mean(np.sum(ears * shoulders, axis=1) > 0) > 0.95
        assert 1.2 < np.percentile(joints[:, 0, 2], 75) < 1.85
        assert np.median(joints[:, 15:, 2].min(axis=1)) < 0.15


def test_a_missing_archive_is_named(tmp_path):
    with pytest.raises(StandwatchError, match=r"cmu\.tar\.xz"):
        next(captured_motions(tmp_path))
