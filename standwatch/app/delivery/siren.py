"""A siren that sounds while an alert awaits an answer."""

import logging
import math
import os
import shutil
import signal
import subprocess
import threading
import time
from collections.abc import Callable
from pathlib import Path

from standwatch.app.delivery.settings import SirenSettings
from standwatch.app.outputs.bnwas.links import SerialLink
from standwatch.app.service.controls import Controls
from standwatch.app.service.status import DestinationStatus
from standwatch.app.wording import headline, printable, reason
from standwatch.errors import UsageError
from standwatch.risk.events import Event

log = logging.getLogger(__name__)

TIMEOUT_S = 10.0
_LOOK_S, _RETRY_S, _LAST_WORD_S = 0.1, 2.0, 2.0


class _Relay:
    """The LCUS boards: a CH340 serial chip and up to eight relays."""

    again_s = _RETRY_S  # a board that was unplugged has forgotten its state

    def __init__(self, port: Path, channel: int) -> None:
        self._link, self._channel = SerialLink(port, 9600), channel

    def set(self, cause: Event | None, is_outdated: Callable[[], bool]) -> bool:
        order = [0xA0, self._channel, cause is not None]
        try:
            self._link.send(bytes([*order, sum(order)]))
        except OSError as error:
            why = os.strerror(error.errno) if error.errno else error
            raise OSError(f"{self._link.name}: {why}") from None
        return True

    def close(self) -> None:
        self._link.close()


class _Commands:
    again_s = math.inf

    def __init__(self, on: list[str], off: list[str], box: str) -> None:
        self._on, self._off, self._box = on, off, box
        for program, *arguments in (on, off):
            if "\0" in "".join([program, *arguments]) or not shutil.which(program):
                raise UsageError(
                    f"siren: cannot run '{printable(program)}';"
                    " give the program's full path, then each argument as an item of the list"
                )

    def set(self, cause: Event | None, is_outdated: Callable[[], bool]) -> bool:
        """False if it was cut short: a command that hangs must not delay its opposite."""
        command, details = self._on if cause else self._off, {"BOX": self._box}
        if cause:
            details |= {"ID": cause.id, "CAMERA": cause.camera, "KIND": cause.kind}
            details |= {"LEVEL": cause.level, "HEADLINE": headline(cause), "REASON": reason(cause)}
        added = {f"STANDWATCH_{name}": printable(value) for name, value in details.items()}
        give_up, null = time.monotonic() + TIMEOUT_S, subprocess.DEVNULL
        with subprocess.Popen(
            command, stdin=null, stdout=null, env=os.environ | added, start_new_session=True
        ) as process:
            while process.poll() is None:
                if (is_overdue := time.monotonic() > give_up) or is_outdated():
                    os.killpg(process.pid, signal.SIGKILL)
                    if is_overdue:
                        raise OSError(f"{command[0]} did not end within {TIMEOUT_S:g} s")
                    return False
                time.sleep(_LOOK_S / 2)
        if process.returncode:
            raise OSError(f"{command[0]} failed with status {process.returncode}")
        return True

    def close(self) -> None:
        pass


class Siren:
    def __init__(self, settings: SirenSettings, box: str, controls: Controls) -> None:
        self._level, self._controls = settings.level, controls
        self._switch = (
            _Relay(settings.relay, settings.channel)
            if settings.relay
            else _Commands(settings.on_command or [], settings.off_command or [], box)
        )
        self._problem: str | None = None
        self._is_on: bool | None = None  # not known: a crash may have left it on
        self._due = -math.inf
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run, name="siren", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def status(self) -> DestinationStatus:
        return DestinationStatus("siren", self._problem)

    def close(self) -> None:
        self._closed.set()
        if self._thread.is_alive():
            self._thread.join(_LAST_WORD_S + 1)

    def _run(self) -> None:
        while not self._closed.is_set():
            self._attempt(self._follow)
            self._closed.wait(_LOOK_S)
        # With the service gone, nobody could silence it.
        give_up = time.monotonic() + _LAST_WORD_S
        self._attempt(lambda: self._switch.set(None, lambda: time.monotonic() > give_up))
        self._switch.close()

    def _follow(self) -> None:
        cause = self._cause()
        is_on = cause is not None
        if is_on == self._is_on and time.monotonic() < self._due:
            return

        def is_outdated() -> bool:
            return self._closed.is_set() or (self._cause() is not None) != is_on

        self._is_on = is_on
        if self._switch.set(cause, is_outdated):
            self._problem, self._due = None, time.monotonic() + self._switch.again_s
        else:
            self._is_on = None

    def _cause(self) -> Event | None:
        """The gravest alert that awaits an answer, and of those the newest."""
        waiting = (each.raised for each in self._controls.status().incidents if each.awaits_answer)
        loud = (event for event in waiting if event.level >= self._level)
        return max(loud, key=lambda event: (event.level, event.time), default=None)

    def _attempt(self, step: Callable[[], object]) -> None:
        try:
            step()
        except Exception as error:  # the thread must outlive it
            problem = str(error) if isinstance(error, OSError) else type(error).__name__
            if problem != self._problem:
                log.warning("siren: %s", problem)
            self._problem, self._due = problem, time.monotonic() + _RETRY_S
