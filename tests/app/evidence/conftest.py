import pytest

from tests.app.evidence.footage import Watch, numbered


@pytest.fixture(scope="session")
def hall(tmp_path_factory):
    """Half a minute of H.264 with B-frames, and a key frame every four seconds."""
    return numbered(tmp_path_factory.mktemp("footage") / "hall.mp4", 30)


@pytest.fixture
def watch(tmp_path):
    watch = Watch(tmp_path / "store")
    yield watch
    watch.recorder.close()
