import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from standwatch.app.store import inventory, retention
from standwatch.app.store.age import DAY_S, Clocks
from standwatch.app.store.incident import Filter
from standwatch.app.store.media import SUFFIXES
from standwatch.app.store.retention import Retention
from standwatch.app.store.settings import StoreSettings
from tests.app.store.alerts import NOW, alert, finished

MB, YEAR_S = 1_000_000, 365 * DAY_S
ALL = set(SUFFIXES)


class Box:
    """A store, with clocks that the test moves."""

    def __init__(self, store, **settings):
        self.store, self.settings = store, StoreSettings(**{"min_free_gb": 0, **settings})
        self.wall, self.count = NOW, 0
        self.restart()

    def restart(self, off_s=0):
        self.wall, self.steady = self.wall + off_s, 0
        clocks = Clocks(lambda: self.wall, lambda: self.steady)
        self.retention = Retention(self.store, self.settings, clocks)

    def sweep(self, after_s=60):
        self.wall, self.steady = self.wall + after_s, self.steady + after_s
        return self.retention.sweep()

    def add(self, clip=10, skeletons=10, level="S2", verdict=None, is_open=False):
        self.count += 1
        raised = alert(self.count, level=level, began=self.wall - self.count)
        self.store.add(raised, served=True) if is_open else finished(self.store, raised)
        self.store.judge(raised.id, verdict)
        for piece, size in ("snapshot", 10), ("clip", clip), ("skeletons", skeletons):
            write(self.store.media.path(raised.id, piece), size)
        return raised.id

    def left(self, name):
        """Its evidence, or None if even its row is gone."""
        pieces = {piece for piece in SUFFIXES if self.store.media.path(name, piece).exists()}
        assert self.store.incident(name) or not pieces
        return pieces if self.store.incident(name) else None


def write(path, size):
    path.parent.mkdir(exist_ok=True)
    with path.open("wb") as file:
        file.truncate(size)  # sparse
    return path


def on_a_disk_of(monkeypatch, box, capacity):
    """Only root can make a small disk. What is free here follows the files that are there."""
    disk = SimpleNamespace(others=0)

    def usage(folder):
        used = sum(path.stat().st_size for path in box.store.media.folder.glob("*/*"))
        return SimpleNamespace(free=capacity - disk.others - used)

    monkeypatch.setattr(shutil, "disk_usage", usage)
    return disk


def many(store, count, first=1000):
    with store.database.transaction():
        return [finished(store, alert(t)).id for t in range(first, first + count)]


def test_age_takes_all_but_what_is_unfinished_or_marked(store):
    box = Box(store)
    plain, marked = box.add(), box.add(verdict="false")
    still_open, unanswered = box.add(is_open=True), box.add(level="S3")
    box.sweep()
    box.sweep(29 * DAY_S)
    young = box.add()
    box.sweep()
    assert box.left(plain) == ALL
    box.sweep(1.1 * DAY_S)
    left = [box.left(name) for name in (plain, marked, still_open, unanswered, young)]
    assert left == [None, {"skeletons"}, ALL, ALL, ALL]
    store.acknowledge(unanswered, "ann", NOW)
    store.judge(marked, None)
    box.sweep()
    assert box.left(unanswered) is box.left(marked) is None


def test_a_store_that_was_emptied_keeps_what_comes_next(store):
    box = Box(store)
    box.add()
    box.sweep()
    box.sweep(31 * DAY_S)
    assert store.names() == ([], [])
    new = box.add()
    box.sweep()
    assert box.left(new) == ALL


@pytest.mark.parametrize("jump_s", [-NOW + 100, 60 * DAY_S, 20 * YEAR_S])
@pytest.mark.parametrize("while_off", [False, True])
def test_a_clock_that_jumps_neither_wipes_nor_stops(store, jump_s, while_off):
    box = Box(store)
    before = box.add()
    box.sweep()
    box.wall += jump_s
    if while_off:
        box.restart()
    box.sweep()
    box.sweep(10 * DAY_S)
    during = box.add()
    box.sweep()
    assert box.left(before) == ALL
    box.sweep(21 * DAY_S)
    assert box.left(before) is None
    box.wall -= jump_s
    box.sweep()
    assert box.left(during) == ALL
    box.sweep(10 * DAY_S)
    assert box.left(during) is None


def test_a_few_days_switched_off_count(store):
    box = Box(store)
    name = box.add()
    box.sweep()
    box.sweep(28 * DAY_S)
    box.restart(off_s=3 * DAY_S)
    box.sweep()
    assert box.left(name) is None


