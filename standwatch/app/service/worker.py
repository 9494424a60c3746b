"""The process that watches. Whatever goes wrong in it, the supervisor lives to say so."""

import ctypes
import logging
import os
import signal
import sys
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from multiprocessing.connection import Connection
from queue import SimpleQueue

from standwatch.app.analysis import analysis
from standwatch.app.clock_jumps import survive_clock_jumps
from standwatch.app.config import BLAZEPOSE
from standwatch.app.evidence.pictures import jpeg
from standwatch.app.evidence.recorder import Recorder
from standwatch.app.missing_models import MissingYoloError
from standwatch.app.outputs.bnwas.output import shows_lookout
from standwatch.app.outputs.heartbeat import Heartbeat
from standwatch.app.outputs.wall import Wall
from standwatch.app.overlay import persons
from standwatch.app.service import talk
from standwatch.app.service.gauge import Gauge
from standwatch.app.service.witness import Witness
from standwatch.engines import heap
from standwatch.errors import StandwatchError
from standwatch.pipelines.analysed import Analysed
from standwatch.pipelines.backend import Ended
from standwatch.pipelines.source_thread import SourceThread
from standwatch.risk.events import Event
from standwatch.risk.monitor import Monitor

_PULSE_S, _PICTURE_S = 0.5, 0.19
_LOOKOUT_S = 0.5  # resets are at least a second apart
_PR_SET_PDEATHSIG = 1


class Worker:
    def __init__(self, line: Connection) -> None:
        self._line, self._sending = line, threading.Lock()
        self._job: talk.Job = line.recv()
        self._orders = SimpleQueue[talk.Order]()
        self._gauges = {source.name: Gauge(source.name) for source in self._job.sources}
        self._latest: dict[str, Analysed] = {}
        self._pulsed, self._heartbeat = 0.0, Heartbeat(self._job.sources)
        self._lookout_due: dict[str, float] = {}
        self._wishes: set[talk.PictureWish] = set()
        self._painted: dict[talk.PictureWish, tuple[float, Future[None]]] = {}
        self._painter = ThreadPoolExecutor(1, "live view", os.nice, (10,))
        threading.Thread(target=self._listen, name="orders", daemon=True).start()

    def watch(self) -> None:
        config, sources = self._job.config, self._job.sources
        with ExitStack() as stack:
            recorder = Recorder(self._job.store, config.privacy, self._complain)
            batches, monitor = stack.enter_context(analysis(recorder.tapped(sources), config))
            wall = stack.enter_context(closing(Wall(config.deepstream, config.privacy)))
            stack.enter_context(closing(recorder))  # first, as a stuck source may never close
            witness = Witness(self._job.arming, recorder.take, monitor.acknowledge)
            for batch in batches:
                for item in batch:
                    if isinstance(item, Event):
                        self._pulse()  # so that the status is never older than an alert
                        self.send(item)
                    elif isinstance(item, Analysed):
                        self._see(item)
                        wall.show(item)
                        self._beat(item)
                    elif isinstance(item, Ended):
                        raise StandwatchError(f"{item.camera}: {item.failure}")
                    witness.take(item)
                if time.monotonic() - self._pulsed >= _PULSE_S:
                    self._pulse()
                if not self._obey(monitor, witness):
                    return

    def send(self, report: object) -> None:
        with self._sending:
            self._line.send(report)

    def _complain(self, text: str) -> None:
        self.send(talk.Complaint(text))

    def _listen(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                self._orders.put(self._line.recv())
        self._orders.put(talk.Stop())

    def _obey(self, monitor: Monitor, witness: Witness) -> bool:
        """False once told to stop."""
        while not self._orders.empty():
            match self._orders.get():
                case talk.Rezone(camera, zones):
                    monitor.rezone(camera, zones)
                case talk.Rearm(arming):
                    witness.arming = arming
                case talk.Announced(alert):
                    witness.announced(alert)
                case talk.Acknowledged(incident):
                    monitor.acknowledge(incident)
                case talk.PictureWish() as wish:
                    self._wishes.add(wish)
                case talk.Stop():
                    return False
        return True

    def _see(self, frame: Analysed) -> None:
        seen, now = frame.observations, time.monotonic()
        self._latest[seen.camera] = frame
        self._gauges[seen.camera].see(now, seen.health, time.time() - seen.time)
        is_due = now >= self._lookout_due.get(seen.camera, now)
        if self._job.config.bnwas.reset and is_due and shows_lookout(frame):
            self._lookout_due[seen.camera] = now + _LOOKOUT_S
            self.send(talk.Lookout(seen.camera, seen.time))
        for wish in [wish for wish in self._wishes if wish.camera == seen.camera]:
            began, painting = self._painted.get(wish, (0, None))
            if now - began >= _PICTURE_S and (painting is None or painting.done()):
                self._wishes.remove(wish)
                self._painted[wish] = now, self._painter.submit(self._paint, wish, frame)

    def _beat(self, frame: Analysed) -> None:
        try:
            self._heartbeat.take(frame)
        except StandwatchError as error:
            logging.warning("%s", error)

    def _paint(self, wish: talk.PictureWish, frame: Analysed) -> None:
        self.send(talk.Picture(wish, jpeg(frame, self._job.config.privacy, wish.overlay)))

    def _pulse(self) -> None:
        self._pulsed = now = time.monotonic()
        readers = {t.camera: t for t in threading.enumerate() if isinstance(t, SourceThread)}
        cameras = []
        for name, gauge in self._gauges.items():
            reader, frame = readers.get(name), self._latest.get(name)
            if reader and reader.is_stuck:
                raise StandwatchError(f"{name}: its pipeline hung")
            people = tuple(persons(frame.assessment)) if frame else ()
            cameras.append(gauge.read(now, reader.unanalysed if reader else 0, people))
        heap.return_freed()  # a burst of frames would otherwise be kept for good
        self.send(talk.Pulse(cameras, {k: v.observations.t for k, v in self._latest.items()}))


def main() -> None:
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)  # even when it hangs
    survive_clock_jumps()
    logging.basicConfig(format="%(message)s")
    with suppress(EOFError, ConnectionError):  # the supervisor is gone
        worker = Worker(Connection(int(sys.argv[1])))
        try:
            worker.watch()
        except MissingYoloError as error:  # `serve` has no --pose
            worker.send(MissingYoloError(error.why, f"'pose: {{model: {BLAZEPOSE}}}' in --config"))
        except StandwatchError as error:
            worker.send(error)


if __name__ == "__main__":
    main()
