"""The supervisor's handling of alerts, over a real store and a clock that the test turns."""

import resource
import sqlite3
from contextlib import closing, contextmanager

import pytest

from standwatch.app.service import desk as desk_module
from standwatch.app.service import faults, ledger
from standwatch.app.service.desk import Desk
from standwatch.app.service.drawn_zones import DrawnZones
from standwatch.app.service.faults import CameraFaults
from standwatch.app.service.gauge import Gauge
from standwatch.app.service.ledger import Ledger
from standwatch.app.service.status import CameraStatus
from standwatch.app.service.talk import Pulse
from standwatch.app.store import database
from standwatch.app.store.store import Store
from standwatch.risk.events import Event, Instant
from standwatch.risk.observations import Health
from standwatch.risk.zones import Site, Zone


class Box:
    """It stands where the destinations do, and notes what was on disk as each message left."""

    def __init__(self, store):
        self.store, self.now, self.wall_jump = store, 0.0, 0.0

    def monotonic(self):
        return self.now

    def time(self):
        return 1.8e9 + self.now + self.wall_jump

    def start(self):
        self.sent, self.ledger, self.is_armed = [], Ledger(self.store), True
        self.desk = Desk(self.ledger, self, lambda _: None, 60)
        self.faults = CameraFaults(self.desk, ["hall"], lambda _: self.is_armed)

    def keep(self, message):
        pass

    def send(self, message, kept):
        assert (
            kept == (self.store.incident(message.incident.id) is not None)
            or message.news != "raised"
        )
        self.sent.append(message)

    def alert(self, kind="fall", level="S3"):
        event = Event.raised(Instant("hall", self.now, self.time()), 1, kind, level, 1.0, {})
        self.faults.take(event) if kind == "camera_fault" else self.desk.announce(event)
        return event

    def run(self, seconds, sight="ok"):
        for _ in range(seconds):
            self.now += 1
            if sight:
                self.faults.hear(Pulse([CameraStatus("hall", sight)], {"hall": self.now}))
            self.faults.tend()
            self.desk.remind()

    def told(self):
        return [f"{each.news} {each.incident.raised.kind}" for each in self.sent]


@pytest.fixture
def box(tmp_path, monkeypatch):
    with closing(Store(tmp_path)) as store:
        box = Box(store)
        for module in desk_module, faults:
            monkeypatch.setattr(module, "time", box)
        box.start()
        yield box


@pytest.mark.parametrize("jump", [0, -1.7e9, 1e9])
def test_an_emergency_is_repeated_until_it_is_acknowledged_whatever_the_clock_does(box, jump):
    fall = box.alert()
    box.alert("phone", "S1")
    box.wall_jump = jump
    box.run(130)
    box.desk.acknowledge(fall.id, "ann")
    box.desk.acknowledge(fall.id, "bob")
    box.run(200)
    assert box.told()[2:] == ["reminder fall", "reminder fall", "acknowledged fall"]
    assert len({message.id for message in box.sent}) == 5
    assert box.store.incident(fall.id).acknowledged_by == "ann"


def test_an_emergency_that_cleared_unanswered_still_awaits_an_answer_after_a_restart(box):
    fall = box.alert()
    box.desk.announce(fall.cleared(Instant("hall", 5, box.time()), "the person got up"))
    box.start()
    box.run(500)
    assert box.told() == ["reminder fall"] * 3
    box.desk.acknowledge(fall.id, "ann")
    assert box.desk.incidents == ()


def test_after_a_crash_an_emergency_waits_for_a_person_and_a_warning_for_good_sight(box):
    fall, _ = box.alert(), box.alert("asleep", "S2")
    box.start()
    box.run(300, "covered")
    assert [alert.kind for alert in box.desk.open] == ["fall", "asleep"]
    box.run(300)
    assert [alert.id for alert in box.desk.open] == [fall.id]
    box.desk.acknowledge(fall.id, "ann")
    box.run(1)
    assert box.store.unfinished() == []


def test_a_warning_that_is_raised_again_after_a_crash_replaces_the_old_one(box):
    box.alert("asleep", "S2")
    box.start()
    box.run(5)
    again = box.alert("asleep", "S2")
    box.run(300)
    assert box.desk.open == [again]


def test_a_camera_has_one_fault_through_a_loss_a_dead_worker_and_a_restart(box):
    box.run(3, "lost")
    box.alert("camera_fault", "S2")
    box.run(1, "lost")
    box.faults.lose_worker("the worker died")
    assert box.told() == ["raised camera_fault"]
    box.start()
    box.run(6, "lost")
    lost = box.alert("camera_fault", "S2")
    box.faults.take(lost.cleared(Instant("hall", box.now, box.time()), "the picture is back"))
    box.run(20, "slow")
    assert box.told() == []
    box.run(2)
    assert box.told() == ["cleared camera_fault"]


@pytest.mark.parametrize(
    ("sight", "after_s", "fault"), [(None, 11, "stalled"), ("slow", 1, "slow")]
)
def test_a_silent_or_slow_analysis_is_a_fault(box, sight, after_s, fault):
    box.run(1)
    box.run(after_s, sight)
    assert [alert.evidence["fault"] for alert in box.desk.open] == [fault]


