"""The running service: it hears the worker and the people, and knows how things stand."""

import threading
import time
from collections.abc import Mapping
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from datetime import datetime
from queue import Empty, SimpleQueue

from standwatch.app.delivery.dispatch import Dispatch
from standwatch.app.outputs.bnwas.output import Bnwas
from standwatch.app.readiness import check_ready
from standwatch.app.service import talk
from standwatch.app.service.arming import Arming
from standwatch.app.service.desk import Desk
from standwatch.app.service.drawn_zones import DrawnZones
from standwatch.app.service.faults import CameraFaults, settle_system_faults
from standwatch.app.service.housekeeping import Housekeeper
from standwatch.app.service.ledger import Ledger
from standwatch.app.service.live_view import LiveView
from standwatch.app.service.problems import Problems
from standwatch.app.service.ship_speed import ShipSpeed
from standwatch.app.service.status import Status
from standwatch.app.service.worker_process import Death, WorkerProcess
from standwatch.app.store.incident import Verdict
from standwatch.app.wording import alert_line, printable
from standwatch.errors import UsageError
from standwatch.risk.events import CAMERA_FAULT, SYSTEM_FAULT, Event, Instant
from standwatch.risk.zones import View, Zone

_TEND_EVERY_S, _STUCK_AFTER_S = 0.25, 20.0
_SWITCHES = "switches 1"