@pytest.mark.parametrize(("later_s", "left"), [(40 * DAY_S, None), (20 * YEAR_S, ALL)])
def test_the_first_sweep_believes_only_likely_dates(store, later_s, left):
    box = Box(store)
    old = box.add()
    box.wall += later_s
    new = box.add()
    box.sweep()
    assert (box.left(old), box.left(new)) == (left, ALL)


def test_bytes_take_the_oldest_evidence_and_no_event(store):
    box = Box(store, max_gb=0.05)
    waiting, marked = box.add(10 * MB, level="S3"), box.add(10 * MB, verdict="true")
    names = [box.add(10 * MB) for _ in range(5)]
    status = box.sweep()
    assert 40 * MB < status.used_bytes <= 50 * MB
    assert status.problem is None
    assert (box.left(waiting), box.left(marked)) == (ALL, {"skeletons"})
    assert ["clip" in box.left(name) for name in names] == [False, False, True, True, True]


def test_events_go_last_and_the_file_shrinks(store):
    box = Box(store, max_gb=0.001)
    marked = box.add(verdict="true")
    names = many(store, 3000)
    store.database.checkpoint()
    assert store.database.path.stat().st_size > 2 * MB
    assert box.sweep().problem is None
    assert 0.7 * MB < store.database.path.stat().st_size <= MB
    kept = [each.id for each in store.incidents(Filter())]
    assert kept == [marked, *names[1 - len(kept) :]]
    assert box.left(marked) == {"skeletons"}


def test_lessons_go_when_nothing_else_is_left(store):
    box = Box(store, max_gb=0.025)
    names = [box.add(skeletons=10 * MB, verdict="true") for _ in range(3)]
    box.sweep()
    assert [box.left(name) for name in names] == [set(), {"skeletons"}, {"skeletons"}]


def test_history_is_not_erased_to_make_room_for_unanswered_alerts(store):
    box = Box(store, max_gb=0.01)
    old, waiting = box.add(), box.add(20 * MB, level="S3")
    assert "acknowledge" in box.sweep().problem
    assert (box.left(old), box.left(waiting)) == (set(), ALL)


def test_the_floor_is_kept_but_not_in_vain(store, monkeypatch):
    box = Box(store, min_free_gb=1)
    disk = on_a_disk_of(monkeypatch, box, 10_000 * MB)
    names = [box.add(100 * MB) for _ in range(9)]

    def clips_when_others_take(megabytes):
        disk.others = megabytes * MB
        problem = box.sweep().problem
        return ["clip" in box.left(name) for name in names].count(True), bool(problem)

    assert clips_when_others_take(8000) == (9, False)
    assert clips_when_others_take(8220) == (7, False)
    assert clips_when_others_take(9100) == (7, True)  # deleting would not reach the floor
    assert clips_when_others_take(9290) == (6, True)  # but new alerts need some room
    assert clips_when_others_take(10_000) == (1, True)
    assert clips_when_others_take(10_000) == (1, True)
    assert box.left(names[-1]) == ALL
    assert clips_when_others_take(0) == (1, False)


def test_strays_go_once_nobody_can_be_writing_them(store):
    box = Box(store)
    name, early = box.add(), alert(99)
    clip = store.media.path(name, "clip")
    strays = [write(clip.with_name(f".{name}.mp4"), MB), write(store.media.path("0f0", "clip"), MB)]
    spared = [write(store.media.path(early.id, "clip"), 1), write(store.media.folder / "mine", 1)]
    os.utime(strays[0], (0, 0))
    assert box.sweep().used_bytes > 2 * MB
    assert all(path.exists() for path in strays)
    store.add(early)
    assert box.sweep(inventory.STRAY_AFTER_S).used_bytes < MB
    assert [path.exists() for path in (*strays, *spared, clip)] == [False] * 2 + [True] * 3


def test_a_sweep_reads_only_the_folders_that_changed(store, monkeypatch):
    box = Box(store)
    for _ in range(30):
        box.add()
    before = box.sweep().used_bytes
    box.add(5 * MB)
    read, scandir = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: read.append(str(path)) or scandir(path))
    assert box.sweep().used_bytes >= before + 5 * MB
    assert 1 <= sum(Path(path).parent == store.media.folder for path in read) <= 2


def test_a_backlog_goes_bit_by_bit_and_the_journal_is_bounded(store, monkeypatch):
    monkeypatch.setattr(retention, "_BATCHES", 2)
    box = Box(store)
    many(store, 250)
    with store.database.transaction():
        for line in range(10_005):
            store.note(NOW, str(line))
    box.sweep()
    box.sweep(31 * DAY_S)
    assert len(store.history(Filter(), 500)) == 50
    assert [text for _, text in store.journal(20_000)] == [str(n) for n in range(10_004, 4, -1)]
