import numpy as np
import pytest

from standwatch.errors import StandwatchError
from standwatch.risk.observations import Faces, Health, Objects, Observations, People
from standwatch.risk.skeleton_file import Header, Label, Recording


@pytest.fixture
def saved(tmp_path):
    rng = np.random.default_rng(0)
    two = People(np.array([3, 9]), rng.random((2, 4)), rng.random(2), rng.random((2, 17, 3)))
    frames = [
        Observations("hall", 0.0, 0, (4, 3), two),
        Observations("hall", 1.0, 0, (4, 3), People.none(), health=Health.LOST),
        Observations("hall", 1.5, 0, (4, 3), two[[1]], health=Health.FROZEN),
    ]
    header = Header(size=(4, 3), labels=(Label(name="fall", start=0, end=1),))
    Recording.of_observations(header, frames).save(tmp_path / "hall.npz")
    return tmp_path / "hall.npz", frames


def test_a_recording_replays_as_it_was_seen(saved):
    path, frames = saved
    for seen, again in zip(frames, Recording.load(path).replay("hall"), strict=True):
        assert (again.t, again.health, again.size) == (seen.t, seen.health, seen.size)
        assert np.array_equal(again.people.ids, seen.people.ids)
        assert np.array_equal(again.people.keypoints, seen.people.keypoints)


@pytest.mark.parametrize("kept", [0, 10, 1500])
def test_a_truncated_file_is_named(saved, kept):
    path, _ = saved
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(StandwatchError, match=r"hall\.npz"):
        Recording.load(path)


def test_what_else_was_seen_is_replayed_in_its_frame(tmp_path):
    phone = Objects(np.array(["phone"]), np.ones((1, 4)), np.array([0.5]))
    extras = [{}, {"objects": phone, "faces": Faces(np.array([3]), np.ones((1, 70, 3)))}, {}]
    frames = [Observations("hall", t, 0, (4, 3), People.none(), **e) for t, e in enumerate(extras)]
    Recording.of_observations(Header(size=(4, 3)), frames).save(tmp_path / "hall.npz")
    again = list(Recording.load(tmp_path / "hall.npz").replay("hall"))
    assert [seen.objects.labels.tolist() for seen in again] == [[], ["phone"], []]
    assert [seen.faces.ids.tolist() for seen in again] == [[], [3], []]
