import threading
from itertools import pairwise

from standwatch.pipelines.backend import Ended, Opened
from standwatch.pipelines.inbox import Inbox


def fill(inbox, camera, live, frames):
    inbox.open(camera, live)
    for index in range(frames):
        inbox.put(camera, index / 10, lambda t, _, index=index: (camera, index))
    inbox.end(camera)


def drained(inbox):
    items = []
    while not (items and isinstance(items[-1], Ended)):
        items += inbox.take(4, timeout=1)
    return items


def test_a_recording_waits_and_loses_nothing():
    inbox = Inbox()
    threading.Thread(target=fill, args=(inbox, "file", False, 100)).start()
    frames = [("file", index) for index in range(100)]
    assert drained(inbox) == [Opened("file", None), *frames, Ended("file")]


def test_a_live_camera_loses_its_oldest_frames_and_counts_them():
    inbox = Inbox()
    fill(inbox, "live", True, 100)
    _, *frames, ended = drained(inbox)
    assert 0 < ended.dropped == 100 - len(frames)
    assert frames == [("live", index) for index in range(ended.dropped, 100)]


def test_cameras_share_a_batch_evenly():
    inbox = Inbox()
    fill(inbox, "a", True, 8)
    fill(inbox, "b", True, 8)
    assert [item[0] for item in inbox.take(4, 0) if isinstance(item, tuple)] == ["a", "a", "b", "b"]


def test_overload_thins_a_camera_evenly():
    inbox, taken = Inbox(), []
    inbox.open("live", True)
    for index in range(300):
        inbox.put("live", index / 15, lambda *_, index=index: index)
        if index % 3 == 0 and index > 20:
            taken += inbox.take(4, 0)
    frames = [item for item in taken if isinstance(item, int)]
    assert {after - before for before, after in pairwise(frames)} == {3}
