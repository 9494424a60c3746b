"""`--ray` on a real cluster of two nodes, against the same command in one process."""

import contextlib
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

from standwatch.app.archive.cluster import LOOPBACK_ONLY
from tests.app.archive.archives import archive_in, hooked, story
from tests.running import DEMO, ffmpeg, pictures_in, standwatch, started, wait_until


@pytest.fixture(scope="module", autouse=True)
def private():
    with pytest.MonkeyPatch.context() as patch:
        login = {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex()}
        for name, value in {**LOOPBACK_ONLY, **login, "RAY_USAGE_STATS_ENABLED": "0"}.items():
            patch.setenv(name, value)
        yield


@pytest.fixture(scope="module")
def cluster(private, tmp_path_factory):
    log = tmp_path_factory.mktemp("cluster") / "opened"
    command = [sys.executable, Path(__file__).with_name("two_nodes.py")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=hooked(log, "poison.npz"), text=True, **pipes) as nodes:
        address = next(line for line in nodes.stdout if line.startswith("address")).split()[1]
        yield SimpleNamespace(flag=["--ray", address], log=log, process=psutil.Process(nodes.pid))


@pytest.fixture(scope="module")
def videos(tmp_path_factory, yolo_checkpoint):
    folder = tmp_path_factory.mktemp("videos")
    ffmpeg("-ss", 3, "-t", 5, "-i", DEMO, "-vf", "scale=480:-2,fps=6", folder / "hall.mp4")
    ffmpeg("-i", folder / "hall.mp4", "-vf", "hflip", folder / "yard.mp4")
    return folder


def outputs(folder):
    return ["--events", folder / "events.jsonl", "--report", folder / "time.csv"]


def assert_same(one, other):
    assert story(one / "events.jsonl") == story(other / "events.jsonl")
    assert (one / "time.csv").read_text() == (other / "time.csv").read_text()


def kill_reader_of(name, parent):
    for process in parent.children(recursive=True):
        with contextlib.suppress(psutil.Error):
            is_worker = process.name().startswith("ray::Worker")
            if is_worker and any(file.path.endswith(name) for file in process.open_files()):
                process.kill()
                return True
    return False


def test_videos_give_the_same_events_although_a_worker_is_killed(cluster, videos, tmp_path):
    alone = standwatch("run", videos, *outputs(tmp_path / "alone"))
    run = started("run", videos, *outputs(tmp_path), "--video", tmp_path / "seen", *cluster.flag)
    wait_until(lambda: kill_reader_of("hall.mp4", cluster.process), run)
    alerts, notes = run.communicate(timeout=300)
    assert run.returncode == alone.returncode == 0
    assert_same(tmp_path, tmp_path / "alone")
    assert sorted(alerts.splitlines()) == sorted(alone.stdout.splitlines())
    assert alerts.count("S3 FALL") == 2
    *_, retry, summary = notes.splitlines()
    assert retry == "The worker for hall died; another will do it again."
    assert summary.partition("frames")[0] in alone.stderr
    assert [len(pictures_in(path)) for path in (tmp_path / "seen").iterdir()] == [30, 30]


def test_a_space_stays_whole_and_a_file_that_kills_its_workers_spares_the_rest(cluster, tmp_path):
    archive = archive_in(tmp_path / "in")
    (tmp_path / "in/empty.npz").touch()
    alone = standwatch("run", *archive, *outputs(tmp_path / "alone"))
    shutil.copy(tmp_path / "in/a.npz", tmp_path / "in/poison.npz")
    cluster.log.write_text("")
    spread = standwatch("run", *archive, *outputs(tmp_path), *cluster.flag)
    assert spread.returncode == alone.returncode == 1
    assert_same(tmp_path, tmp_path / "alone")
    (unattended,) = [e for e in story(tmp_path / "events.jsonl") if e["kind"] == "unattended"]
    assert unattended["t"] > 12
    assert alone.stderr.splitlines()[0] in spread.stderr.splitlines()
    assert "poison.npz: given up after 3 workers; the last died" in spread.stderr
    opened = Counter(tuple(line.split()) for line in cluster.log.read_text().splitlines())
    assert len({pid for pid, name in opened if name == "poison.npz"}) == 3
    # The manifest is read to load the model and to compare it, however many files follow.
    assert {times for (_, name), times in opened.items() if name == "body.json"} == {2}


def test_a_path_that_a_node_cannot_see_is_named(cluster, tmp_path):
    archive_in(tmp_path)
    folder = os.open(tmp_path, os.O_RDONLY)
    unshared = f"/proc/self/fd/{folder}/a.npz"
    result = standwatch("run", unshared, *cluster.flag, pass_fds=[folder])
    os.close(folder)
    (line,) = result.stderr.splitlines()
    assert (result.returncode, f"cannot see {unshared}; mount it" in line) == (2, True)


@pytest.mark.full
def test_a_local_cluster_extracts_the_same_skeletons_and_keeps_to_loopback(videos, tmp_path):
    command = ["extract", videos / "hall.mp4", "--fps", 1, "--pictures", 32, "--out"]
    run = started(*command, tmp_path / "spread", "--ray", "local")
    family, listening, commands = set(), set(), set()

    def has_ended():
        with contextlib.suppress(psutil.Error):
            for process in psutil.Process(run.pid).children(recursive=True):
                family.add(process)
                commands.add(" ".join(process.cmdline()))
                listening.update(c.laddr.ip for c in process.net_connections() if not c.raddr)
        time.sleep(0.2)
        return run.poll() is not None

    wait_until(has_ended, SimpleNamespace(poll=lambda: None))
    alone = standwatch(*command, tmp_path / "alone")
    assert run.communicate() == (alone.stdout.replace("alone", "spread"), alone.stderr)
    ours, theirs = (np.load(tmp_path / out / "hall.npz") for out in ("alone", "spread"))
    assert len(ours["joints"])
    np.testing.assert_equal(dict(ours), dict(theirs))
    assert (tmp_path / "spread/hall.pictures.zip").exists()
    assert {address.removeprefix("::ffff:") for address in listening} == {"127.0.0.1"}
    assert not [command for command in commands if "dashboard.py" in command]
    assert not psutil.wait_procs(family, timeout=60)[1]


def test_an_unreachable_cluster_is_one_line_and_replaces_nothing(tmp_path):
    archive, events = archive_in(tmp_path), tmp_path / "events.jsonl"
    events.write_text("kept")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        result = standwatch("run", *archive, "--events", events, "--ray", address)
    (line,) = result.stderr.splitlines()
    assert line.startswith(f"error: --ray {address}: cannot join the cluster")
    assert (result.returncode, events.read_text()) == (2, "kept")


def test_a_worker_has_threads_for_its_own_cpus_and_may_run_on_any():
    script = """
import os
from standwatch.app.archive.worker import _size_threads
_size_threads(1)
from standwatch.engines.openvino_engine import ov
print(ov.Core().get_property("CPU", "RANGE_FOR_STREAMS")[1], len(os.sched_getaffinity(0)))
"""
    said = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert said.split() == ["1", str(len(os.sched_getaffinity(0)))]
