"""What `standwatch serve` refuses to start with."""

import shutil
import subprocess

import pytest

from standwatch import configs
from standwatch.app.service.housekeeping import claimed
from tests.running import DEMO, standwatch

CAMERA = f"cameras: {{hall: '{DEMO}'}}\ndashboard: {{listen: '127.0.0.1:0'}}\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("fps: 10", "has no `cameras`"),
        ("cameras: {hall: gone.mp4}", "gone.mp4: no such file"),
        (CAMERA + "fps: 2", "need 5 frames a second"),
        (CAMERA + "profile: site", "none can be guarded"),
        (CAMERA + "store: {path: site.yaml/store}", "set `store.path`"),
        (CAMERA + "pose: {model: gone.onnx}", "gone.onnx"),
    ],
)
def test_a_mistake_is_one_line(tmp_path, text, message):
    (tmp_path / "site.yaml").write_text(text)
    result = standwatch("serve", "--config", tmp_path / "site.yaml")
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert message in result.stderr


def test_a_store_has_one_service(tmp_path):
    (tmp_path / "site.yaml").write_text(CAMERA)
    with claimed(tmp_path / "store"):
        result = standwatch("serve", "--config", tmp_path / "site.yaml")
    assert "another `serve` is using" in result.stderr


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")
def test_systemd_accepts_the_unit(tmp_path):
    unit = (configs.SHIPPED / "standwatch.service").read_text()
    path = tmp_path / "standwatch.service"
    path.write_text(unit.replace("/opt/standwatch/.venv/bin/standwatch", "/bin/true"))
    said = subprocess.run(["systemd-analyze", "verify", path], capture_output=True, text=True)
    assert said.returncode == 0
    assert "standwatch.service" not in said.stderr
