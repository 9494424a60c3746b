"""Live sources. The seconds kept are fewer than the product's, for these run in real time."""

import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import cv2
import pytest

from standwatch.app.evidence import history
from standwatch.pipelines import source_thread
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
from tests.running import pictures_in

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
    monkeypatch.setattr(source_thread, "_RETRY_AFTER_S", 0.3)
    small = numbered(tmp_path / "small.mp4", 3, EACH_SECOND)
    large = numbered(tmp_path / "large.mp4", 10, EACH_SECOND, (320, 180), first=100)
    playing = tmp_path / "playing.mp4"
    playing.symlink_to(small)
    last = None
    frames = watch.frames(serve(playing), fault_after_s=0)
    for frame in frames:
        if frame.image is None:
            if not playing.exists():
                playing.symlink_to(large)
        elif number_of(frame.image) < 100:
            playing.unlink(missing_ok=True)
            last = number_of(frame.image)
        elif number_of(frame.image) >= 105:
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
    assert 1.5 < float(probed(watch.path("clip"), "format=duration")["format"]["duration"]) < 8


class MjpegCamera(BaseHTTPRequestHandler):
    """It stamps nothing."""

    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=next")
        self.end_headers()
        with suppress(OSError):
            for picture in self.server.pictures:
                still = cv2.imencode(".jpg", picture)[1].tobytes()
                self.wfile.write(b"--next\r\nContent-Type: image/jpeg\r\n\r\n" + still + b"\r\n")
                time.sleep(0.1)


def test_an_mjpeg_camera_starts_at_once_and_gets_a_clip(watch, hall):
    with HTTPServer(("127.0.0.1", 0), MjpegCamera) as server:
        server.pictures = pictures_in(hall)
        threading.Thread(target=server.handle_request, daemon=True).start()
        frames = watch.frames(resolve([f"http://127.0.0.1:{server.server_port}/"]))
        frame = next(frame for frame in frames if frame.observations.t > 1)
        watch.take(alert_at(frame.observations))
        frames.close()

    numbers = numbers_in(watch.path("clip"))
    assert numbers == sorted(numbers) and numbers[0] == 0
    assert number_of(frame.image) - 3 <= numbers[-1] and number_of(frame.image) < 250
