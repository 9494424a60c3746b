import json

import pytest

from standwatch.app import nvidia
from standwatch.app.config import load_config
from standwatch.app.outputs.events_file import STDOUT
from standwatch.app.watching import watch
from standwatch.engines import catalogue
from standwatch.pipelines.sources import resolve
from tests.running import DEMO, ffmpeg


@pytest.fixture(scope="module")
def models(yolo_checkpoint):
    """Fetched before the stand-ins take an empty cache."""
    faces = [catalogue.fetch(weights) for weights in (catalogue.FACE_MESH, catalogue.IRIS)]
    return nvidia.converted_models(load_config())["pose"], faces


@pytest.mark.parametrize("device", ["jetson"], indirect=True)
def test_shut_eyes_are_seen_through_deepstream(models, device, tmp_path, capfd, monkeypatch):
    pose, faces = models
    for path in faces:
        (tmp_path / path.name).symlink_to(path)
    monkeypatch.setenv("STANDWATCH_MODELS", str(tmp_path))
    clip = ffmpeg("-ss", 7.4, "-t", 3.6, "-i", DEMO.with_stem("bridge"), tmp_path / "shut.mp4")
    flags = {
        "backend": "deepstream",
        "pose": {"model": str(pose), "input_size": 320},
        "deepstream": {"folder": tmp_path / "deepstream"},
        "rules": {"fatigue": {"enabled": True, "drowsy_signs": 1}},
    }

    assert not watch(resolve([str(clip)]), load_config(flags=flags), STDOUT, None).status

    (event,) = map(json.loads, capfd.readouterr().out.splitlines())
    assert (event["kind"], event["evidence"]["long_closures"]) == ("drowsy", 1)