class Supervisor:
    """It implements `Controls`. One lock orders all changes, and `status` needs none."""

    def __init__(self, job: talk.Job, ledger: Ledger, stack: ExitStack) -> None:
        config, self._job, self._ledger = job.config, job, ledger
        self._lock, self._began = threading.RLock(), time.monotonic()
        self._status = Status(config.box, ("it is starting",))
        self._reports = SimpleQueue[object]()
        self._restarts, self._has_watched = 0, False
        self._stepped = self._began
        self._arming = Arming(config.arming, self.note)
        self._arming.switched_off = ledger.read(lambda store: store.recall(_SWITCHES)) or {}
        names = [source.name for source in job.sources]

        self._zones = DrawnZones(config.site, ledger)
        for name in names:
            if not self._zones.restore(name):
                self.note(f"The configuration's new zones for {name} replace those that were drawn")
        for note in check_ready(self._next_job().config, job.sources, serving=True):
            self.note(note)
        self._bnwas = stack.enter_context(closing(Bnwas(config.bnwas, names, self.note)))
        nmea = config.ship_speed
        self._speed = stack.enter_context(closing(ShipSpeed(nmea))) if nmea else None
        database = ledger.store.database if ledger.store else None
        self.dispatch = stack.enter_context(closing(Dispatch(config, database, self)))
        self._desk = Desk(ledger, self.dispatch, self._tell, config.remind_s)
        self._faults = CameraFaults(self._desk, names, self._arming.wants)
        for alert in self._desk.open:
            self._bnwas.take(alert)
        housekeeper = stack.enter_context(closing(Housekeeper(ledger.store, config.store)))
        self.problems = Problems(ledger, housekeeper, self.dispatch, self._bnwas, self._speed)
        self._worker = WorkerProcess(self._next_job, self._reports)
        self._live_view = LiveView(self._worker.tell)
        stack.callback(self._stop_watching)

    def step(self) -> None:
        """Call it over and over, from the main thread."""
        self._stepped = time.monotonic()
        due = self._stepped + _TEND_EVERY_S
        with self._lock:
            if self._job.sources:
                self._worker.tend()
            self._tend()
        with suppress(Empty):
            while (left_s := due - time.monotonic()) > 0:
                self._hear(self._reports.get(timeout=left_s))

    def note(self, text: str) -> None:
        self._ledger.note(text)
        _log(text)

    def status(self) -> Status:
        """Other threads go on showing it while this one hangs, as on a disk that never answers."""
        is_stuck = time.monotonic() - self._stepped > _STUCK_AFTER_S
        return self._status.stuck() if is_stuck else self._status

    def acknowledge(self, incident: str, by: str) -> None:
        with self._lock:
            self._desk.acknowledge(incident, by)
            self._worker.tell(talk.Acknowledged(incident))
            self._tend()

    def judge(self, incident: str, verdict: Verdict | None, by: str) -> None:
        with self._lock:
            self._desk.judge(incident, verdict)
            if verdict:
                self.acknowledge(incident, by)
            self._tend()

    def arm(self, name: str, armed: bool, by: str) -> None:
        with self._lock:
            if self._arming.switch(name, armed, by):
                self._ledger.remember(_SWITCHES, self._arming.switched_off)
                self._tend()

    def picture(self, camera: str, overlay: bool = True) -> bytes | None:
        return self._live_view.next(talk.PictureWish(self._known(camera), overlay))

    def view(self, camera: str) -> View:
        view = self._zones.site.view(self._known(camera))
        return View(zones=view.zones, floor=view.floor)

    def set_zones(self, camera: str, zones: Mapping[str, Zone], by: str) -> None:
        with self._lock:
            site = self._zones.site.with_zones(self._known(camera), zones)
            config = self._job.config.model_copy(update={"site": site})
            check_ready(config, self._job.sources, serving=True)
            self._zones.draw(camera, zones)
            self._worker.tell(talk.Rezone(camera, dict(zones)))
            drawn = ", ".join(f"{name} ({zone.kind})" for name, zone in zones.items())
            self.note(f"{by} changed the zones of {camera} to: {drawn or 'none'}")

    def _known(self, camera: str) -> str:
        if camera not in self._faults.cameras:
            raise UsageError(f"there is no camera called '{camera}'")
        return camera

    def _next_job(self) -> talk.Job:
        config = self._job.config.model_copy(update={"site": self._zones.site})
        return replace(self._job, config=config, arming=self._arming.states)

    def _hear(self, report: object) -> None:
        if isinstance(report, talk.Picture):
            self._live_view.show(report)
            return
        with self._lock:
            match report:
                case talk.Pulse():
                    self._has_watched = True
                    self._faults.hear(report)
                case Event() if report.kind == CAMERA_FAULT:
                    self._faults.take(report)
                case Event() if self._arming.admits(report):
                    self._desk.announce(report)
                    self._take_stock()
                case talk.Lookout(camera, seen_at):
                    self._bnwas.reset(camera, seen_at)
                case talk.Complaint(text):
                    self.problems.complain(text)
                case Death(error):
                    if isinstance(error, UsageError) and not self._has_watched:
                        raise error
                    self._restarts += 1
                    self.note(f"Restarting the watch, as {error}")
                    self._desk.orphan_all()
                    self._arming.forget()
                    self._faults.lose_worker(str(error))

    def _tell(self, event: Event) -> None:
        self._bnwas.take(event)
        if event.state == "raised":
            self._worker.tell(talk.Announced(event))
        _log(alert_line(event))

    def _tend(self) -> None:
        self._ledger.tend()
        knots, arming = self._speed.knots() if self._speed else None, self._arming.states
        for alert in self._arming.update(datetime.now(), knots):
            self._desk.announce(alert)
        if self._arming.states != arming:
            self._worker.tell(talk.Rearm(self._arming.states))
        self._faults.tend()
        at = Instant(self._job.config.box, time.monotonic() - self._began, time.time())
        settle_system_faults(self._desk, at, self.problems.system_faults())
        self._desk.remind()
        self._bnwas.take(None)
        self._take_stock()

    def _take_stock(self) -> None:
        config, cameras = self._job.config, tuple(self._faults.cameras.values())
        self._status = Status(
            config.box,
            tuple(self.problems.all(cameras)),
            cameras,
            self._desk.incidents,
            (*config.kinds, SYSTEM_FAULT),
            self._arming.states,
            tuple(self.dispatch.destinations()),
            self.problems.store(),
            dict(self._desk.raised),
            time.monotonic() - self._began,
            self._restarts,
            config.privacy,
        )

    def _stop_watching(self) -> None:
        self._worker.close()
        while not self._reports.empty():  # an alert may be on its way
            if isinstance(report := self._reports.get(), Event):
                self._hear(report)


def _log(text: str) -> None:
    with suppress(OSError, UnicodeError):  # the log may be on a full disk, or lack a name's letters
        print(printable(text), flush=True)
