"""Opens the store for one service, and keeps it within its limits."""

import fcntl
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from standwatch.app.service.status import StoreStatus
from standwatch.app.store.database import StoreError
from standwatch.app.store.retention import Retention
from standwatch.app.store.settings import StoreSettings
from standwatch.app.store.store import Store
from standwatch.errors import UsageError

_SWEEP_EVERY_S = 60.0


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Two services on one store would each send the other's queue."""
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        handle = os.open(folder, os.O_RDONLY)
    except OSError as error:
        raise UsageError(
            f"cannot keep a store in {folder}: {error.strerror}; set `store.path`"
        ) from None
    try:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UsageError(
                f"another `serve` is using {folder}; stop it, or set `store.path`"
            ) from None
        yield
    finally:
        os.close(handle)


class Housekeeper:
    def __init__(self, store: Store | None, settings: StoreSettings) -> None:
        self.status = StoreStatus(0, 0)
        self._closing = threading.Event()
        if store:
            retention = Retention(store, settings)
            threading.Thread(
                target=self._work, args=[retention], name="retention", daemon=True
            ).start()

    def close(self) -> None:
        self._closing.set()

    def _work(self, retention: Retention) -> None:
        while not self._closing.is_set():
            try:
                self.status = retention.sweep()
            except Exception as error:  # if this thread ended, the disk would fill in silence
                why = error if isinstance(error, StoreError) else f"retention failed: {error!r}"
                self.status = replace(self.status, problem=str(why))
            self._closing.wait(_SWEEP_EVERY_S)
