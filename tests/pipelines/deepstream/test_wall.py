"""The window and the RTSP stream."""

import os
import shutil
import socket
import subprocess
import threading
import time
from contextlib import closing

import numpy as np
import pytest

from standwatch.app.outputs.wall import Wall
from standwatch.errors import UsageError
from standwatch.pipelines.analysed import Analysed
from standwatch.pipelines.backend import Ended
from standwatch.pipelines.deepstream.screens import RtspStream
from standwatch.pipelines.deepstream.settings import DeepStreamSettings
from standwatch.pipelines.frames import Frame
from standwatch.pipelines.gstreamer import Gst
from standwatch.pipelines.inbox import Inbox
from standwatch.pipelines.portable.reader import Reader
from standwatch.pipelines.sources import resolve
from standwatch.risk.monitor import Assessment
from standwatch.risk.observations import Observations, People

RED, BLUE = (255, 0, 0), (0, 0, 255)


def analysed(camera, colour, size=(320, 240)):
    image = np.full((size[1], size[0], 3), colour, np.uint8) if colour else None
    return Analysed(
        Observations(camera, 0, 0, size, People.none()), image, Assessment([], {}, [], ())
    )


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def test_a_viewer_of_the_stream_sees_every_camera():
    port, inbox = free_port(), Inbox()
    viewer = Reader(resolve([f"rtsp://127.0.0.1:{port}/standwatch"])[0], 15, inbox)
    with closing(Wall(DeepStreamSettings(rtsp_port=port))) as wall:
        wall.show(analysed("gate", RED))
        wall.show(analysed("hall", BLUE, size=(240, 320)))
        viewer.start()
        got = []
        while not any(isinstance(item, Frame | Ended) for item in got):
            got = inbox.take(1, timeout=1)
        viewer.stop()
        viewer.join()

    assert np.allclose(np.asarray(got[-1].image)[360, [320, 960]], [RED, BLUE], atol=20)
    Wall(DeepStreamSettings(rtsp_port=port)).close()  # the port was given back


def test_a_closed_stream_has_no_thread_left_drawing():
    """Python aborts if it ends while another thread is inside OpenCV."""
    port, drawing = free_port(), threading.Event()

    def draw():
        drawing.set()
        time.sleep(0.5)
        drawing.clear()
        return np.zeros((720, 1280, 3), np.uint8)

    viewer = Reader(resolve([f"rtsp://127.0.0.1:{port}/standwatch"])[0], 15, Inbox())
    with closing(RtspStream(draw, "127.0.0.1", port)):
        viewer.start()
        assert drawing.wait(30)
    was_drawing = drawing.is_set() or drawing.wait(0.5)
    viewer.stop()
    viewer.join()

    assert not was_drawing


def test_a_lost_camera_does_not_keep_its_last_picture():
    wall = Wall(DeepStreamSettings())
    wall.show(analysed("gate", RED))
    assert tuple(wall.picture()[360, 640]) == RED

    wall.show(analysed("gate", None))
    assert tuple(wall.picture()[360, 640]) == (60, 60, 60)

    wall.end("gate")
    assert not wall.picture().any()


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(UsageError, match=f"cannot serve RTSP at 127.0.0.1:{port}"):
            Wall(DeepStreamSettings(rtsp_port=port))


@pytest.mark.skipif(not Gst.ElementFactory.find("ximagesink"), reason="needs gstreamer1.0-x")
def test_a_window_with_no_display_is_an_error(monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)

    with pytest.raises(UsageError, match="cannot open a window"):
        Wall(DeepStreamSettings(display=True))


@pytest.mark.skipif(not shutil.which("Xvfb"), reason="needs Xvfb")
def test_the_window_shows_the_camera(monkeypatch):
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as screen:
        monkeypatch.setenv("DISPLAY", f":{screen.stdout.readline().strip()}")
        grabber = Gst.parse_launch(
            f"ximagesrc display-name={os.environ['DISPLAY']} show-pointer=false num-buffers=600"
            " ! video/x-raw,framerate=10/1 ! videoconvert ! video/x-raw,format=RGB"
            " ! appsink name=out"
        )
        try:
            with closing(Wall(DeepStreamSettings(display=True))) as wall:
                wall.show(analysed("gate", RED))
                grabber.set_state(Gst.State.PLAYING)
                shots = iter(grabber.get_by_name("out").pull_sample, None)
                centre = (360 * 1280 + 640) * 3
                assert any(tuple(shot.get_buffer().extract_dup(centre, 3)) == RED for shot in shots)
        finally:
            grabber.set_state(Gst.State.NULL)
            screen.terminate()
