"""What is written when, and what happens when it cannot be."""

import threading
from dataclasses import replace

import numpy as np
import pytest

from standwatch.app.evidence import backlog
from standwatch.app.evidence.backlog import Backlog, Job
from standwatch.app.evidence.pictures import jpeg
from standwatch.app.evidence.recorder import Recorder
from standwatch.errors import StandwatchError
from standwatch.pipelines.backend import Ended
from standwatch.pipelines.sources import resolve
from standwatch.pipelines.video_file import VideoFile
from standwatch.risk.observations import Health
from standwatch.risk.skeleton_file import Header, Recording
from tests.app.evidence.footage import alert_at, decoded, numbers_in, staged, until


def test_the_seconds_before_are_on_disk_while_those_after_are_awaited(watch, hall):
    for frame in watch.frames(resolve([str(hall)]), fps=2):
        if frame.observations.t >= 15 and not watch.alerts:
            watch.take(alert_at(frame.observations))
        elif frame.observations.t < 16.2 and watch.alerts:
            until(watch.path("clip").exists)
            assert watch.path("snapshot").exists() and watch.path("skeletons").exists()
            early = numbers_in(watch.path("clip"))

    full = numbers_in(watch.path("clip"))
    assert early[:111] == full[:111] == list(range(40, 151)) and len(early) < len(full)
    assert len(list(watch.path("clip").parent.iterdir())) == 3


def test_skeletons_keep_their_times_and_the_numbers_that_events_name(watch):
    for t in range(1000, 1040):
        frame = staged(t, size=(320, 240) if t < 1025 else (640, 360), track=t // 10, person=7)
        if t == 1020:
            watch.take(alert_at(frame.observations, track=7))
        watch.take(frame)
    watch.recorder.close()

    recording = Recording.load(watch.path("skeletons"))
    assert recording.times.tolist() == list(range(1010, 1031))
    expected = staged(0).observations
    for seen in recording.replay("hall"):
        assert seen.people.ids.tolist() == seen.faces.ids.tolist() == [7]
        assert np.allclose(seen.people.keypoints, expected.people.keypoints)
        assert np.allclose(seen.faces.points, expected.faces.points)


def test_a_replay_has_skeletons_and_a_drawn_snapshot(watch, tmp_path):
    seen = [staged(t).observations for t in range(30)]
    Recording.of_observations(Header(size=(320, 240)), seen).save(tmp_path / "hall.npz")

    watch.run(resolve([str(tmp_path / "hall.npz")]), alert_t=12)

    assert Recording.load(watch.path("skeletons")).times.tolist() == list(range(2, 23))
    assert decoded(watch.path("snapshot").read_bytes()).max() > 200
    assert not watch.path("clip").exists() and not watch.complaints


def test_a_camera_that_was_never_seen_has_nothing_to_show(watch):
    frame = staged(5)
    frame = replace(frame, observations=replace(frame.observations, health=Health.LOST))
    for item in (alert_at(frame.observations, "camera_fault"), frame, Ended("hall")):
        watch.take(item)
    watch.recorder.close()

    assert jpeg(frame, privacy=False) is None
    assert not watch.media.folder.exists() and not watch.complaints


def test_a_disk_problem_is_a_complaint(watch, hall):
    watch.media.store.write_text("a file where the folder should be")

    watch.run(resolve([str(hall)]), alert_t=15, fps=1)

    expected = "hall: the {} of an alert was not saved: Not a directory"
    assert set(watch.complaints) == set(map(expected.format, ["snapshot", "clip", "skeletons"]))


@pytest.mark.parametrize("inline", [False, True])
@pytest.mark.parametrize(("path", "why"), [("/dev/full", "No space"), ("/", "Could not open")])
def test_a_video_that_cannot_be_written_says_why(inline, path, why):
    with (
        pytest.raises(StandwatchError, match=f"cannot write {path}: {why}"),
        VideoFile(path, (64, 48), inline=inline) as video,
    ):
        for t in range(50):
            video.write(np.zeros((48, 64, 3), np.uint8), t)


@pytest.mark.parametrize(("most_jobs", "held"), [(2, 0), (100, backlog.MOST_BYTES // 2)])
def test_a_burst_is_bounded_and_a_newer_job_takes_an_older_ones_place(most_jobs, held):
    queue, busy, free = Backlog(most_jobs), threading.Event(), threading.Event()
    done, failed = [], []
    queue.add("busy", Job(lambda: busy.set() or free.wait(), failed.append), wait=False)
    assert busy.wait(60)
    for index, name in enumerate("abca"):
        queue.add(name, Job(lambda i=index: done.append(i), failed.append, held), wait=False)
    threading.Timer(0.05, free.set).start()
    queue.add("patient", Job(lambda: done.append("patient"), failed.append), wait=True)
    queue.close()

    assert done == [3, 1, "patient"]
    assert failed == ["alerts come faster than their evidence can be written"]


def test_with_no_store_no_thread_is_started():
    before, frame = set(threading.enumerate()), staged(0)
    recorder = Recorder(None, False, pytest.fail)
    recorder.take(alert_at(frame.observations))
    recorder.take(frame)
    recorder.flush()
    assert set(threading.enumerate()) <= before
    recorder.close()


def test_the_live_view_is_small_and_in_true_colour():
    frame = staged(0, np.full((2160, 3840, 3), (200, 30, 0), np.uint8), (3840, 2160))

    bare, drawn = (decoded(jpeg(frame, False, overlay)) for overlay in (False, True))

    assert bare.shape == (720, 1280, 3) and np.allclose(bare, (200, 30, 0), atol=3)
    assert not np.allclose(drawn, bare, atol=50)
