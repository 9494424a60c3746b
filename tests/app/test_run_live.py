"""`standwatch run` on a real RTSP server."""

import signal

import pytest

from tests.camera import PASSWORD, camera, camera_clip
from tests.running import events_in, standwatch, started, wait_until


@pytest.fixture(scope="module")
def clip(tmp_path_factory, yolo_checkpoint):
    return camera_clip(tmp_path_factory.mktemp("live"))


def test_a_stream_gives_its_files_alert_and_its_loss_is_a_fault(clip, tmp_path):
    standwatch("run", clip, "--events", tmp_path / "file.jsonl")
    (expected,) = events_in(tmp_path / "file.jsonl")
    log = tmp_path / "live.jsonl"

    def has(kind, state):
        return lambda: any((e["kind"], e["state"]) == (kind, state) for e in events_in(log))

    with camera(clip) as port:
        process = started("run", f"rtsp://admin:{PASSWORD}@127.0.0.1:{port}/hall", "--events", log)
        try:
            wait_until(has("fall", "raised"), process)
        except AssertionError:
            process.kill()
            raise
    try:
        wait_until(has("camera_fault", "raised"), process)
        with camera(clip, port):
            wait_until(has("camera_fault", "cleared"), process)
    finally:
        process.send_signal(signal.SIGINT)
        printed = "".join(process.communicate(timeout=60))
    events = events_in(log)
    assert (events[0]["kind"], events[0]["level"]) == (expected["kind"], expected["level"])
    assert events[0]["t"] == pytest.approx(expected["t"], abs=0.5)
    assert [event["t"] for event in events] == sorted(event["t"] for event in events)
    assert process.returncode == 0
    assert "s3c" not in printed + log.read_text()


def test_a_wrong_password_is_named(clip):
    with camera(clip) as port:
        result = standwatch("run", f"rtsp://admin:wrong@127.0.0.1:{port}/hall")
    assert result.returncode == 1
    assert "refused the login" in result.stderr


def test_a_configured_camera_that_starts_late_is_a_fault_until_it_does(clip, tmp_path):
    with camera(clip) as port:
        address = f"rtsp://admin:{PASSWORD}@127.0.0.1:{port}/hall"
    (tmp_path / "site.yaml").write_text(f"cameras:\n  hall: {address}\n")
    log = tmp_path / "events.jsonl"
    process = started("run", "--config", tmp_path / "site.yaml", "--events", log)
    try:
        wait_until(lambda: events_in(log), process)
        with camera(clip, port):
            wait_until(lambda: len(events_in(log)) >= 2, process)
    finally:
        process.terminate()
        _, notes = process.communicate(timeout=60)
    told = [(event["camera"], event["kind"], event["state"]) for event in events_in(log)[:2]]
    assert told == [("hall", "camera_fault", "raised"), ("hall", "camera_fault", "cleared")]
    assert "cannot connect" in notes
