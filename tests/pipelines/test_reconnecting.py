"""A camera's reader goes on, however its stream ends."""

import functools
import threading
from contextlib import contextmanager
from dataclasses import replace
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from standwatch.pipelines import source_thread
from standwatch.pipelines.backend import Ended
from standwatch.pipelines.frames import Frame
from standwatch.pipelines.inbox import Inbox
from standwatch.pipelines.portable.reader import Reader
from standwatch.pipelines.sources import resolve
from tests.broker import eventually
from tests.camera import PASSWORD, camera
from tests.running import DEMO, ffmpeg

FRAMES = 9


@contextmanager
def by_rtsp(clip):
    with camera(clip) as port:
        yield f"rtsp://admin:{PASSWORD}@127.0.0.1:{port}/hall"


@contextmanager
def by_http(clip):
    files = functools.partial(SimpleHTTPRequestHandler, directory=clip.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{clip.name}"
        server.shutdown()


@pytest.mark.parametrize("served", [by_rtsp, by_http])
def test_a_stream_that_says_it_has_ended_is_opened_again(served, tmp_path, monkeypatch):
    monkeypatch.setattr(source_thread, "_RETRY_AFTER_S", 0.01)
    small = "-frames:v", FRAMES, "-vf", "scale=160:-2", "-bf", 0, "-movflags", "faststart"
    inbox, items = Inbox(), []

    def has_played_thrice():
        items.extend(inbox.take(4, 0.1))
        assert not any(isinstance(item, Ended) for item in items)
        return len(items) > 3 * FRAMES

    with served(ffmpeg("-i", DEMO, *small, tmp_path / "hall.mp4")) as address:
        (source,) = resolve([], {"hall": address})
        reader = Reader(replace(source, looped=True), 15, inbox)
        reader.start()
        eventually(has_played_thrice)
        reader.stop()
        reader.join()
    times = [item.t for item in items if isinstance(item, Frame)]
    assert len(times) > 2 * FRAMES
    assert times == sorted(set(times))


def test_a_crash_on_a_later_connection_is_no_clean_end(monkeypatch):
    class Crashing(source_thread.SourceThread):
        def _play(self):
            if self._opened:
                raise ZeroDivisionError
            self._opened = True

    monkeypatch.setattr(source_thread, "_RETRY_AFTER_S", 0)
    inbox = Inbox()
    with pytest.raises(ZeroDivisionError):
        Crashing(*resolve(["rtsp://127.0.0.1/hall"]), inbox).run()
    assert inbox.take(1, 0) == [Ended("127.0.0.1/hall", "the reader crashed")]
