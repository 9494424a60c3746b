import json
import subprocess
import sys
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from standwatch.app import wording
from standwatch.app.delivery.mqtt import report
from standwatch.app.delivery.mqtt.fleet import MOST_BOXES, Fleet
from standwatch.errors import UsageError
from tests.app.delivery.parts import Service, cleared, raised
from tests.broker import eventually

SHIP = replace(Service("ship").now, incidents=(raised().incident, cleared(raised()).incident))
WRITTEN = report.written(SHIP, "https://ship.invalid/")
ANOTHER_BOX = """
import sys, time
from standwatch.app.config import Config
from standwatch.app.delivery.dispatch import Dispatch
from tests.app.delivery.parts import Service
config = Config(box="ship", mqtt={"host": "127.0.0.1", "port": int(sys.argv[1])})
Dispatch(config, None, Service("ship")).start()
time.sleep(120)
"""


def fleet_that_heard(payload=WRITTEN, retained=False):
    fleet = Fleet("office", 30)
    fleet.set_connected(True, 0)
    fleet.hear("ship", "status", payload, retained, 0)
    return fleet


@pytest.fixture
def office(broker, serve):
    fleet = {"fleet": True, "silent_s": 600}
    return serve("office", mqtt={"host": "127.0.0.1", "port": broker.port, **fleet})


def test_one_box_shows_another_and_acknowledges_for_it(broker, office, serve):
    fall, name = raised().incident, "Ægir/2"
    with pytest.raises(UsageError, match="not heard"):
        office.dispatch.acknowledge_elsewhere(name, fall.id, "Li")
    ship = serve(name, {"incidents": (fall,)}, mqtt={"host": "127.0.0.1", "port": broker.port})
    (shown,) = eventually(office.dispatch.boxes)
    assert (shown.status, shown.silent) == (ship.now, False)
    office.dispatch.acknowledge_elsewhere(name, fall.id, "Li")
    eventually(lambda: office.dispatch.boxes()[0].status.incidents[0].acknowledged_by)
    assert ship.dispatch.boxes() == []

    broker.stop()
    eventually(lambda: office.destination.problem and office.dispatch.boxes()[0].status.problems)
    with pytest.raises(UsageError):
        office.dispatch.acknowledge_elsewhere(name, fall.id, "Li")


def test_a_killed_box_is_silent_by_its_last_will_until_it_is_retired(broker, office, pytestconfig):
    command = [sys.executable, "-c", ANOTHER_BOX, str(broker.port)]
    with subprocess.Popen(command, cwd=pytestconfig.rootpath) as ship:
        try:
            assert not eventually(office.dispatch.boxes)[0].silent
        finally:
            ship.kill()
    eventually(lambda: office.dispatch.boxes()[0].silent)
    broker.subscriber().publish("standwatch/ship/status", b"", retain=True)
    eventually(lambda: not office.dispatch.boxes())


@pytest.mark.parametrize(("retained", "ago"), [(False, 31), (True, None)])
def test_a_box_that_is_not_heard_goes_silent(retained, ago):
    fleet = fleet_that_heard(retained=retained)
    assert not fleet.boxes(29)[0].silent
    fleet.hear("ship", "status", WRITTEN, True, 30)
    assert [(each.silent, each.heard_s_ago) for each in fleet.boxes(31)] == [(True, ago)]
    fleet.hear("ship", "status", WRITTEN, False, 32)
    assert [(each.silent, each.status) for each in fleet.boxes(33)] == [(False, SHIP)]


@pytest.mark.parametrize(("lost_at", "silent"), [(10, False), (40, True)])
def test_losing_the_broker_neither_blames_nor_clears_a_box(lost_at, silent):
    fleet = fleet_that_heard()
    fleet.set_connected(False, lost_at)
    assert fleet.boxes(500)[0].silent == silent
    assert "lost the broker" in fleet.boxes(500)[0].status.problems[0]
    fleet.set_connected(True, 500)
    assert (fleet.boxes(501)[0].silent, fleet.boxes(531)[0].silent) == (silent, True)


def test_the_wills_that_a_brokers_restart_sets_off_blame_no_box():
    fleet = fleet_that_heard()
    fleet.hear("ship", "availability", b"offline", False, 1)
    fleet.set_connected(False, 1.1)
    fleet.set_connected(True, 5)
    fleet.hear("ship", "availability", b"offline", True, 5)
    assert (fleet.boxes(10)[0].silent, fleet.boxes(36)[0].silent) == (False, True)


def test_a_box_that_is_stuck_is_silent_though_it_is_heard():
    fleet = fleet_that_heard()
    fleet.hear("ship", "status", report.written(SHIP.stuck(), None), False, 1)
    assert fleet.boxes(2)[0].silent
    fleet.hear("ship", "status", WRITTEN, False, 3)
    assert not fleet.boxes(4)[0].silent


def test_a_box_that_died_before_we_started_is_silent_at_once():
    fleet = fleet_that_heard(retained=True)
    fleet.hear("ship", "availability", b"offline", True, 0)
    assert fleet.boxes(0)[0].silent


@pytest.mark.parametrize(
    "payload",
    [b"\xff", b"[" * 100_000, WRITTEN.replace(b'"ship"', b'"office"'), b'{"format": 2}'],
    ids=["binary", "deep", "impostor", "later"],
)
def test_a_status_that_cannot_be_read_is_a_problem_and_hides_no_alert(payload):
    fleet = fleet_that_heard()
    fleet.hear("ship", "status", payload, False, 1)
    (shown,) = fleet.boxes(2)
    assert "cannot be read" in shown.status.problems[0]
    assert (shown.status.box, shown.status.incidents) == ("ship", SHIP.incidents)


@given(
    st.sampled_from(["raised", "cleared"]),
    st.sampled_from(["kind", "state", "time", "t", "track", "score", "evidence", "level"]),
    st.sampled_from([None, "x", "cleared", 1e300, -1, float("nan"), 10**400, {}, {"for_s": "x"}]),
)
def test_whatever_is_accepted_from_another_box_can_be_shown(which, key, value):
    fields = json.loads(WRITTEN) | {"url": "javascript:alert(1)"}
    fields["status"]["incidents"][1][which][key] = value
    (shown,) = fleet_that_heard(json.dumps(fields).encode()).boxes(1)
    assert shown.url is None
    assert shown.status.problems or len(shown.status.incidents) == 2
    for each in shown.status.incidents:
        for event in filter(None, (each.raised, each.cleared)):
            assert wording.reason(event) and json.loads(event.to_json())


def test_boxes_and_their_alerts_are_bounded_and_emergencies_are_kept():
    flood = replace(SHIP, incidents=(*SHIP.incidents, *(raised("S1").incident for _ in range(300))))
    fleet = fleet_that_heard(report.written(flood, None))
    kept = fleet.boxes(0)[0].status.incidents
    assert len(kept) == report.MOST_INCIDENTS
    assert all(each in kept for each in SHIP.incidents)
    for number in range(2 * MOST_BOXES):
        fleet.hear(str(number), "status", b"?", False, 0)
    assert len(fleet.boxes(0)) == MOST_BOXES
