"""What `standwatch serve` refuses to start with."""

import os
import shutil
import subprocess

import pytest

from standwatch import configs
from standwatch.app.commands.serve import serve
from standwatch.app.service.housekeeping import claimed
from standwatch.errors import UsageError
from tests.broker import free_port
from tests.running import DEMO

CAMERA = f"cameras: {{hall: '{DEMO}'}}\ndashboard: {{listen: '127.0.0.1:0'}}\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("fps: 10", "has no `cameras`"),
        ("cameras: {hall: gone.mp4}", "gone.mp4: no such file"),
        (CAMERA + "fps: 2", "need 5 frames a second"),
        (CAMERA + "profile: site", "none can be guarded"),
        (CAMERA + "store: {path: site.yaml/store}", "set `store.path`"),
    ],
)
def test_a_mistake_is_one_line(tmp_path, text, message):
    (tmp_path / "site.yaml").write_text(text)
    with pytest.raises(UsageError, match=message) as refusal:
        serve(tmp_path / "site.yaml")
    assert "\n" not in str(refusal.value)


def test_a_missing_model_is_one_line_with_advice_that_serve_takes(tmp_path, monkeypatch):
    """The worker finds it, and cannot even download it."""
    (tmp_path / "site.yaml").write_text(CAMERA)
    monkeypatch.setenv("STANDWATCH_CACHE", str(tmp_path))
    monkeypatch.setenv("STANDWATCH_MODELS", str(tmp_path))
    for name in [name for name in os.environ if "proxy" in name.lower()]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("https_proxy", f"http://127.0.0.1:{free_port()}")
    with pytest.raises(UsageError, match=r"^.*with 'pose: {model: blazepose}' in --config$"):
        serve(tmp_path / "site.yaml")


def test_a_store_has_one_service(tmp_path):
    (tmp_path / "site.yaml").write_text(CAMERA)
    with claimed(tmp_path / "store"), pytest.raises(UsageError, match="another `serve` is using"):
        serve(tmp_path / "site.yaml")


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")
def test_systemd_accepts_the_unit(tmp_path):
    unit = (configs.SHIPPED / "standwatch.service").read_text()
    path = tmp_path / "standwatch.service"
    path.write_text(unit.replace("/opt/standwatch/.venv/bin/standwatch", "/bin/true"))
    said = subprocess.run(["systemd-analyze", "verify", path], capture_output=True, text=True)
    assert said.returncode == 0
    assert "standwatch.service" not in said.stderr
