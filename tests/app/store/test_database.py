import random
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import pytest

from standwatch.app.store import database
from standwatch.app.store.database import FILE, DamagedStore, StoreError
from standwatch.app.store.incident import Filter
from standwatch.app.store.recovery import open_or_replace
from standwatch.app.store.retention import Retention
from standwatch.app.store.settings import StoreSettings
from standwatch.app.store.store import Store
from standwatch.errors import UsageError
from tests.app.store.alerts import alert, finished

ROOT = Path(__file__).parents[3]
PREAMBLE = """
import itertools, os, resource, signal, sys
from pathlib import Path
from standwatch.app.store import database
from standwatch.app.store.incident import Filter
from standwatch.app.store.store import Store
from tests.app.store.alerts import alert
folder = Path(sys.argv[1])
print("ready", flush=True)
sys.stdin.readline()
"""
WRITER = """
store = Store(folder)
for t in itertools.count():
    store.add(raised := alert(t, str(os.getpid())))
    print(raised.id, flush=True)
"""


def started(script, folder):
    """It waits for a line, so that the test decides when the store is opened."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    process = subprocess.Popen([sys.executable, "-c", PREAMBLE + script, folder], cwd=ROOT, **pipes)
    assert process.stdout.readline() == "ready\n"
    return process


def output_of(script, folder):
    return started(script, folder).communicate("\n", timeout=120)[0].split()


def ids_in(folder):
    store, aside = open_or_replace(folder)
    with closing(store):
        assert aside is None
        return {each.id for each in store.incidents(Filter())}


def test_nothing_announced_is_lost_to_a_kill(tmp_path):
    rng = random.Random(0)
    for turn in range(6):
        folder = tmp_path / str(turn)
        writers = [started(WRITER, folder) for _ in range(2)]
        for writer in writers:
            writer.stdin.write("\n")
        told = writers[0].stdout.readline().split() if turn % 2 else []
        time.sleep(rng.random() * 0.02)
        for writer in writers:
            writer.kill()
            told += writer.stdout.read().split()
            writer.communicate()
            assert writer.returncode == -9
        assert set(told) <= ids_in(folder)


def test_a_kill_within_a_migration_leaves_a_store_that_opens(tmp_path):
    script = """
connect = database.sqlite3.connect
def doomed(*given, **options):
    sql = connect(*given, **options)
    sql.set_trace_callback(lambda step: "TABLE events" in step and os.kill(os.getpid(), 9))
    return sql
database.sqlite3.connect = doomed
Store(folder)
print("survived")
"""
    assert output_of(script, tmp_path) == []
    with closing(Store(tmp_path)) as store:
        name = finished(store, alert(1)).id
    assert ids_in(tmp_path) == {name}


def test_processes_that_open_a_new_store_at_once_all_succeed(tmp_path):
    openers = [started(f"Store(folder).add(alert({n}))", tmp_path / "new") for n in range(4)]
    for opener in openers:
        opener.stdin.write("\n")
    for opener in openers:
        opener.communicate(timeout=120)
        assert opener.returncode == 0
    assert len(ids_in(tmp_path / "new")) == 4


@pytest.fixture(params=["closed", "killed"])
def left_behind(request, tmp_path):
    """A store of one incident, which after a kill is only in the write-ahead log."""
    ending = "store.close()" if request.param == "closed" else "os.kill(os.getpid(), 9)"
    output_of(f"store = Store(folder); store.add(alert(1)); {ending}", tmp_path / "store")
    (tmp_path / "store" / f"{FILE}-shm").unlink(missing_ok=True)
    return tmp_path / "store"


def test_on_a_full_disk_it_reads_and_writes_again_once_there_is_room(left_behind):
    script = """
unlimited = resource.getrlimit(resource.RLIMIT_FSIZE)
resource.setrlimit(resource.RLIMIT_FSIZE, (0, unlimited[1]))
store = Store(folder)
print(len(store.history(Filter(), 9)))
try:
    store.add(alert(2))
except database.StoreError:
    print("refused")
resource.setrlimit(resource.RLIMIT_FSIZE, unlimited)
store.add(alert(3))
print(len(store.history(Filter(), 9)))
"""
    assert output_of(script, left_behind) == ["1", "refused", "2"]


def test_a_store_that_cannot_be_written_is_read(left_behind):
    script = """
