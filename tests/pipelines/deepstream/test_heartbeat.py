import pytest

from standwatch.app.outputs.heartbeat import Heartbeat
from standwatch.errors import StandwatchError
from standwatch.pipelines.analysed import Analysed
from standwatch.pipelines.backend import Ended
from standwatch.pipelines.sources import resolve
from standwatch.risk.observations import Health, Observations, People

CAMERAS = resolve([], {"gate": "rtsp://gate.invalid", "hall": "rtsp://hall.invalid"})


def frame(camera, health=Health.OK):
    return Analysed(Observations(camera, 0, 0, (4, 3), People.none(), health=health), None, None)


@pytest.mark.parametrize(
    ("items", "beats"),
    [
        ([frame("gate"), frame("hall")], True),
        ([frame("gate"), frame("gate")], False),
        ([frame("gate"), frame("gate", Health.LOST), frame("hall")], False),
        ([frame("gate", Health.LOST), frame("hall"), frame("gate")], True),
        ([frame("gate"), Ended("gate", "the reader crashed"), frame("hall")], False),
    ],
)
def test_it_beats_only_while_every_camera_can_be_seen(tmp_path, monkeypatch, items, beats):
    monkeypatch.setenv("STANDWATCH_HEARTBEAT", str(tmp_path / "beat"))
    heartbeat = Heartbeat(CAMERAS)

    for item in items:
        heartbeat.take(item)

    assert (tmp_path / "beat").exists() == beats


def test_a_file_that_cannot_be_written_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("STANDWATCH_HEARTBEAT", str(tmp_path / "absent" / "beat"))

    with pytest.raises(StandwatchError, match="absent/beat: No such file"):
        Heartbeat([]).take(frame("gate"))
