"""Live sources. The seconds kept are fewer than the product's, for these run in real time."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import cv2
import pytest

from standwatch.app.evidence import history
from standwatch.pipelines.sources import resolve
from standwatch.risk.observations import Health
from standwatch.risk.skeleton_file import Recording
from tests.app.evidence.footage import (
    H264,
    alert_at,
    number_of,
    numbered,
    numbers_in,
    probed,
    slices_in,
    until,
)

EACH_SECOND = f"{H264} -g 10"


@pytest.fixture
def serve():
    servers = []

    def serve(clip):
        command = [sys.executable, Path(__file__).parents[2] / "rtsp_server.py", clip, "0"]
        servers.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        return resolve([f"rtsp://127.0.0.1:{int(servers[-1].stdout.readline())}/hall"])

    yield serve
    for server in servers:
        server.kill()
        server.communicate()


def test_a_camera_that_drops_and_returns_larger(watch, serve, tmp_path, monkeypatch):
    """The server says only once how to decode its stream, and ends it with its file."""
    monkeypatch.setattr(history, "BEFORE_S", 1)
    monkeypatch.setattr(history, "AFTER_S", 1000)
    small = numbered(tmp_path / "small.mp4", 3, EACH_SECOND)
    large = numbered(tmp_path / "large.mp4", 10, EACH_SECOND, (320, 180), first=100)
    playing = tmp_path / "playing.mp4"
    playing.symlink_to(small)
    last = None
    frames = watch.frames(serve(playing), fault_after_s=0)
    for frame in frames:
        if frame.image is not None and number_of(frame.image) < 100:
            if last is None:
                playing.unlink()
                playing.symlink_to(large)
            last = number_of(frame.image)
        elif frame.image is not None and number_of(frame.image) >= 105:
            until(watch.path("clip").exists)
            first_clip = watch.path("clip").rename(tmp_path / "first.mp4")
            break
    frames.close()

    assert watch.alerts[0].kind == "camera_fault"
    assert number_of(cv2.imread(str(watch.path("snapshot")))) == last
    before = numbers_in(first_clip)
    assert before[0] in (10, 20) and before == list(range(before[0], 30))
    assert slices_in(first_clip) == slices_in(small)[before[0] :]
    numbers = numbers_in(watch.path("clip"))
    assert numbers == sorted(numbers) and {25, 29, 100, 104} <= set(numbers)
    replayed = list(Recording.load(watch.path("skeletons")).replay("hall"))
    assert {seen.health for seen in replayed} == {Health.OK, Health.LOST}
    assert not watch.complaints


def test_a_looped_file_is_copied_across_its_end(watch, tmp_path, monkeypatch):
    monkeypatch.setattr(history, "BEFORE_S", 1.5)
    monkeypatch.setattr(history, "AFTER_S", 1.5)
    (file,) = resolve([str(numbered(tmp_path / "loop.mp4", 1, EACH_SECOND))])
    frames = watch.frames([replace(file, looped=True)])
    for frame in frames:
        if frame.observations.t >= 2.8 and not watch.alerts:
            watch.take(alert_at(frame.observations))
        if watch.alerts and frame.observations.t > watch.alerts[0].t + 2:
            break
    frames.close()

    copied = slices_in(watch.path("clip"))
    assert len(copied) > 10 and copied == (slices_in(file.path) * 6)[: len(copied)]
    assert 2.5 < float(probed(watch.path("clip"), "format=duration")["format"]["duration"]) < 6
