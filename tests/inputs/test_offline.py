"""With only loopback, the commands work and address no host at all. `--full` tries them all."""

import os
import shutil
import signal
import subprocess

import psutil
import pytest

from standwatch.app.conversion import converted_yolo
from standwatch.engines.catalogue import YOLO11N_POSE
from tests.running import COMMAND, DEMO, ffmpeg, wait_until

_CUT_OFF = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
_TRACED = ["strace", "-f", "--seccomp-bpf", "-e", "connect,sendto,sendmsg,sendmmsg", "-o"]
_KEPT = ("PATH", "PYTHONPATH", "LANG", "OMP_NUM_THREADS", "STANDWATCH_CACHE", "STANDWATCH_MODELS")


class Island:
    def __init__(self, folder):
        self.folder = folder

    def start(self, *command):
        # Libraries keep quiet under pytest and CI, and where a home folder has opted out.
        bare = {name: os.environ[name] for name in _KEPT if name in os.environ}
        with (self.folder / "said").open("w") as said:
            return subprocess.Popen(
                [*_CUT_OFF, *_TRACED, "calls", *map(str, command)],
                cwd=self.folder,
                env=bare | {"HOME": str(self.folder)},
                stdout=said,
                stderr=said,
            )

    def said(self):
        return (self.folder / "said").read_text()

    def addressed(self, process):
        assert process.wait(600) == 0, self.said()
        calls = (self.folder / "calls").read_text().splitlines()
        return [call for call in calls if "sin_port" in call or "sin6_port" in call]

    def does(self, *arguments):
        assert self.addressed(self.start(*COMMAND, *arguments)) == []


@pytest.fixture
def island(tmp_path, yolo_checkpoint):
    tools = all(map(shutil.which, ["unshare", "ip", "strace"]))
    if not tools or subprocess.run([*_CUT_OFF, *_TRACED, os.devnull, "true"]).returncode:
        pytest.skip("needs ip, strace, and leave to make a network namespace")
    converted_yolo(YOLO11N_POSE, "int8")
    ffmpeg("-t", 0.4, "-i", DEMO, "-vf", "scale=320:-2", tmp_path / "a.mp4")
    return Island(tmp_path)


def test_an_attempt_to_connect_would_be_seen(island):
    assert island.addressed(island.start("bash", "-c", "! : < /dev/tcp/127.0.0.1/9"))


def test_run(island):
    island.does("run", "a.mp4", "--video", "seen.mp4")


@pytest.mark.parametrize("command", [["doctor"], ["demo"], ["extract", "a.mp4", "--out", "out"]])
@pytest.mark.full
def test_a_command(island, command):
    island.does(*command)


@pytest.mark.full
def test_serve(island):
    settings = "cameras: {a: a.mp4}\ndashboard: {listen: '127.0.0.1:0'}\nfps: 5"
    (island.folder / "site.yaml").write_text(settings)
    beat = island.folder / "beat"
    heeded = "env", f"STANDWATCH_HEARTBEAT={beat}"
    process = island.start(*heeded, *COMMAND, "serve", "--config", "site.yaml")
    try:
        wait_until(beat.exists, process)
    finally:
        psutil.Process(process.pid).children()[0].send_signal(signal.SIGTERM)
    assert island.addressed(process) == []


@pytest.mark.full
def test_train_and_export_a_recogniser(island):
    from tests.training.stick_figures import clips, saved

    saved(clips(), island.folder / "data")
    island.does("train", "clips", "--data", "data", "--out", "out", "--set", "schedule.epochs=1")
    island.does("export", "out/model.safetensors")


@pytest.mark.full
def test_train_a_detector_and_quantise_yolo(island, yolo_checkpoint):
    from tests.training.test_detector import draw

    draw(island.folder / "data")
    small = "--set", "detector={epochs: 1, size: 64}"
    island.does("train", "phone-cigarette", "--data", "data", "--out", "out", *small)
    island.does("export", yolo_checkpoint, "--out", "pose.onnx", "--precision", "int8")
