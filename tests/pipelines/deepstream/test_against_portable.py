"""Whole runs with the real networks, on both back ends."""

import json

import pytest

from standwatch.app import nvidia
from standwatch.app.config import load_config
from standwatch.app.conversion import converted_yolo
from standwatch.app.outputs.events_file import STDOUT
from standwatch.app.watching import watch
from standwatch.engines.catalogue import YOLO11N_POSE
from standwatch.pipelines.sources import resolve
from tests.running import DEMO, pictures_in


@pytest.fixture(scope="module")
def models(yolo_checkpoint):
    """Each back end's default, converted before the stand-ins take an empty cache."""
    config = load_config()
    return {
        "portable": converted_yolo(YOLO11N_POSE, config.pose.precision),
        "deepstream": nvidia.converted_models(config)["pose"],
    }


@pytest.fixture
def raised(models, device, tmp_path, capfd):
    """Runs a back end, and gives the camera, kind and time of each alert."""

    def raised(backend, clips, video=None):
        flags = {"backend": backend, "pose": {"model": str(models[backend])}}
        config = load_config(flags={**flags, "deepstream": {"folder": tmp_path / "deepstream"}})
        assert not watch(resolve(list(map(str, clips))), config, STDOUT, video).status
        events = map(json.loads, capfd.readouterr().out.splitlines())
        return sorted((e["camera"], e["kind"], e["t"]) for e in events if e["state"] == "raised")

    return raised


def within_half_a_second(alerts):
    return [(camera, kind, pytest.approx(t, abs=0.5)) for camera, kind, t in alerts]


def test_the_demo_raises_the_same_alerts_and_is_written_as_a_video(raised, device, tmp_path):
    on_cpu = raised("portable", [DEMO])

    on_gpu = raised("deepstream", [DEMO], video=tmp_path / "drawn.mp4")

    assert on_gpu == within_half_a_second(on_cpu)
    assert "fall" in {kind for _, kind, _ in on_gpu}
    assert len(pictures_in(tmp_path / "drawn.mp4")) == device.batch_sizes.total()
    assert device.gpu.calls["execute_async_v3"]  # the recogniser ran on TensorRT


@pytest.mark.full
def test_three_real_cameras_at_once_raise_the_same_alerts(data, raised, device):
    falls, other = ["subject1-fall-15", "subject3-fall-16"], "subject3-adl-07"
    clips = [data / "video" / "gmdcsa24" / f"{name}.mp4" for name in (*falls, other)]
    on_cpu = raised("portable", clips)

    on_gpu = raised("deepstream", clips)

    assert on_gpu == within_half_a_second(on_cpu)
    assert [camera for camera, kind, _ in on_gpu if kind == "fall"] == falls
    assert device.batch_sizes[3] and device.done["withheld"] and device.done["added"]
