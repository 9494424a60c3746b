import numpy as np
import pytest

from standwatch.engines.engine import Pixels
from standwatch.engines.openvino_engine import OpenVinoEngine
from standwatch.errors import StandwatchError
from tests.engines.graphs import negated_picture

PICTURE = np.full((1, 8, 12, 3), 51, np.uint8)


@pytest.fixture
def answer(tmp_path, monkeypatch):
    monkeypatch.setenv("STANDWATCH_CACHE", str(tmp_path / "cache"))
    model = negated_picture(tmp_path, "N,3,H,W")
    return lambda scale=1 / 255: OpenVinoEngine(model, Pixels(scale))(PICTURE)[0].mean()


def test_a_network_is_compiled_once_for_each_way_of_reading_pixels(answer, tmp_path):
    assert answer() == pytest.approx(-0.2)
    (kept,) = (tmp_path / "cache" / "compiled").iterdir()
    written = kept.stat().st_ino
    assert (answer(), answer(scale=1)) == pytest.approx((-0.2, -51))
    assert kept.stat().st_ino == written


def test_a_damaged_copy_is_made_again(answer, tmp_path):
    answer()
    (kept,) = (tmp_path / "cache" / "compiled").iterdir()
    kept.write_bytes(half := kept.read_bytes()[: kept.stat().st_size // 2])
    assert answer() == pytest.approx(-0.2)
    assert kept.stat().st_size > len(half)


def test_a_cache_that_cannot_be_written_stops_nothing(answer, tmp_path):
    (tmp_path / "cache").write_text("a file in the folder's place")
    assert answer() == pytest.approx(-0.2)


def test_a_model_that_is_replaced_while_in_use_is_not_kept_under_the_old_ones_name(tmp_path):
    engine = OpenVinoEngine(model := negated_picture(tmp_path, "N,3,H,W"), Pixels(0.123))
    model.write_bytes(model.read_bytes() + b"\x32\x01x")  # protobuf: a doc string
    with pytest.raises(StandwatchError, match="changed while it was in use"):
        engine(PICTURE)


def test_a_recogniser_outlives_its_file(tmp_path):
    engine = OpenVinoEngine(model := negated_picture(tmp_path, "N,3,H,W"))
    model.unlink()
    assert engine(np.ones((1, 3, 8, 12), np.float32))[0].mean() == -1
