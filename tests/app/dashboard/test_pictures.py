"""Pictures from cameras that stop answering, which no real one can be made to do on cue."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from standwatch.app.dashboard import pictures
from standwatch.app.dashboard.server import Dashboard
from standwatch.app.dashboard.settings import DashboardSettings
from standwatch.app.service.status import CameraStatus, Status
from tests.app.dashboard.served import client
from tests.broker import eventually

STUCK = [f"stuck {number}" for number in range(100)]


class Cameras:
    """`once` gives one picture, and the others none until the test ends."""

    def __init__(self):
        self.asked, self.acknowledged, self.over = [], [], threading.Event()

    def status(self):
        return Status("box", cameras=tuple(map(CameraStatus, ["once", *STUCK])))

    def boxes(self):
        return []

    def acknowledge(self, incident, by):
        self.acknowledged.append(incident)

    def picture(self, camera, overlay):
        self.asked.append(camera)
        if camera == "once" and self.asked.count(camera) == 1:
            return b"a picture"
        self.over.wait()
        return None


@pytest.fixture
def served():
    cameras = Cameras()
    dashboard = Dashboard(DashboardSettings(listen="127.0.0.1:0"), cameras, None, cameras)
    dashboard.start()
    with client(dashboard.url, signed_in=False) as http:
        yield cameras, http
        dashboard.close()
    eventually(lambda: not dashboard.is_alive())
    cameras.over.set()


def look(http, *names):
    return http.post("api/pictures", json={"cameras": [[name, ""] for name in names]})


def test_stuck_cameras_hold_up_nothing_and_viewers_share_each_wait(served):
    cameras, http = served
    with ThreadPoolExecutor(20) as viewers:
        answers = list(viewers.map(lambda _: look(http, *STUCK, "unknown"), range(20)))
    assert {answer.status_code for answer in answers} == {204}
    eventually(lambda: sorted(cameras.asked) == sorted(STUCK))
    assert http.post("api/acknowledge", json={"id": "ab"}).status_code == 204
    assert cameras.acknowledged == ["ab"]
    assert len(http.get("api/status").json()["cameras"]) == 101


def test_an_old_picture_is_not_served(served, monkeypatch):
    _, http = served
    eventually(lambda: b"a picture" in look(http, STUCK[0], "once").content)
    monkeypatch.setattr(pictures, "_FRESH_S", 0)
    assert look(http, "once").status_code == 204
