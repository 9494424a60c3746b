"""Keeps a worker running: one that dies or hangs is replaced."""

import math
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing import Pipe
from queue import SimpleQueue

from standwatch.app.service import talk
from standwatch.errors import StandwatchError

_HUNG_AFTER_S = 20.0
_LONGEST_START_S = 3600.0  # a first start may convert models and build engines
_STEADY_AFTER_S = 600.0
_LONGEST_PAUSE_S, _STOPS_WITHIN_S = 10.0, 15.0


@dataclass(frozen=True)
class Death:
    error: StandwatchError


class _Life:
    """One process. No call waits for it."""

    def __init__(self, job: talk.Job, deliver: Callable[[object], None]) -> None:
        self._line, theirs = Pipe()
        with theirs:
            command = [sys.executable, "-m", f"{__package__}.worker", str(theirs.fileno())]
            # In its own session, so that Ctrl-C reaches it only as our order to stop.
            self.process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        self.began, self.pulsed = time.monotonic(), math.inf
        self.error: StandwatchError | None = None
        self._orders = ThreadPoolExecutor(1, "to worker")
        self.tell(job)
        self.listener = threading.Thread(
            target=self._listen, args=[deliver], name="from worker", daemon=True
        )
        self.listener.start()

    def tell(self, order: talk.Order) -> None:
        self._orders.submit(self._line.send, order)

    def end(self) -> StandwatchError:
        """Gives why it had ended, if it had."""
        self.process.kill()
        with suppress(subprocess.TimeoutExpired):  # as it is when a driver hangs
            self.process.wait(2)
        self.listener.join(2)
        self._orders.shutdown(wait=False, cancel_futures=True)
        status = self.process.returncode or 0
        how = signal.strsignal(-status) if status < 0 else f"status {status}"
        return self.error or StandwatchError(f"the worker died ({str(how).lower()})")

    def _listen(self, deliver: Callable[[object], None]) -> None:
        with suppress(EOFError, OSError):
            while True:
                report = self._line.recv()
                if isinstance(report, StandwatchError):
                    self.error = report
                    continue
                if isinstance(report, talk.Pulse):
                    self.pulsed = time.monotonic()
                deliver(report)


class WorkerProcess:
    """What it says arrives in `reports`, and so does each `Death`."""

    def __init__(self, job: Callable[[], talk.Job], reports: SimpleQueue[object]) -> None:
        self._job, self._reports = job, reports
        self._life: _Life | None = None
        self._start_at, self._deaths, self._hangs = 0.0, 0, 0

    def tell(self, order: talk.Order) -> None:
        """For any thread. With no worker it is dropped, as the next one starts afresh."""
        with suppress(RuntimeError):  # it has just been ended
            if life := self._life:
                life.tell(order)

    def tend(self) -> None:
        """Call it from the main thread, whose end is the worker's too."""
        life, now = self._life, time.monotonic()
        if life is None:
            if now >= self._start_at:
                self._start(now)
            return
        # An engine that is built on first use looks like a hang, so patience grows with each.
        patience = min(_HUNG_AFTER_S * 2**self._hangs, _LONGEST_START_S)
        never_began = life.pulsed == math.inf and now - life.began > _LONGEST_START_S
        if life.listener.is_alive() and not life.error:
            if now - life.pulsed <= patience and not never_began:
                if now - life.began > _STEADY_AFTER_S and now - life.pulsed < 1:
                    self._deaths = self._hangs = 0
                return
            life.error, self._hangs = StandwatchError("the worker hung"), self._hangs + 1
        self._life = None
        self._mourn(life.end(), now)

    def close(self) -> None:
        life, self._life = self._life, None
        if life:
            life.tell(talk.Stop())
            with suppress(subprocess.TimeoutExpired):
                life.process.wait(_STOPS_WITHIN_S if life.pulsed < math.inf else 0)
            life.end()

    def _start(self, now: float) -> None:
        try:
            self._life = _Life(self._job(), self._reports.put)
        except OSError as error:  # out of memory or of files, which is often why the last one died
            self._mourn(StandwatchError(f"no worker can be started: {error.strerror}"), now)

    def _mourn(self, error: StandwatchError, now: float) -> None:
        self._reports.put(Death(error))
        self._start_at, self._deaths = now + min(self._deaths, _LONGEST_PAUSE_S), self._deaths + 1