def test_a_pulse_from_before_a_fault_does_not_clear_it(box):
    box.run(1)
    box.alert("camera_fault", "S2")
    box.faults.tend()
    box.run(30, "lost")
    assert box.told() == ["raised camera_fault"]


def test_a_stall_that_began_while_disarmed_is_a_fault_on_arming(box):
    box.is_armed = False
    box.faults.lose_worker("the worker died")
    box.run(5, None)
    assert box.told() == []
    box.is_armed = True
    box.run(5, None)
    assert box.told() == ["raised camera_fault"]


def test_a_restart_brings_back_only_the_latest_unanswered_emergencies(box, monkeypatch):
    falls = []
    for _ in range(5):
        box.now += 1
        falls.append(box.alert())
        box.desk.clear(falls[-1], "the person got up")
    monkeypatch.setattr(desk_module, "_MOST_UNANSWERED", 2)
    box.start()
    box.run(60)
    assert [each.incident.id for each in box.sent] == [fall.id for fall in falls[-2:]]


def test_a_locked_store_holds_up_one_alert_and_not_each(box, monkeypatch):
    monkeypatch.setattr(ledger, "time", box)
    with box.store.database.transaction() as sql:
        sql.execute("PRAGMA busy_timeout = 0")
    transaction, waits = box.store.database.transaction, []

    def slowly():
        waits.append(box.now)
        box.now += 2
        return transaction()

    with (
        closing(sqlite3.connect(box.store.media.store / database.FILE)) as other,
        monkeypatch.context() as patch,
    ):
        other.execute("BEGIN IMMEDIATE")
        patch.setattr(box.store.database, "transaction", slowly)
        alerts = [box.alert(kind) for kind in ("fall", "fight", "asleep")]
    assert (len(box.sent), len(waits)) == (3, 1)
    box.now += 30
    box.ledger.tend()
    assert [each.id for each in box.store.unfinished()] == [alert.id for alert in alerts]


def test_a_worker_that_never_gets_going_is_a_fault(box):
    box.run(40, None)
    assert box.told() == []
    box.run(10, None)
    assert box.told() == ["raised camera_fault"]


@contextmanager
def no_room():
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_what_could_not_be_stored_goes_out_and_is_stored_later(box):
    with no_room():
        fall = box.alert()
        box.desk.acknowledge(fall.id, "ann")
    assert box.told() == ["raised fall", "acknowledged fall"]
    assert box.ledger.problem
    assert box.ledger.catch_up()
    assert (box.store.incident(fall.id).acknowledged_by, box.ledger.problem) == ("ann", None)


@pytest.mark.parametrize(
    ("fps", "dropped_per_s", "sight"), [(15, 0, "ok"), (5, 0, "ok"), (7, 8, "ok"), (4, 11, "slow")]
)
def test_the_rate_and_overload_are_shown(fps, dropped_per_s, sight):
    gauge, seen = Gauge("hall"), []
    for frame in range(20 * fps):
        gauge.see(frame / fps, Health.OK, 0.1)
        seen.append(gauge.read(frame / fps, dropped_per_s * frame // fps, ()))
    assert (seen[-1].sight, seen[-1].overloaded) == (sight, bool(dropped_per_s))
    assert seen[-1].fps == pytest.approx(fps, abs=0.2)
    assert {each.sight for each in seen} == {"ok", sight}


@pytest.mark.parametrize("away_s", [3, 6, 30])
def test_a_camera_that_comes_back_is_not_slow(away_s):
    gauge, sights = Gauge("hall"), set()
    for frame in range(6 * 60):
        now = frame / 6
        if not 10 < now < 10 + away_s:
            gauge.see(now, Health.OK, 0)
        elif now >= 12 and now % 1 == 0:
            gauge.see(now, Health.LOST, 0)
        sights.add(gauge.read(now, 0, ()).sight)
    assert sights == {"ok", "lost"}


@pytest.mark.parametrize("every_s", [3, 4, 7])
def test_a_camera_that_gives_a_picture_now_and_then_is_slow(every_s):
    gauge, sights = Gauge("hall"), []
    for now in range(60):
        if now % every_s != 1:
            gauge.see(now, Health.LOST if now % every_s else Health.OK, 0)
        sights.append(gauge.read(now, 0, ()).sight)
    assert set(sights[20:]) == {"slow", "lost"}


def test_drawn_zones_last_until_the_configurations_are_changed(box):
    def zones(kind):
        return {"z": Zone(kind=kind, points=[(0, 0), (1, 0), (1, 1)])}

    def after_restart(kind):
        drawn = DrawnZones(Site(zones=zones(kind)), box.ledger)
        drawn.restore("hall")
        return drawn

    after_restart("rest").draw("hall", zones("ignore"))
    assert after_restart("rest").site.view("hall").zones == zones("ignore")
    assert after_restart("rest").site.view("yard").zones == zones("rest")
    assert after_restart("manned").site.view("hall").zones == zones("manned")
    assert after_restart("rest").site.view("hall").zones == zones("rest")
