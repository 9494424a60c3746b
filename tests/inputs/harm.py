"""Ways to damage a good file, and what any reader owes a damaged one."""

import re
import resource
from contextlib import contextmanager

import psutil
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from standwatch.errors import StandwatchError

_WORDS = [
    *(b"", b"0", b"-1", b"1e-320", b"1e30", b"1e999", b"999999999999", b"9" * 5000, b"nan", b"NaN"),
    *(b"null", b"true", b"[]", b"{}", b"[[]]", b'""', b'"\\u0000"', b"[" * 3000, b"2024-13-45"),
    *(b'"', b"\n", b"\r", b"\t", b"\0", b"\xff", b"}", b",", b":", b"&a [*a]", b"!!int x", b"~x"),
]
_WORD = re.compile(rb'"[^"\n]*"|\[[^\[\]]*\]|[\w.+-]+|\S')

# Every example writes its file afresh.
reusing_files = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def _change(content, random):
    at, word = random.randrange(len(content) + 1), random.choice(_WORDS)
    how = random.choice(["word"] * 6 + ["byte", "byte", "cut", "insert", "repeat"])
    if how == "word" and (words := list(_WORD.finditer(content))):
        # What says how much follows is mostly near an end.
        old = random.choice(random.choice([words, words[:20], words[-20:]]))
        return content[: old.start()] + word + content[old.end() :]
    if how == "byte":
        return content[:at] + random.randbytes(1) + content[at + 1 :]
    return content[:at] + {"cut": b"", "repeat": content[at // 2 :]}.get(how, word + content[at:])


@st.composite
def harmed(draw, content):
    random = draw(st.randoms(use_true_random=True))  # seeded by hypothesis
    for _ in range(draw(st.integers(1, 3))):
        content = _change(content, random)
    return content


@contextmanager
def read_or_refused():
    """Anything that it raises must be one line for the user."""
    try:
        yield
    except StandwatchError as error:
        assert "\n" not in str(error)


@contextmanager
def little_memory(megabytes=300):
    """More than the process already has."""
    before = resource.getrlimit(resource.RLIMIT_DATA)
    most = psutil.Process().memory_info().data + megabytes * 2**20
    resource.setrlimit(resource.RLIMIT_DATA, (most, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, before)
