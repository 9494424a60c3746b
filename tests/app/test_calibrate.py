import json

import pytest
import yaml
from typer.testing import CliRunner

from standwatch.app.cli import app
from standwatch.app.config import load_config
from standwatch.app.dashboard.passwords import hashed
from standwatch.errors import StandwatchError, UsageError
from standwatch.risk.skeleton_file import Header, Recording
from tests.risk.rules.distraction.officers import SIZE, Stretch, frames, grip, thing
from tests.running import events_in

# On this bridge, officers rest a cheek on a hand just as they would hold a phone.
SCENES = {
    "call": Stretch(9, "cuff at ear", things=thing("phone", grip("cuff at ear"), 0.2)),
    "cheek": Stretch(9, "cuff at ear"),
}


def standwatch(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


@pytest.fixture
def footage(tmp_path):
    folder, sheet = tmp_path / "footage", ["file,label,start,end,group"]
    folder.mkdir()
    for person in ("ana", "ben"):
        for name, stretch in SCENES.items():
            seen = [each for each, _ in frames([stretch], 5)]
            Recording.of_observations(Header(size=SIZE), seen).save(folder / f"{person}-{name}.npz")
            sheet.append(f"{person}-{name},{'phone' * (name == 'call')},,,{person}")
    (folder / "labels.csv").write_text("\n".join(sheet))
    return folder


@pytest.fixture
def calibrate(footage, tmp_path):
    given = "--labels", footage / "labels.csv", "--out", tmp_path / "out"
    return lambda *more: standwatch("calibrate", footage, *given, *more)


def test_run_uses_what_calibrate_writes(calibrate, footage, tmp_path):
    def callers(*settings):
        standwatch("run", footage, "--events", tmp_path / "events.jsonl", *settings)
        return {e["camera"] for e in events_in(tmp_path / "events.jsonl") if e["kind"] == "phone"}

    said = calibrate()
    scores = json.loads((tmp_path / "out/calibration.json").read_text())["held_out"]
    assert (scores["paper"]["afar"], scores["calibrated"]) == (0, {"afar": 1, "cca": 1})
    assert "if phone_coverage > 0.5 then phone (support 14, certainty 1.00)" in said
    assert callers("--config", tmp_path / "out/calibrated.yaml") == {"ana-call", "ben-call"}
    assert "ana-cheek" in callers("--profile", "bridge")


def test_the_users_settings_are_kept_and_their_paths_still_lead_home(
    calibrate, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    own = "profile: bridge\ncameras: {helm: helm.mp4}\nrules: {distraction: {after_s: 9}}"
    own += "\nmqtt: {host: localhost, username: box, password: hunter2}"
    own += "\nbnwas: {alarm: {udp: '127.0.0.1:10110', interface: 127.0.0.1}}"
    own += f"\ndashboard: {{url: 'https://box.example/', users: {{ana: '{hashed('secret')}'}}}}"
    (tmp_path / "site.yaml").write_text(own)
    calibrate("--config", "site.yaml")
    config = load_config(result := tmp_path / "out/calibrated.yaml")
    assert (config.profile, config.rules.distraction.after_s) == ("bridge", 9)
    assert config.cameras == {"helm": str(tmp_path / "helm.mp4")}
    before = load_config(tmp_path / "site.yaml")
    assert config.mqtt.password.reveal("password") == "hunter2"
    assert (config.bnwas, config.dashboard) == (before.bnwas, before.dashboard)
    assert config.store.folder(result) == tmp_path / "store"
    assert list(yaml.safe_load(result.read_text())["rules"]) == ["distraction"]
    assert not result.stat().st_mode & 0o077


def test_an_input_is_never_overwritten(calibrate, tmp_path):
    (tmp_path / "out").mkdir()
    (earlier := tmp_path / "out/calibrated.yaml").write_text("fps: 5")
    (tmp_path / "site.yaml").symlink_to(earlier)
    with pytest.raises(UsageError, match="would be replaced"):
        calibrate("--config", tmp_path / "site.yaml")
    assert earlier.read_text() == "fps: 5"


def test_a_damaged_recording_is_named_and_the_others_still_count(
    calibrate, footage, tmp_path, caplog
):
    (footage / "torn.npz").write_text("not a skeleton file")
    with (footage / "labels.csv").open("a") as sheet:
        sheet.write("\ntorn,phone,,,cy")
    with pytest.raises(StandwatchError, match="1 of the recordings"):
        calibrate()
    assert "torn.npz" in caplog.text
    assert (tmp_path / "out/calibrated.yaml").exists()


def test_footage_without_labels_or_without_recordings_is_explained(footage, tmp_path):
    with pytest.raises(UsageError, match="give --labels"):
        standwatch("calibrate", footage, "--out", tmp_path / "out")
    with pytest.raises(UsageError, match="holds no videos"):
        standwatch("calibrate", footage / "labels.csv", "--out", tmp_path / "out")
    assert not list((tmp_path / "out").iterdir())
