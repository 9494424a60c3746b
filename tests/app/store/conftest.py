from contextlib import closing

import pytest

from standwatch.app.store.store import Store


@pytest.fixture
def store(tmp_path):
    with closing(Store(tmp_path / "store")) as opened:
        yield opened
