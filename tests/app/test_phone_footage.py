"""From pixels to `phone`, under the bridge profile."""

from dataclasses import replace

import pytest
from typer.testing import CliRunner

from benchmarks.phones import looped_to
from standwatch import configs
from standwatch.app.cli import app
from standwatch.risk.observations import Objects
from standwatch.risk.skeleton_file import Recording
from tests.running import events_in

pytestmark = pytest.mark.usefixtures("yolo_checkpoint")

RENDERED = configs.SHIPPED / "demo" / "bridge-phone.mp4"
HELM = "site: {zones: {helm: {kind: controls, points: [[.3, .7], [.7, .7], [.7, 1], [.3, 1]]}}}"


@pytest.fixture
def standwatch(tmp_path):
    def standwatch(*arguments, detector, site=""):
        config = tmp_path / "bridge.yaml"
        rules = f"{{fatigue: {{enabled: false}}, distraction: {{detector: {detector}}}}}"
        config.write_text(f"profile: bridge\nbackend: portable\nrules: {rules}\n{site}")
        command = [*map(str, arguments), "--config", str(config)]
        assert CliRunner().invoke(app, command, catch_exceptions=False).exit_code == 0

    return standwatch


@pytest.fixture
def alerts(standwatch, tmp_path):
    def alerts(*arguments, site=""):
        standwatch(
            "run", *arguments, "--events", tmp_path / "events.jsonl", detector="none", site=site
        )
        events = events_in(tmp_path / "events.jsonl")
        return [(e["kind"], e["level"]) for e in events if e["state"] == "raised"]

    return alerts


@pytest.fixture
def extracted(standwatch, data, tmp_path, monkeypatch):
    """Gives a clip's frames, with what YOLOX found in them."""
    monkeypatch.setenv("STANDWATCH_MODELS", str(data / "models"))

    def extracted(clip):
        standwatch("extract", clip, "--out", tmp_path, detector="yolox-nano")
        recording = Recording.load(tmp_path / f"{clip.stem}.npz")
        return recording.header, list(recording.replay(clip.stem))

    return extracted


@pytest.fixture
def replayed(alerts, tmp_path):
    def replayed(header, frames, site=""):
        Recording.of_observations(header, frames).save(tmp_path / "replayed.npz")
        return alerts(tmp_path / "replayed.npz", site=site)

    return replayed


def test_the_rendered_call_at_the_helm_alerts_on_the_skeleton_alone(alerts):
    assert alerts(RENDERED, site=HELM) == [("phone", "S2")]


def test_the_rendered_call_alerts_with_the_detector(extracted, replayed):
    assert replayed(*extracted(RENDERED), site=HELM) == [("phone", "S2")]


def test_a_real_call_alerts_with_and_without_the_detector(extracted, replayed, data):
    header, frames = extracted(data / "video/gmdcsa24/subject3-adl-20.mp4")
    assert any(len(frame.objects) for frame in frames)
    assert replayed(header, frames) == [("phone", "S1")]
    bare = [replace(frame, objects=Objects.none()) for frame in frames]
    assert replayed(header, bare) == [("phone", "S1")]


def test_a_sign_repeated_for_90_seconds_is_no_call(extracted, replayed, data):
    header, frames = extracted(data / "video/everyday/sign-bird.mkv")  # among the nearest
    assert replayed(header, looped_to(90, frames)) == []
