"""The GPU that the stand-ins share, and the rules that are broken on it."""

import itertools
import threading
import types
import weakref
from collections import Counter
from dataclasses import dataclass, field


@dataclass
class Gpu:
    """What the stand-ins share. A test may change the first fields at any time."""

    name: str = "Orin"
    tensorrt: str = "10.3.0"
    memory: int = 1 << 30
    # Names of calls that fail as the real ones do, each as many times as it is listed.
    failing: list[str] = field(default_factory=list)

    calls: Counter = field(default_factory=Counter)
    broken: list[str] = field(default_factory=list)
    alive: Counter = field(default_factory=Counter)
    pushed: Counter = field(default_factory=Counter)  # by thread
    allocations: dict = field(default_factory=dict)  # by address
    pinned: weakref.WeakValueDictionary = field(default_factory=weakref.WeakValueDictionary)
    streams: dict = field(default_factory=dict)  # handles by thread
    queued: dict = field(default_factory=dict)  # by stream handle
    handles: itertools.count = field(default_factory=lambda: itertools.count(0x7000_0000, 256))

    def rule(self, kept, text):
        if not kept:
            self.broken.append(text)

    def in_context(self, action):
        self.rule(self.pushed[threading.get_ident()], f"{action} with no current context")

    def succeeds(self, call):
        self.calls[call] += 1
        if call in self.failing:
            self.failing.remove(call)
            return False
        return True

    def own(self, thing, kind, must_outlive=None):
        """Count `thing` until its last reference goes, and check how that happens."""
        self.in_context(f"{kind} created")
        self.alive[kind] += 1
        thread = threading.get_ident()

        def freed():
            self.alive[kind] -= 1
            self.in_context(f"{kind} freed")
            self.rule(thread == threading.get_ident(), f"{kind} freed on another thread")
            self.rule(must_outlive is None or must_outlive(), f"{kind} outlived its maker")

        weakref.finalize(thing, freed).atexit = False

    def leaks(self):
        left = [f"{kind} not freed" for kind in +self.alive]
        left += ["device memory not freed"] * bool(self.allocations)
        return left + ["context left pushed"] * bool(+self.pushed)


def fake_module(name, *classes, **members):
    module = types.ModuleType(name)
    vars(module).update({each.__name__: each for each in classes}, **members)
    return module
