"""Keeps glibc from hoarding freed memory, which was a fifth of a watching process's."""

import ctypes
import os

_LIBC = ctypes.CDLL(None)
_M_ARENA_MAX = -8


def limit_arenas() -> None:
    """By default each thread gets an arena, and what it frees there no other thread can use."""
    _LIBC.mallopt(_M_ARENA_MAX, len(os.sched_getaffinity(0)))


def return_freed() -> None:
    _LIBC.malloc_trim(0)