if os.getuid() == 0:  # whom no file mode stops
    folder.as_uri()  # it imports something, and Python may be in root's home
    os.seteuid(65534)
store = Store(folder)
print(len(store.history(Filter(), 9)))
try:
    store.add(alert(2))
except database.StoreError:
    print("refused")
"""
    with tempfile.TemporaryDirectory() as reachable:  # by any user, unlike pytest's folders
        shutil.copytree(left_behind, reachable, dirs_exist_ok=True)
        for path in Path(reachable), *Path(reachable).iterdir():
            path.chmod(0o555)
        assert output_of(script, reachable) == ["1", "refused"]


def test_its_files_are_private(store):
    finished(store, alert(1))
    paths = [store.media.store, *store.media.store.iterdir()]
    assert len(paths) == 5
    assert not any(path.stat().st_mode & 0o077 for path in paths)


@pytest.mark.parametrize("where", [0, 40_000])
def test_a_damaged_store_is_named_and_set_aside_whole(tmp_path, where):
    with closing(Store(tmp_path)) as store, store.database.transaction():
        for t in range(300):
            clip = store.media.path(finished(store, alert(t)).id, "clip")
    clip.parent.mkdir()
    clip.write_text("evidence")
    healthy = (tmp_path / FILE).read_bytes()
    damaged = healthy[:where].ljust(len(healthy), b"?")
    for number in 1, 2:
        (tmp_path / FILE).write_bytes(damaged)
        one_line = pytest.raises(DamagedStore, match=r"^.*is damaged; restore.*$")
        with one_line, closing(Store(tmp_path)) as store:
            store.history(Filter(), 500)
        store, aside = open_or_replace(tmp_path)
        with closing(store):
            assert aside == tmp_path / f"damaged-{number}"
            assert (aside / FILE).read_bytes() == damaged
            assert store.history(Filter(), 5) == []
            finished(store, alert(1))
    assert (tmp_path / "damaged-1" / clip.relative_to(tmp_path)).read_text() == "evidence"


@pytest.mark.parametrize(
    ("change", "message"),
    [("user_version = 999", "later standwatch"), ("application_id = 7", "another program's")],
)
def test_a_file_that_is_not_for_this_release_is_left_alone(tmp_path, change, message):
    Store(tmp_path).close()
    with closing(sqlite3.connect(tmp_path / FILE)) as sql:
        sql.execute(f"PRAGMA {change}")
    before = (tmp_path / FILE).read_bytes()
    with pytest.raises(UsageError, match=message):
        open_or_replace(tmp_path)
    assert (tmp_path / FILE).read_bytes() == before


def test_a_migration_that_fails_changes_nothing(tmp_path, monkeypatch):
    with closing(Store(tmp_path / "store")) as store:
        name = finished(store, alert(1)).id
    (broken := tmp_path / "next.sql").write_text("DELETE FROM incidents; NONSENSE;")
    with monkeypatch.context() as patch, pytest.raises(StoreError):
        patch.setattr(database, "_MIGRATIONS", [*database._MIGRATIONS, broken])
        Store(tmp_path / "store")
    assert ids_in(tmp_path / "store") == {name}


def test_format_1_still_opens(tmp_path):
    """Never write this dump again: it stands for the stores that are out there."""
    with closing(sqlite3.connect(tmp_path / FILE)) as sql:
        sql.executescript(Path(__file__).with_name("format-1.sql").read_text())
    with closing(Store(tmp_path)) as store:
        waiting, judged = store.history(Filter(cameras=("hall",)), 9)
        assert (judged.verdict, judged.acknowledged_by, judged.is_open) == ("false", "ann", False)
        assert store.unfinished() == [waiting]
        assert len(list(store.lines(Filter()))) == 3
        assert store.journal(9) == [(1_800_000_000, "started")]
        assert store.recall("armed") == {"night": True}
        finished(store, alert(9, "yard"))
        assert store.tally(Filter(), 1) == [{"S2": 2, "S3": 1}]
        assert Retention(store, StoreSettings(keep_days=1e5)).sweep().used_bytes
