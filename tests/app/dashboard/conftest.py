import pytest

from tests.app.dashboard.served import chromium
from tests.broker import Broker


@pytest.fixture(scope="module")
def mqtt(tmp_path_factory):
    """The section that lets a service run with no cameras."""
    with Broker(tmp_path_factory.mktemp("broker")) as broker:
        yield {"host": "127.0.0.1", "port": broker.port, "fleet": True}


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched
