"""What `Engine` promises, on OpenVINO, on TensorRT's stand-in, and on a GPU."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest
from numpy.testing import assert_allclose

from standwatch.engines.engine import Pixels
from standwatch.engines.openvino_engine import OpenVinoEngine
from standwatch.engines.tensorrt_engine import TensorRtEngine
from standwatch.errors import StandwatchError, UsageError
from tests.engines.graphs import negated_picture, root_and_square


@pytest.fixture(params=["openvino", "standin", pytest.param("hardware", marks=pytest.mark.gpu)])
def load(request):
    if request.param == "openvino":
        return OpenVinoEngine
    request.getfixturevalue(request.param)
    return TensorRtEngine


def numbers(count):
    return np.random.default_rng(count).uniform(1, 9, (count, 4)).astype(np.float32)


@pytest.mark.parametrize("batch", ["N", "1"])
def test_any_batch_gives_each_output_and_earlier_results_stay(load, tmp_path, batch):
    batches = [numbers(count) for count in (3, 1, 16, 17, 40, 2)]
    with closing(load(root_and_square(tmp_path, batch))) as engine:
        results = [engine(each) for each in batches]
    for each, (root, square) in zip(batches, results, strict=True):
        assert_allclose(root, np.sqrt(each), rtol=1e-5)
        assert_allclose(square, each**2, rtol=1e-5)


def test_a_batch_need_not_be_contiguous(load, tmp_path):
    with closing(load(root_and_square(tmp_path))) as engine:
        assert_allclose(engine(numbers(6)[::2, ::-1])[1], numbers(6)[::2, ::-1] ** 2, rtol=1e-5)


@pytest.mark.parametrize("pixels", [Pixels(), Pixels(2 / 255, -1, channels_first=False)])
def test_pictures_of_several_sizes_are_scaled_and_laid_out(load, tmp_path, pixels):
    model = negated_picture(tmp_path, "N,3,H,W" if pixels.channels_first else "N,H,W,3")
    with closing(load(model, pixels)) as engine:
        for shape in [(5, 8, 12, 3), (1, 12, 8, 3), (2, 8, 12, 3)]:
            pictures = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
            expected = -(pictures * pixels.scale + pixels.offset)
            if pixels.channels_first:
                expected = expected.transpose(0, 3, 1, 2)
            assert_allclose(engine(pictures)[0], expected, atol=1e-5)


def test_nan_is_rejected_and_the_engine_goes_on(load, tmp_path):
    with closing(load(root_and_square(tmp_path))) as engine:
        with pytest.raises(StandwatchError, match=r"two\.onnx gave NaN"):
            engine(np.concatenate([numbers(19), -numbers(1)]))
        assert_allclose(engine(numbers(1))[0], np.sqrt(numbers(1)), rtol=1e-5)


def test_a_worker_thread_can_own_an_engine(load, tmp_path):
    model = root_and_square(tmp_path)

    def work():
        with closing(load(model)) as engine:
            return engine(numbers(2))[1]

    with ThreadPoolExecutor(2) as workers:
        for job in [workers.submit(work) for _ in range(2)]:
            assert_allclose(job.result(), numbers(2) ** 2, rtol=1e-5)


def test_closing_twice_is_harmless(load, tmp_path):
    with closing(load(root_and_square(tmp_path))) as engine:
        assert len(engine(numbers(1))) == 2
        engine.close()


@pytest.mark.parametrize("contents", [None, b"", b"not a model"])
def test_a_missing_or_damaged_model_is_named(load, tmp_path, contents):
    if contents is not None:
        (tmp_path / "bad.onnx").write_bytes(contents)
    with pytest.raises(UsageError, match=r"bad\.onnx"):
        load(tmp_path / "bad.onnx")(numbers(1))
