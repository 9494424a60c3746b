"""`--resume` in one process, and the mistakes that it shares with `--ray`."""

import os
import shutil
import signal
import sqlite3
import sys
from contextlib import closing

import pytest
from typer.testing import CliRunner

from standwatch.app.archive.capacity import Share, share_of
from standwatch.app.archive.journal import Journal
from standwatch.app.cli import app
from standwatch.engines.cache import sha256
from standwatch.engines.manifest import Manifest
from standwatch.errors import UsageError
from standwatch.risk.settings import BODY_MODEL
from tests.app.archive.archives import SPACE, archive_in, hooked, record, story
from tests.risk.stage import Figure
from tests.running import events_in, ffmpeg, standwatch


def invoke(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return ["run", *archive_in(tmp_path / "in"), "--events", "e.jsonl", "--report", "time.csv"]


def finished_before(*command):
    return int(invoke(*command, "--resume").stderr.partition(" of ")[0])


def test_a_killed_run_goes_on_and_neither_loses_nor_repeats_an_event(command, tmp_path):
    events, report = tmp_path / "e.jsonl", tmp_path / "time.csv"
    invoke(*command)
    whole = story(events), report.read_text()
    assert not list(tmp_path.glob("*.journal"))
    killed = standwatch(*command, "--resume", env=hooked(tmp_path / "log", "starboard.npz"))
    assert killed.returncode == -signal.SIGKILL
    announced = events.read_text()
    events.write_text(announced + '{"id": "half a li')
    assert finished_before(*command) == 3
    assert (story(events), report.read_text()) == whole
    complete = events.read_text()
    assert announced
    assert complete.startswith(announced)
    assert finished_before(*command) == 6
    assert sorted(events.read_text().splitlines()) == sorted(complete.splitlines())


def test_only_what_a_change_could_affect_is_done_again(command, tmp_path):
    config, model = tmp_path / "in/site.yaml", tmp_path / "body.onnx"
    for suffix in (".onnx", ".json"):
        shutil.copy(BODY_MODEL.with_suffix(suffix), tmp_path)
    assert finished_before(*command) == 0
    record(tmp_path / "in/a.npz", (3, Figure()))
    (tmp_path / "in/b.npz").unlink()
    assert finished_before(*command) == 4
    assert not {"a", "b"} & {event["camera"] for event in events_in(tmp_path / "e.jsonl")}
    os.utime(tmp_path / "in/port.npz", (0, 0))
    assert finished_before(*command) == 3  # its space goes with it
    zone = "cameras: {a: {zones: {bed: {kind: rest, points: [[0, 0], [1, 0], [1, 1]]}}}}, "
    config.write_text(SPACE.replace("spaces", zone + "spaces"))
    assert finished_before(*command) == 4
    config.write_text(config.read_text().replace("rules: {", f"rules: {{body_model: {model}, "))
    assert finished_before(*command) == 5  # the same model in another place
    with model.open("ab") as file:
        file.write(b"\x32\x01x")  # ONNX's doc_string
    manifest = Manifest.read_beside(BODY_MODEL)
    manifest.model_copy(update={"sha256": sha256(model)}).write_beside(model)
    assert finished_before(*command) == 0
    assert finished_before(*command, "--fps", 10) == 0


def test_a_failed_file_is_tried_again(command, tmp_path):
    (tmp_path / "in/b.npz").write_text("cut short")
    for before in (0, 5):
        result = invoke(*command, "--resume")
        assert (result.exit_code, "b.npz" in result.stderr) == (1, True)
        assert result.stderr.startswith(f"{before} of 6 recordings")


def test_extract_keeps_what_is_still_right(tmp_path):
    out, sheet = tmp_path / "out", tmp_path / "labels.csv"
    ffmpeg("-f", "lavfi", "-i", "color=gray:64x48:2:d=1", tmp_path / "a.mp4")
    for name in "bc":
        shutil.copy(tmp_path / "a.mp4", tmp_path / f"{name}.mp4")
    command = ["extract", tmp_path, "--out", out, "--pose", "blazepose", "--labels", sheet]

    def written(labels):
        sheet.write_text("file,label\n" + "".join(map("{},{}\n".format, "abc", labels)))
        before = {path: path.stat().st_mtime_ns for path in out.glob("*.npz")}
        said = invoke(*command, "--resume").stdout.partition(": ")[2].strip()
        return {p.stem for p in out.glob("*.npz") if before.get(p) != p.stat().st_mtime_ns}, said

    assert written("xxx") == ({"a", "b", "c"}, "x 3")
    assert written("xxx") == (set(), "x 3")
    (out / "a.npz").unlink()
    assert written("xyx") == ({"a", "b"}, "x 2, y 1")


def test_a_journal_that_is_busy_foreign_or_damaged_is_left_alone(command, tmp_path):
    path = tmp_path / "e.jsonl.journal"
    with closing(Journal(path)), pytest.raises(UsageError, match="another run is using"):
        invoke(*command, "--resume")
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(UsageError, match="not a journal of this version"):
        invoke(*command, "--resume")
    path.write_text("my notes " * 100)
    with pytest.raises(UsageError, match="is damaged"):
        invoke(*command, "--resume")
    assert (path.read_text(), (tmp_path / "e.jsonl").exists()) == ("my notes " * 100, False)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("run rtsp://me:secret@127.0.0.1:1/a --ray local", "rtsp://127.0.0.1:1/a is live"),
        ("run in --resume --events -", "add --events FILE"),
        ("run in --ray ray://127.0.0.1:1", "HOST:PORT"),
        ("run in --ray-cpus 2", "it is for --ray"),
        ("extract in --out out --resume", "leave out --resume"),
    ],
)
def test_mistakes_are_named(command, arguments, said):
    with pytest.raises(UsageError, match=said):
        invoke(*arguments.split())


def test_without_the_extra_the_fix_is_named(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(UsageError, match=r"pip install 'standwatch\[ray\]'"):
        invoke(*command, "--ray", "local")


def test_workers_share_the_cluster_evenly():
    nodes = [{"CPU": 16, "GPU": 2}, {"CPU": 4}, {"memory": 1}]
    for jobs, on_gpu, cpus, share, workers in [
        (100, False, None, Share(1, 0), 20),
        (2, False, None, Share(4, 0), 5),
        (100, False, 8, Share(8, 0), 2),
        (100, True, None, Share(8, 1), 2),
    ]:
        assert (share_of(nodes, jobs, on_gpu, cpus), share.workers_on(nodes)) == (share, workers)
    with pytest.raises(UsageError, match="the largest node has 16"):
        share_of(nodes, 1, False, 17)
    with pytest.raises(UsageError, match="a GPU for DeepStream"):
        share_of(nodes[1:], 1, True, None)
