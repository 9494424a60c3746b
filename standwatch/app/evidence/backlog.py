"""A bounded queue of files to write, and the thread that writes them once there are any."""

import os
import threading
from collections.abc import Callable
from dataclasses import dataclass

from standwatch.errors import StandwatchError

MOST_BYTES = 512 * 2**20


@dataclass(frozen=True)
class Job:
    work: Callable[[], None]
    fail: Callable[[str], None]  # is told why
    bytes_held: int = 0


class Backlog:
    def __init__(self, most_jobs: int, niceness: int = 0) -> None:
        self._most_jobs = most_jobs
        self._jobs: dict[object, Job] = {}
        self._changed = threading.Condition()
        self._closing = False
        self._thread = threading.Thread(
            target=self._work, args=[niceness], name="evidence", daemon=True
        )

    def add(self, name: object, job: Job, wait: bool) -> None:
        """It takes the place of a waiting job of the same name. With no room it waits, or fails."""
        with self._changed:
            if not self._thread.ident:
                self._thread.start()
            if self._changed.wait_for(lambda: self._has_room(name), None if wait else 0):
                self._jobs[name] = job
                self._changed.notify_all()
            else:
                job.fail("alerts come faster than their evidence can be written")

    def flush(self) -> None:
        """Returns when what was added so far is written."""
        if not self._thread.ident:
            return
        reached = threading.Event()
        self.add(reached, Job(reached.set, lambda _: reached.set()), wait=True)
        reached.wait()

    def close(self) -> None:
        """Returns when all is written."""
        with self._changed:
            self._closing = True
            self._changed.notify_all()
        if self._thread.ident:
            self._thread.join()

    def _has_room(self, name: object) -> bool:
        held = sum(job.bytes_held for job in self._jobs.values())
        return name in self._jobs or (len(self._jobs) < self._most_jobs and held < MOST_BYTES)

    def _work(self, niceness: int) -> None:
        os.nice(niceness)  # on Linux, of this thread and those that it starts
        while self._do_next():
            pass

    def _do_next(self) -> bool:
        with self._changed:
            self._changed.wait_for(lambda: self._jobs or self._closing)
            if not self._jobs:
                return False
            job = self._jobs.pop(next(iter(self._jobs)))
            self._changed.notify_all()
        try:
            job.work()
        except OSError as error:
            job.fail(error.strerror or str(error))
        except StandwatchError as error:
            job.fail(str(error))
        except Exception as error:  # one odd stream must not end every camera's evidence
            job.fail(repr(error))
        return True
