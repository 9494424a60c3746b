"""`standwatch serve` on a real RTSP server and broker, while things break. See also --full."""

import json
import os
import random
import resource
import signal
import socket
import time
from contextlib import closing

import psutil
import pytest

from standwatch.app.store.store import Store
from tests.app.dashboard.served import client
from tests.broker import Broker, eventually
from tests.camera import PASSWORD, camera, camera_clip
from tests.running import standwatch
from tests.serving import Service


@pytest.fixture(scope="module")
def clip(tmp_path_factory, yolo_checkpoint):
    return camera_clip(tmp_path_factory.mktemp("live"))


@pytest.fixture
def broker(tmp_path):
    with Broker(tmp_path / "broker") as broker:
        yield broker


def box(folder, broker, **cameras):
    mqtt = {"host": "127.0.0.1", "port": broker.port}
    return Service(folder, cameras={k: str(v) for k, v in cameras.items()}, mqtt=mqtt, fps=8)


def address(port):
    return f"rtsp://admin:{PASSWORD}@127.0.0.1:{port}/hall"


def next_news(listener, news, kind, **facts):
    """Waits for one that has not come yet."""
    heard, wanted = len(listener.alerts()), {"news": news, "kind": kind, **facts}.items()
    return lambda: eventually(
        lambda: next((m for m in listener.alerts()[heard:] if wanted <= m.items()), None), 120
    )


def stored(service):
    lines = standwatch("events", "--store", service.folder / "store", "--json")
    assert lines.returncode == 0, lines.stderr
    return {(event["id"], event["state"]) for event in map(json.loads, lines.stdout.splitlines())}


def health(service):
    with client(service.url, signed_in=False) as http:
        return http.get("health").status_code


def worker_of(service):
    return psutil.Process(service.process.pid).children()[0]


def test_a_lost_camera_and_a_lost_worker_are_faults_and_the_watch_resumes(
    clip, broker, tmp_path, request, monkeypatch
):
    full, listener = request.config.getoption("full"), broker.subscriber()
    systemd = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
    systemd.bind(f"\0standwatch-test-{os.getpid()}")
    monkeypatch.setenv("NOTIFY_SOCKET", f"@standwatch-test-{os.getpid()}")
    with camera(clip) as port:
        pass
    service = box(tmp_path, broker, hall=address(port), still=clip)
    with closing(systemd), service:
        with camera(clip, port):
            next_news(listener, "raised", "fall", camera="hall")()
            eventually(lambda: health(service) == 200)
            lost = next_news(listener, "raised", "camera_fault", camera="hall")
        stopped = time.monotonic()
        assert lost()["evidence"]["fault"] == "lost"
        assert health(service) == 503
        time.sleep(max(stopped + 30 * full - time.monotonic(), 0))
        with camera(clip, port):
            returned = time.monotonic()
            next_news(listener, "cleared", "camera_fault", camera="hall")()
            print(
                f"The fault cleared {time.monotonic() - returned:.1f} s after the camera's return"
            )
            next_news(listener, "raised", "fall", camera="hall")()
            faults = [m for m in listener.alerts() if m["kind"] == "camera_fault"]
            assert not [m for m in faults if m["camera"] == "still"]

            for blow in [signal.SIGKILL, *[signal.SIGSTOP] * full]:
                stalled = next_news(listener, "raised", "camera_fault", camera="still")
                worker_of(service).send_signal(blow)
                assert stalled()["evidence"]["fault"] == "stalled"
                next_news(listener, "cleared", "camera_fault", camera="still")()
        assert [systemd.recv(10), systemd.recv(10)] == [b"READY=1", b"WATCHDOG=1"]
    assert service.process.returncode == 0
    written = [path.read_bytes() for path in (tmp_path / "store").rglob("*") if path.is_file()]
    written += [(tmp_path / "serve.log").read_bytes(), *listener.payloads("#")]
    assert not any(b"s3c@" in each or b"s3c%40" in each for each in written)


def test_no_event_is_lost_to_kills_or_a_broker_outage(clip, broker, tmp_path, request):
    kills, chance = 20 if request.config.getoption("full") else 2, random.Random(7)
    listener, service = broker.subscriber(), box(tmp_path, broker, hall=clip)

    def heard():
        return {(m["id"], m["news"]) for m in listener.alerts() if m["news"] == m["state"]}

    def falls():
        with closing(Store(tmp_path / "store")) as store:
            return {each.id for each in store.unfinished() if each.raised.kind == "fall"}

    for kill in range(kills):
        service.start()
        before = falls()
        if outage := kill % 10 == 0:
            broker.stop()
        if outage or chance.random() < 0.5:  # else at any moment, not just after an alert
            eventually(lambda before=before: falls() - before)
            time.sleep(chance.expovariate(20))
        else:
            time.sleep(chance.uniform(0, 12))
        children = psutil.Process(service.process.pid).children()
        service.process.kill()
        service.process.wait()
        eventually(lambda children=children: not any(map(_is_running, children)))
        assert heard() <= stored(service)
        if outage:
            broker.start()
    with service:
        kept = stored(service)
        eventually(lambda: kept <= heard())
    assert heard() <= stored(service)
    assert kept
    print(f"{len(kept)} events were stored and announced, over {kills} kills")


def _is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_alerts_go_out_when_nothing_can_be_written_and_are_stored_later(clip, broker, tmp_path):
    listener = broker.subscriber()
    with box(tmp_path, broker, hall=clip) as service:
        eventually(lambda: health(service) == 200)

        def limit_files(size):
            for process in service.process, worker_of(service):
                resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

        limit_files(1)
        failing = next_news(listener, "raised", "system_fault")
        fall = next_news(listener, "raised", "fall")()
        assert failing()["evidence"]["fault"] in ("store", "evidence")
        assert health(service) == 503
        assert (fall["id"], "raised") not in stored(service)
        limit_files(resource.RLIM_INFINITY)
        eventually(lambda: (fall["id"], "raised") in stored(service))
