"""The queue and thread of one destination."""

import logging
import math
import threading
import time
from typing import Protocol

from standwatch.app.delivery.backlog import Backlog, Story
from standwatch.app.delivery.body import body
from standwatch.app.delivery.failures import DeliveryError, RejectedError, UnreachableError
from standwatch.app.delivery.message import Message
from standwatch.app.delivery.outbox import Outbox
from standwatch.app.service.status import DestinationStatus
from standwatch.app.store.database import StoreError

log = logging.getLogger(__name__)

SHORTEST_PAUSE_S, LONGEST_PAUSE_S = 0.25, 4.0
_LATE_S = 5.0
_TIDY_S = 0.25  # a commit for each message of a long queue would keep new events from the disk
# A message is given up when others have passed it this often, and over this long.
_HOPELESS_AFTER, _HOPELESS_AFTER_S = 10, 600.0


class Destination(Protocol):
    name: str
    limit: int  # of its queue

    @property
    def problem(self) -> str | None:
        """What is known to be wrong, even with nothing to send."""

    def wants(self, message: Message) -> bool: ...

    def deliver(self, message: Message, body: bytes) -> None:
        """Returns once it has been taken, or raises DeliveryError within seconds."""


class Courier:
    """It works from memory, and reads the disk only at the start: a full one stops nothing."""

    def __init__(self, destination: Destination, box: str, outbox: Outbox | None) -> None:
        self.name = destination.name
        self._destination, self._box, self._outbox = destination, box, outbox
        self._backlog = Backlog(destination.limit)
        self._lock, self._woken = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._run, name=self.name, daemon=True)
        self._kept: set[str] = set()  # ids that are on disk
        self._spent: set[str] = set()  # and those that should no longer be
        self._tidy_due = self._failed_at = -math.inf
        self._stop_by = math.inf
        self._problem: str | None = None
        self._delivered = self._given_up = 0
        try:
            for message in outbox.waiting(self.name) if outbox else ():
                self._queue(message, True, -math.inf)
        except StoreError as error:
            log.warning("%s: its queue cannot be read: %s", self.name, error)

    def start(self) -> None:
        self._thread.start()

    def keep(self, message: Message) -> None:
        if self._is_for_the_disk(message) and self._outbox:
            self._outbox.add(self.name, message)

    def send(self, message: Message, kept: bool) -> None:
        if self._destination.wants(message):
            self._queue(message, kept and self._is_for_the_disk(message), time.monotonic())
            self.wake()

    def wake(self) -> None:
        self._woken.set()

    def status(self) -> DestinationStatus:
        with self._lock:
            counts = len(self._backlog), self._delivered, self._given_up
            return DestinationStatus(self.name, self._destination.problem or self._problem, *counts)

    def stop(self, within_s: float) -> None:
        """What can still be delivered in that time is."""
        self._stop_by = time.monotonic() + within_s
        self.wake()

    def join(self) -> None:
        if self._thread.is_alive():
            self._thread.join(max(0, self._stop_by - time.monotonic()))

    def _is_for_the_disk(self, message: Message) -> bool:
        """A reminder is stale after a restart."""
        return message.news != "reminder" and self._destination.wants(message)

    def _queue(self, message: Message, kept: bool, now: float) -> None:
        with self._lock:
            if kept and self._outbox:
                self._kept.add(message.id)
            for shed in self._backlog.add(message, now):
                self._given_up += 1
                self._spend(shed)

    def _run(self) -> None:
        pause_s, tidied = SHORTEST_PAUSE_S, -math.inf
        while (now := time.monotonic()) < self._stop_by:
            self._woken.clear()
            is_stopping = self._stop_by < math.inf
            with self._lock:
                first = next((story for story in self._backlog if story.due <= now), None)
            moved = first is not None and self._advance(first)
            if not moved or now - tidied > _TIDY_S:
                self._tidy()
                tidied = time.monotonic()
            if moved:
                pause_s = SHORTEST_PAUSE_S
            elif is_stopping:
                return
            else:
                self._woken.wait(pause_s)
                pause_s = min(2 * pause_s, LONGEST_PAUSE_S)

    def _advance(self, first: Story) -> bool:
        """The most important is always tried first, so that it is first after an outage."""
        failure = self._attempt(first)
        if failure is None:
            return True
        if isinstance(failure, UnreachableError):
            return False
        # Only another message can tell a failing destination from a message that it chokes on.
        with self._lock:
            others = (story for story in self._backlog if story is not first)
            other = min(others, key=lambda story: story.tried, default=None)
        delivered = self._delivered
        if other is None or self._attempt(other) is not None:
            return False
        if self._delivered > delivered:
            self._pass_over(first)
        return True

    def _attempt(self, story: Story) -> DeliveryError | None:
        """None if its first message has left the queue."""
        with self._lock:
            if not story.messages:
                return None
            message, story.tried = story.messages[0], time.monotonic()
            held_up = story.since <= self._failed_at or story.tried - story.since > _LATE_S
            late = held_up and not story.is_open
        try:
            self._destination.deliver(message, body(message, self._box, late))
        except DeliveryError as failure:
            self._note(str(failure))
            if not isinstance(failure, RejectedError):
                self._failed_at = time.monotonic()
                return failure
            self._finish(message, delivered=False)
        except Exception as error:  # the thread must outlive it. Its text might hold a secret
            self._note(f"sending failed with {type(error).__name__}")
            return DeliveryError()
        else:
            self._note(None)
            self._finish(message, delivered=True)
        return None

    def _pass_over(self, story: Story) -> None:
        now = time.monotonic()
        with self._lock:
            story.passed_over += 1
            story.first_passed_over = min(story.first_passed_over, now)
            story.due = now + min(SHORTEST_PAUSE_S * story.passed_over, LONGEST_PAUSE_S)
            for_long = now - story.first_passed_over >= _HOPELESS_AFTER_S
            hopeless = story.messages[:1] * (story.passed_over >= _HOPELESS_AFTER and for_long)
        for message in hopeless:
            log.warning("%s: gave up on message %s, which alone fails", self.name, message.id)
            self._finish(message, delivered=False)

    def _finish(self, message: Message, delivered: bool) -> None:
        with self._lock:
            was_waiting = self._backlog.remove(message)
            self._delivered += delivered
            self._given_up += was_waiting and not delivered
            self._spend(message)

    def _spend(self, message: Message) -> None:
        if message.id in self._kept:
            self._kept.remove(message.id)
            self._spent.add(message.id)

    def _tidy(self) -> None:
        with self._lock:
            spent = set(self._spent)
        if self._outbox and spent and time.monotonic() >= self._tidy_due:
            try:
                self._outbox.remove(self.name, spent)
            except StoreError:  # the service reports that; here it costs a repeat after a restart
                self._tidy_due = time.monotonic() + LONGEST_PAUSE_S
            else:
                with self._lock:
                    self._spent -= spent

    def _note(self, problem: str | None) -> None:
        if problem and problem not in (self._problem, self._destination.problem):
            log.warning("%s: %s", self.name, problem)
        self._problem = problem
