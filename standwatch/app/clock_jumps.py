"""Keeps timed waits from oversleeping when the wall clock is set back.

Python 3.10, and later ones built on an old glibc, time a wait on a lock by the wall clock. A signal
makes them work out what is left by the monotonic one.
"""

import ctypes
import functools
import os
import signal
import threading
import time
from collections import deque

import psutil

_HARMLESS = signal.SIGURG
_NOTICED_S = 0.5


@functools.cache
def survive_clock_jumps() -> None:
    """Call it from the main thread."""
    signal.signal(_HARMLESS, lambda *_: None)
    threading.Thread(target=_watch, name="clock jumps", daemon=True).start()


def _watch() -> None:
    # A few rounds, as a thread may be just about to wait when the first signal comes.
    offsets = deque([time.time() - time.monotonic()], maxlen=4)
    while True:
        time.sleep(1)
        offsets.append(time.time() - time.monotonic())
        if offsets[-1] < max(offsets) - _NOTICED_S:
            for thread in psutil.Process().threads():  # GStreamer's run Python too
                ctypes.CDLL(None).tgkill(os.getpid(), thread.id, _HARMLESS)
