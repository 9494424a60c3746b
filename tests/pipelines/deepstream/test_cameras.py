"""Live sources, from RTSP servers on loopback."""

import gc
import itertools
import socket
import time
from contextlib import closing

import pytest

from standwatch.app import nvidia
from standwatch.pipelines import source_thread
from standwatch.pipelines.backend import Ended, Opened, Sighting, Silence
from standwatch.pipelines.deepstream import feed
from standwatch.pipelines.deepstream.plan import FRAMES_IN_FLIGHT
from standwatch.pipelines.sources import resolve
from tests.pipelines.deepstream.blocks import RED, camera, film


def until(running, is_wanted):
    """All that comes, up to the first that is wanted."""
    passed, deadline = [], time.monotonic() + 120
    for item in running:
        passed.append(item)
        if is_wanted(item):
            return passed
        assert time.monotonic() < deadline, "it never came"
    pytest.fail("the watch ended")


def address(port, login=""):
    return f"rtsp://{login}127.0.0.1:{port}/room"


def test_a_camera_that_drops_out_is_silent_and_then_returns_while_another_carries_on(
    device, items, monkeypatch
):
    monkeypatch.setattr(source_thread, "_RETRY_AFTER_S", 0.2)
    with camera() as steady_port:
        with camera() as port:
            running = items(address(port), address(steady_port))
            name = f"127.0.0.1:{port}/room"
            before = until(running, lambda i: isinstance(i, Sighting) and i.camera == name)
        during = until(running, lambda i: isinstance(i, Silence) and i.camera == name)
        with camera(port, size=(240, 320)):
            after = until(running, lambda i: isinstance(i, Sighting) and i.size == (240, 320))
            gc.collect()
            assert device.done["connections"] > 3
            assert device.alive["nvurisrcbin"] == 2  # the failed attempts left nothing behind
            running.close()

    own = [item for item in before + during + after if item.camera == name]
    assert own[0] == Opened(name, None)
    times = [item.t for item in own[1:]]
    assert times == sorted(times)
    assert own[-1].people.boxes.tolist() == [[0, 0, 240, 320]]
    assert any(isinstance(item, Sighting) and item.camera != name for item in during)
    assert not any(isinstance(item, Ended) for item in before + during + after)


def test_a_configured_camera_that_is_absent_is_waited_for(device, configure):
    sources = resolve([], {"desk": "/dev/video99"})

    with closing(nvidia.deepstream_backend(configure()).watch(sources)) as batches:
        passed = until(itertools.chain.from_iterable(batches), lambda i: not isinstance(i, Opened))

    assert isinstance(passed[-1], Silence)


def test_a_camera_that_never_answered_ends_with_the_reason(watched):
    with socket.socket() as unused, camera(password="right") as guarded:
        unused.bind(("127.0.0.1", 0))
        notices = watched(address(unused.getsockname()[1]), address(guarded, "user:wrong@"))[1]

    assert sorted(notice.failure for (notice,) in notices.values()) == [
        "cannot connect; check the address, and that the camera is on",
        "the camera refused the login; check the user name and password",
    ]


def test_a_slow_gpu_loses_a_cameras_frames_and_falls_no_further_behind(device, items, monkeypatch):
    feeds, start = [], feed.Feed.start
    monkeypatch.setattr(feed.Feed, "start", lambda self: (feeds.append(self), start(self)))
    in_flight = []

    def hold(_batch):
        while feeds[0].unanalysed < 10:
            time.sleep(0.05)
            in_flight.append(feeds[0].lane.in_flight)

    device.on_inference = hold
    with camera() as port:
        running = items(address(port))
        sightings = (item for item in running if isinstance(item, Sighting))
        times = [sighting.t for sighting in itertools.islice(sightings, FRAMES_IN_FLIGHT + 1)]
        running.close()

    assert max(in_flight) == FRAMES_IN_FLIGHT
    assert times[-1] >= (FRAMES_IN_FLIGHT + 9) / 15


def test_files_beside_a_camera_are_analysed_whole(tmp_path, items):
    files = [film(tmp_path / f"{n}.mp4", (160, 120), [{RED: (8, 8, 40, 90)}] * 5) for n in range(5)]
    with camera() as port:
        running = items(*files, address(port))
        passed = [item for _ in files for item in until(running, lambda i: isinstance(i, Ended))]
        until(running, lambda item: isinstance(item, Sighting))
        running.close()

    recorded = [
        item.camera for item in passed if isinstance(item, Sighting) and item.size[0] == 160
    ]
    assert sorted(recorded) == sorted("01234" * 5)


def test_a_device_that_is_no_camera_ends_with_the_reason(watched):
    (ended,) = watched("/dev/null")[1]["null"]

    assert "/dev/null" in ended.failure
