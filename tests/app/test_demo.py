"""The embedded clips, from pixels to events."""

import csv
import json

import pytest

from standwatch.app import watching
from standwatch.app.commands.demo import demo
from standwatch.app.config import PROFILES
from standwatch.app.missing_models import MissingDetectorError
from standwatch.errors import StandwatchError
from tests.running import DEMO, events_in, pictures_in, standwatch

SITE = DEMO.with_stem("site")


def test_every_profile_has_a_clip_and_together_they_are_small():
    assert all(any(DEMO.parent.glob(f"{profile}*.mp4")) for profile in PROFILES)
    assert sum(file.stat().st_size for file in DEMO.parent.iterdir()) < 5_000_000


def test_running_along_the_edge_alerts_and_walking_does_not(tmp_path, yolo_checkpoint):
    options = ["--profile", "site", "--config", SITE.with_suffix(".yaml"), "--fps", 10]
    outputs = ["--events", "a.jsonl", "--video", "a.mp4", "--report", "a.csv"]
    assert standwatch("run", SITE, *options, *outputs, cwd=tmp_path).returncode == 0
    (event,) = events_in(tmp_path / "a.jsonl")
    _, run = json.loads(SITE.with_suffix(".json").read_text())["labels"]
    assert (event["kind"], event["evidence"]["action"]) == ("edge_risk", "running")
    assert run["start"] < event["t"] < run["end"]
    assert event["evidence"]["distance_m"] == pytest.approx(0.9, abs=0.4)
    with (tmp_path / "a.csv").open(newline="") as file:
        seconds = {row["activity"]: float(row["seconds"]) for row in csv.DictReader(file)}
    assert seconds["walk"] > seconds["running"] > 1
    drawn, plain = (
        pictures_in(each)[0][270, 600].astype(int) for each in (tmp_path / "a.mp4", SITE)
    )
    assert plain[1] - drawn[1] > 8  # the edge's tint has little green


def test_the_demo_goes_without_a_missing_detector_and_fails_on_a_missed_alert(
    monkeypatch, capsys, tmp_path
):
    def watch(sources, config, *_):
        if config.rules.distraction.detector != "none":
            raise MissingDetectorError("cannot download it", "a setting")
        assert config.site.of_kind("edge")
        return watching.Outcome()

    monkeypatch.setattr(watching, "watch", watch)
    with pytest.raises(StandwatchError, match="missed edge_risk in site"):
        demo("site", tmp_path / "a.jsonl", tmp_path / "a.mp4")
    assert "without the phone detector" in capsys.readouterr().err
