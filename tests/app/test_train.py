import json

import pytest
from typer.testing import CliRunner

from standwatch.app.cli import app
from standwatch.errors import UsageError
from tests.training.stick_figures import clips, saved
from tests.training.test_detector import draw


def train(*arguments):
    return CliRunner().invoke(app, ["train", *map(str, arguments)], catch_exceptions=False).stdout


def test_a_shipped_recipe_runs_with_changes(tmp_path):
    data, out = saved(clips(), tmp_path / "data"), tmp_path / "out"
    said = train("clips", "--data", data, "--out", out, "--set", "schedule.epochs=2")
    metrics = json.loads((out / "metrics.json").read_text())
    assert len(metrics["curves"]["loss"]) == 2
    figures = f"accuracy {metrics['accuracy']:.1%} and mean recall {metrics['macro_recall']:.1%}"
    assert said == f"{figures} on test; results in {out}\n"


def test_a_finished_run_is_replaced_only_on_request(tmp_path):
    data, out = saved(clips(), tmp_path / "data"), tmp_path / "out"
    command = ["clips", "--data", data, "--out", out, "--set", "schedule.epochs=1"]
    train(*command)
    first = {path: path.read_bytes() for path in out.iterdir()}
    with pytest.raises(UsageError, match="finished run; choose another --out, or add --replace"):
        train(*command, "--set", "seed=1")
    assert {path: path.read_bytes() for path in out.iterdir()} == first
    train(*command, "--set", "seed=1", "--replace")
    assert (out / "model.safetensors").read_bytes() != first[out / "model.safetensors"]


def test_a_detector_is_not_trained_over_a_finished_one(tmp_path):
    (tmp_path / "model.pt").touch()
    with pytest.raises(UsageError, match="holds a finished run"):
        train(
            "phone-cigarette", "--from", "a.pt", "--data", draw(tmp_path / "d"), "--out", tmp_path
        )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["clip"], "did you mean 'clips'"),
        (["clips", "--set", "epochs"], "write KEY=VALUE"),
        (["clips", "--set", "schedule.epochs=0"], "schedule.epochs: input should be greater"),
        (["clips", "--from", "missing"], "missing: no such file"),
        (["clips"], "`standwatch extract` makes it from videos"),
    ],
)
def test_wrong_usage_is_named(tmp_path, arguments, message):
    with pytest.raises(UsageError, match=message):
        train(*arguments, "--data", tmp_path, "--out", tmp_path / "out")
