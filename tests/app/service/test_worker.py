from multiprocessing import Pipe
from types import SimpleNamespace

from standwatch.app.config import load_config
from standwatch.app.service import talk, worker
from standwatch.pipelines.sources import resolve
from tests.app.evidence.footage import staged


def test_each_cameras_lookout_is_reported_twice_a_second(tmp_path, monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: t, time=lambda: t)
    monkeypatch.setattr(worker, "time", clock)
    monkeypatch.setattr(worker, "shows_lookout", lambda frame: frame.observations.t >= 0.25)
    config = load_config(None, "bridge", {"bnwas": {"reset": {"serial": tmp_path / "port"}}})
    supervisor, line = Pipe()
    supervisor.send(talk.Job(config, resolve(["port.mp4", "bow.mp4"]), tmp_path))
    watching, told = worker.Worker(line), []
    with supervisor:
        for t in (n / 8 for n in range(12)):
            for camera in ("port", "bow"):
                watching._see(staged(t, camera=camera))
                while supervisor.poll():
                    told.append((supervisor.recv().camera, t))
    assert told == [(camera, t) for t in (0.25, 0.75, 1.25) for camera in ("port", "bow")]
