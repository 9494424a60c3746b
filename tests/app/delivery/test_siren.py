import os
import select

import psutil
import pytest

from standwatch.app.delivery import siren
from tests.app.delivery.parts import acknowledged, cleared, raised
from tests.broker import eventually


def shell(script, path):
    return ["sh", "-c", f'{script} >> "$0"', str(path)]


@pytest.fixture
def noted(tmp_path):
    (tmp_path / "noted").touch()
    return tmp_path / "noted"


def test_it_sounds_until_the_emergency_is_acknowledged_and_again_after_a_restart(serve, noted):
    settings = {
        "on_command": shell('printf "%s\\n" "$STANDWATCH_CAMERA $STANDWATCH_LEVEL"', noted),
        "off_command": shell("echo off", noted),
    }
    box = serve(status={"incidents": (raised("S2").incident,)}, siren=settings)
    eventually(lambda: noted.read_text() == "off\n")
    fall = cleared(raised(camera="$(exit 1); '\0"))
    box.change(incidents=(fall.incident,))
    eventually(lambda: noted.read_text().count("\n") == 2)
    box.dispatch.close()
    eventually(lambda: noted.read_text().endswith("off\n"))
    box = serve(status={"incidents": (fall.incident,)}, siren=settings)
    eventually(lambda: noted.read_text().count("\n") == 4)
    box.change(incidents=(acknowledged(fall).incident,))
    eventually(lambda: noted.read_text().count("\n") == 5)
    on = "$(exit 1); '\\x00 S3"
    assert noted.read_text().splitlines() == ["off", on, "off", on, "off"]


def test_a_command_that_fails_is_shown_and_tried_again(serve, tmp_path, monkeypatch):
    monkeypatch.setattr(siren, "_RETRY_S", 0.1)
    command = ["test", "-e", str(tmp_path / "mended")]
    box = serve(siren={"on_command": command, "off_command": command})
    assert eventually(lambda: box.destination.problem) == "test failed with status 1"
    (tmp_path / "mended").touch()
    eventually(lambda: not box.destination.problem)


@pytest.mark.parametrize("limit_s", [1, 600])
def test_a_command_that_hangs_is_ended_and_delays_no_silence(serve, noted, monkeypatch, limit_s):
    monkeypatch.setattr(siren, "TIMEOUT_S", limit_s)
    hang = ["sh", "-c", 'echo $$ >> "$0"; exec sleep 600', str(noted)]
    settings = {"on_command": hang, "off_command": shell("echo off", noted)}
    box = serve(status={"incidents": (raised().incident,)}, siren=settings)
    process = int(eventually(noted.read_text).split()[0])
    if limit_s == 1:
        assert "did not end" in eventually(lambda: box.destination.problem)
    box.change(incidents=())
    eventually(lambda: "off" in noted.read_text())
    assert not psutil.pid_exists(process)


def test_a_relay_is_switched_also_when_it_is_plugged_in_late(serve, tmp_path, monkeypatch):
    monkeypatch.setattr(siren, "_RETRY_S", 0.1)
    board, port = os.openpty()

    def is_told(order):
        return select.select([board], [], [], 0)[0] and bytes.fromhex(order) in os.read(board, 999)

    settings = {"relay": tmp_path / "relay", "channel": 2, "level": "S2"}
    box = serve(status={"incidents": (raised("S2").incident,)}, siren=settings)
    assert "No such file" in eventually(lambda: box.destination.problem)
    (tmp_path / "relay").symlink_to(os.ttyname(port))
    eventually(lambda: is_told("a0 02 01 a3"))
    box.change(incidents=())
    eventually(lambda: is_told("a0 02 00 a2"))
    assert box.destination.problem is None
    os.close(board)
    os.close(port)
    eventually(lambda: box.destination.problem)
