"""A live camera that changes its resolution and jumps in time gives its recording's alert."""

import signal
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.running import DEMO, LANDS_S, events_in, ffmpeg, started, wait_until

START_S, CHANGE_S = 2.4, 1


@pytest.fixture
def address(tmp_path, request):
    small = "-preset", "ultrafast", "-crf", 18, "-r", 10, "-g", 5, "-vf"
    first = "-ss", START_S, "-t", CHANGE_S, "-i", DEMO, *small, "scale=256:144"
    rest = "-ss", START_S + CHANGE_S, "-t", 6, "-i", DEMO, *small, "scale=384:216"
    parts = [
        (ffmpeg(*first, tmp_path / "a.ts").read_bytes(), CHANGE_S),
        (ffmpeg(*rest, "-output_ts_offset", request.param, tmp_path / "b.ts").read_bytes(), 6),
    ]

    class Camera(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            with suppress(ConnectionError):
                for content, seconds in parts:
                    for at in range(0, len(content), 1880):
                        self.wfile.write(content[at : at + 1880])
                        time.sleep(seconds * 1880 / len(content))

    with ThreadingHTTPServer(("127.0.0.1", 0), Camera) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://admin:s3c@r#t@127.0.0.1:{server.server_port}/hall"
        server.shutdown()


@pytest.mark.full
@pytest.mark.parametrize("address", [0, 600], ids=["back", "on"], indirect=True)
def test_the_fall_is_the_first_alert_and_has_its_time(address, tmp_path, yolo_checkpoint):
    log = tmp_path / "events.jsonl"
    (tmp_path / "small.yaml").write_text("pose: {input_size: 384}")
    with started("run", address, "--config", tmp_path / "small.yaml", "--events", log) as process:
        try:
            wait_until(lambda: events_in(log), process)
        finally:
            process.send_signal(signal.SIGINT)
            printed = "".join(process.communicate(timeout=60))
    event = events_in(log)[0]
    assert event["kind"] == "fall"
    assert -1 < event["t"] - (LANDS_S - START_S) < 3
    assert "s3c" not in printed + log.read_text()
