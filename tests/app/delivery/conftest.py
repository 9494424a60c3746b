from contextlib import ExitStack

import pytest

from standwatch.app.config import Config
from standwatch.app.delivery.dispatch import Dispatch
from standwatch.app.store.database import Database
from tests.app.delivery.parts import Receiver, Service, make_certificates
from tests.broker import Broker


@pytest.fixture
def serve(tmp_path):
    """Starts a box's delivery. One of the same name finds the same store."""

    def started(box="box", status=None, **settings):
        service = Service(box)
        service.change(**status or {})
        service.database = Database(tmp_path / box.encode().hex())
        service.dispatch = Dispatch(Config(box=box, **settings), service.database, service)
        stack.callback(service.database.close)
        stack.callback(service.dispatch.close)
        service.dispatch.start()
        return service

    with ExitStack() as stack:
        yield started


@pytest.fixture
def receiver():
    with Receiver() as server:
        yield server


@pytest.fixture
def broker(tmp_path):
    with Broker(tmp_path / "broker") as running:
        yield running


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    return make_certificates(tmp_path_factory.mktemp("certificates"))
