"""The running service: it hears the worker and the people, and knows how things stand."""

import math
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
from standwatch.app.service.faults import (
    CameraFaults,
    settle_system_faults,
)
from standwatch.app.service.housekeeping import Housekeeper
from standwatch.app.service.ledger import Ledger
from standwatch.app.service.live_view import LiveView
from standwatch.app.service.ship_speed import ShipSpeed
from standwatch.app.service.status import Status
from standwatch.app.service.worker_process import Death, WorkerProcess
from standwatch.app.store.incident import Verdict
from standwatch.app.wording import alert_line, printable
from standwatch.errors import UsageError
from standwatch.risk.events import CAMERA_FAULT, SYSTEM_FAULT, Event, Instant
from standwatch.risk.zones import View, Zone

_TEND_EVERY_S = 0.25
_RETRY_STORE_S, _COMPLAINT_LASTS_S = 5.0, 600.0
_SWITCHES = "switches 1"
_AILMENTS = {
    "starting": "it is not being watched yet",
    "lost": "no picture arrives",
    "frozen": "the picture is frozen",
    "covered": "the lens is covered",
    "dark": "it is too dark to see",
    "slow": "too few frames are analysed",
    "stalled": "the analysis has stopped",
}


class Supervisor:
    """It implements `Controls`. One lock orders all changes, and `status` needs none."""

    def __init__(self, job: talk.Job, ledger: Ledger, stack: ExitStack) -> None:
        config, self._job, self._ledger = job.config, job, ledger
        self._lock, self._began = threading.RLock(), time.monotonic()
        self._status = Status(config.box, ("it is starting",))
        self._reports = SimpleQueue[object]()
        self._restarts, self._has_watched = 0, False
        self._complaint, self._complained, self._retried = "", -math.inf, 0.0
        names = [source.name for source in job.sources]

        self._zones = DrawnZones(config.site, ledger)
        for name in names:
            if not self._zones.restore(name):
                self.note(f"The configuration's new zones for {name} replace those that were drawn")
        for note in check_ready(self._next_job().config, job.sources, serving=True):
            self.note(note)
        self._bnwas = stack.enter_context(closing(Bnwas(config.bnwas, names, self.note)))
        self._speed = config.ship_speed and stack.enter_context(
            closing(ShipSpeed(config.ship_speed))
        )
        self._arming = Arming(config.arming, self.note)
        self._arming.switched_off = ledger.read(lambda store: store.recall(_SWITCHES)) or {}
        database = ledger.store.database if ledger.store else None
        self.dispatch = stack.enter_context(closing(Dispatch(config, database, self)))
        self._desk = Desk(ledger, self.dispatch, self._tell, config.remind_s)
        self._faults = CameraFaults(self._desk, names, self._arming.wants)
        for alert in self._desk.open:
            self._bnwas.take(alert)
        self._housekeeper = stack.enter_context(closing(Housekeeper(ledger.store, config.store)))
        self._worker = WorkerProcess(self._next_job, self._reports)
        self._live_view = LiveView(self._worker.tell)
        stack.callback(self._stop_watching)

    def step(self) -> None:
        """Call it over and over, from the main thread."""
        due = time.monotonic() + _TEND_EVERY_S
        with self._lock:
            if self._job.sources:
                self._worker.tend()
            self._tend()
        with suppress(Empty):
            while (left_s := due - time.monotonic()) > 0:
                self._hear(self._reports.get(timeout=left_s))

    def note(self, text: str) -> None:
        self._ledger.note(time.time(), text)
        _log(text)

    def complain(self, text: str) -> None:
        """Of a loss that is over, but that someone should hear of."""
        self._complaint, self._complained = text, time.monotonic()

    def status(self) -> Status:
        return self._status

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
        group = self._job.config.arming.get(name)
        if not (group and group.switch):
            raise UsageError(f"there is no switch called '{name}' under `arming`")
        with self._lock:
            others = {k: v for k, v in self._arming.switched_off.items() if k != name}
            if armed != (others == self._arming.switched_off):
                self._arming.switched_off = others if armed else others | {name: by}
                self._ledger.remember(_SWITCHES, self._arming.switched_off)
                self.note(f"{by} switched '{name}' {'on' if armed else 'off'}")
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
        return replace(
            self._job, config=self._job.config.model_copy(update={"site": self._zones.site})
        )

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
                    self.complain(text)
                case Death(error):
                    if isinstance(error, UsageError) and not self._has_watched:
                        raise error
                    self._restarts += 1
                    self.note(f"Restarting the watch, as {error}")
                    self._desk.orphan_all()
                    self._arming.forget()
                    self._faults.stall(str(error))

    def _tell(self, event: Event) -> None:
        self._bnwas.take(event)
        _log(alert_line(event))

    def _tend(self) -> None:
        now = time.monotonic()
        if self._ledger.problem and now - self._retried >= _RETRY_STORE_S:
            self._retried = now
            self._ledger.catch_up()
        knots = self._speed.knots() if self._speed else None
        for alert in self._arming.update(datetime.now(), knots):
            self._desk.announce(alert)
        self._faults.tend()
        at = Instant(self._job.config.box, now - self._began, time.time())
        settle_system_faults(self._desk, at, self._system_faults())
        self._desk.remind()
        self._bnwas.take(None)
        self._take_stock()

    def _system_faults(self) -> dict[str, str]:
        faults = {
            f"box {box.status.box}": f"the box {box.status.box} has gone silent"
            for box in self.dispatch.boxes()
            if box.silent
        }
        if problem := self._ledger.problem or self._housekeeper.status.problem:
            faults["store"] = f"the store is failing, though alerts still go out: {problem}"
        elif time.monotonic() - self._complained < _COMPLAINT_LASTS_S:
            faults["evidence"] = self._complaint
        return faults

    def _take_stock(self) -> None:
        config, cameras = self._job.config, tuple(self._faults.cameras.values())
        destinations = tuple(self.dispatch.destinations())
        problems = [f"{c.name}: {_AILMENTS[c.sight]}" for c in cameras if c.sight != "ok"]
        problems += self._system_faults().values()
        problems += [f"{each.name}: {each.problem}" for each in destinations if each.problem]
        problems += [f"BNWAS: cannot send to {link}" for link in self._bnwas.failing]
        if self._speed and self._speed.knots() is None:
            problems.append(f"no ship's speed comes from {self._speed.source}")
        self._status = Status(
            config.box,
            tuple(problems),
            cameras,
            self._desk.incidents,
            (*config.kinds, SYSTEM_FAULT),
            self._arming.states,
            destinations,
            self._housekeeper.status,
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
    with suppress(OSError):  # the log may be on the disk that is full
        print(printable(text), flush=True)
