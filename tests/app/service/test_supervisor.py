"""The supervisor tells the truth when its own parts fail."""

import errno
import os
import pickle
import subprocess
from contextlib import ExitStack, closing

import pytest

from standwatch.app.config import Config
from standwatch.app.dashboard.server import Dashboard
from standwatch.app.missing_models import MissingYoloError
from standwatch.app.service import supervisor as supervisor_module
from standwatch.app.service.ledger import Ledger
from standwatch.app.service.status import STUCK
from standwatch.app.service.supervisor import Supervisor
from standwatch.app.service.talk import Job
from standwatch.app.store.retention import Retention
from standwatch.app.store.store import Store
from standwatch.pipelines.sources import resolve
from tests.app.dashboard.served import client
from tests.broker import eventually
from tests.running import DEMO

CONFIG = Config.model_validate({"dashboard": {"listen": "127.0.0.1:0"}})


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


def supervising(folder, stack, sources=()):
    store = stack.enter_context(closing(Store(folder)))
    return Supervisor(Job(CONFIG, list(sources), folder), Ledger(store), stack)


def first_fault(supervisor):
    (incident,) = eventually(lambda: supervisor.step() or supervisor.status().incidents)
    return incident.raised.kind, incident.raised.evidence["detail"]


def test_a_stuck_service_does_not_pass_for_a_quiet_one(tmp_path, stack, monkeypatch):
    supervisor = supervising(tmp_path, stack)
    dashboard = Dashboard(CONFIG.dashboard, supervisor, None, supervisor.dispatch)
    stack.enter_context(closing(dashboard)).start()
    http = stack.enter_context(client(dashboard.url, signed_in=False))
    supervisor.step()
    assert [http.get(path).status_code for path in ("health", "api/status")] == [200, 200]
    monkeypatch.setattr(supervisor_module, "_STUCK_AFTER_S", 0)
    assert http.get("health").json() == {"healthy": False, "problems": [STUCK]}
    assert http.get("api/status").status_code == 503


def test_a_worker_that_cannot_be_started_is_a_fault(tmp_path, stack, monkeypatch):
    def out_of_memory(*_, **__):
        raise OSError(errno.ENOMEM, os.strerror(errno.ENOMEM))

    supervisor = supervising(tmp_path, stack, resolve([str(DEMO)]))
    monkeypatch.setattr(subprocess, "Popen", out_of_memory)
    kind, detail = first_fault(supervisor)
    assert kind == "camera_fault"
    assert "no worker can be started" in detail


def test_retention_that_breaks_is_a_fault(tmp_path, stack, monkeypatch):
    monkeypatch.setattr(Retention, "sweep", lambda _: {}["marks"])
    kind, detail = first_fault(supervising(tmp_path, stack))
    assert kind == "system_fault"
    assert "retention failed: KeyError('marks')" in detail


def test_a_store_that_cannot_be_written_is_not_shown_as_working(tmp_path, stack):
    supervisor = Supervisor(Job(CONFIG, [], tmp_path), Ledger(None, "it is read-only"), stack)
    supervisor.step()
    assert supervisor.status().store.problem == "it is read-only"


def test_a_missing_model_comes_whole_from_the_worker():
    error = pickle.loads(pickle.dumps(MissingYoloError("it is gone", "less")))
    assert (error.why, str(error)) == ("it is gone", "it is gone; or go without it, with less")
