"""Keeps two threads or processes from making the same cached file at once."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from standwatch.engines.cache import unwritable


@contextmanager
def sole_maker(path: Path) -> Iterator[None]:
    """Wait for whoever is making `path`. The kernel lets go if the holder is killed."""
    try:
        lock = path.with_suffix(".lock").open("w")
    except OSError as error:
        raise unwritable(path.parent, error) from error
    with lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
