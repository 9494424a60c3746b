"""Every network, in each precision, through our own exporter and builder.

TensorRT-RTX builds real engines with no GPU. It cannot run them, and it is not the TensorRT of a
Jetson; the tests marked `gpu` build and run with that.
"""

import functools

import numpy as np
import onnx
import pytest
import torch

from standwatch.configs import SHIPPED
from standwatch.engines.manifest import Manifest
from standwatch.engines.tensorrt_builder import built_engine
from standwatch.errors import StandwatchError
from standwatch.export import yolo
from standwatch.export.checkpoints import export_checkpoint
from standwatch.export.engine_parity import checked_engine
from standwatch.export.invented import invented_windows
from standwatch.export.literal import literal_outputs
from standwatch.training.checkpoint import load_checkpoint
from standwatch.training.networks.catalogue import NETWORKS
from tests.engines.graphs import written
from tests.export import untrained
from tests.standins.cuda import installed

YOLOS = [f"{family}n{task}" for family in ("yolov8", "yolo11", "yolo26") for task in ("", "-pose")]
YOLOS.remove("yolo11n-pose")  # which has a test of its own, with its trained weights
SHIPPED_MODELS = sorted((SHIPPED / "models").glob("*.onnx"))
PICTURE = (3, 384, 640)
# Each family has a turn in TensorRT's usual precision, and the default models one in each.
FP16_FIRST = ["fp16", *(pytest.param(each, marks=pytest.mark.full) for each in ("fp32", "int8"))]


@pytest.fixture(params=["rtx", pytest.param("hardware", marks=pytest.mark.gpu)])
def build(request, cache):
    if request.param == "hardware":
        request.getfixturevalue("hardware")
        yield checked_engine
    else:
        with installed(pytest.importorskip("tensorrt_rtx")):
            yield built_engine


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    @functools.cache
    def named(name):
        folder = tmp_path_factory.mktemp(name)
        if name in NETWORKS:
            return untrained.recogniser(folder, name)
        return untrained.yolo(folder, name)

    return named


def assert_has_precision(model, precision):
    graph = onnx.load(model).graph
    halves = any(each.data_type == onnx.TensorProto.FLOAT16 for each in graph.initializer)
    quantised = any(node.op_type == "QuantizeLinear" for node in graph.node)
    assert (halves, quantised) == (precision == "fp16", precision == "int8")
    for port in (*graph.input, *graph.output):
        assert port.type.tensor_type.elem_type == onnx.TensorProto.FLOAT


def assert_is_engine(engine):
    with engine.open("rb") as file:
        assert file.read(4)[1:] == b"trt"  # with no header before it, which nvinfer would refuse


def through_builder(build, source, folder, precision, skeletons=None):
    model = folder / "model.onnx"
    manifest = export_checkpoint(source, model, precision, "tensorrt", skeletons)
    assert_has_precision(model, precision)
    assert_is_engine(build(model, manifest.fixed_shape or PICTURE, 16))
    return manifest


@pytest.mark.parametrize("precision", FP16_FIRST)
@pytest.mark.parametrize("name", NETWORKS)
def test_a_recogniser_becomes_an_engine(build, checkpoint, tmp_path, name, precision):
    source = load_checkpoint(checkpoint(name))
    skeletons = untrained.skeleton_files(tmp_path / "skeletons", source.layout, 10, name == "tsm")
    manifest = through_builder(build, checkpoint(name), tmp_path, precision, skeletons)
    assert (manifest.classes, manifest.window) == (source.classes, source.window)


@pytest.mark.parametrize("precision", FP16_FIRST)
@pytest.mark.parametrize("name", YOLOS)
def test_a_yolo_becomes_an_engine(build, checkpoint, tmp_path, monkeypatch, name, precision):
    monkeypatch.setattr(yolo, "CALIBRATION_PICTURES", 6)
    task = "pose" if "pose" in name else "detect"
    assert through_builder(build, checkpoint(name), tmp_path, precision).task == task


@pytest.mark.parametrize("precision", ["fp32", "fp16", "int8"])
def test_the_default_pose_model_becomes_an_engine(yolo_checkpoint, build, tmp_path, precision):
    assert through_builder(build, yolo_checkpoint, tmp_path, precision).task == "pose"


@pytest.mark.parametrize("model", SHIPPED_MODELS, ids=lambda path: path.name)
def test_a_shipped_model_matches_its_checkpoint_and_becomes_an_engine(build, model):
    shape = Manifest.read_beside(model, "tensorrt").fixed_shape
    source = load_checkpoint(model.with_suffix(".safetensors"))
    for count in (1, 3, 16):
        windows = invented_windows(shape, count)
        logits = source.network(torch.from_numpy(windows)).detach()
        expected = logits.sigmoid() if source.multi_label else logits.softmax(dim=1)
        np.testing.assert_allclose(literal_outputs(model, [windows]), expected, atol=1e-3)
    assert_is_engine(build(model, shape, 16))


@pytest.mark.parametrize("precision", ["fp16", "int8"])
@pytest.mark.parametrize("model", SHIPPED_MODELS, ids=lambda path: path.name)
def test_a_shipped_model_becomes_an_engine_in_less_precision(build, tmp_path, model, precision):
    source = model.with_suffix(".safetensors")
    skeletons = untrained.skeleton_files(tmp_path / "skeletons", load_checkpoint(source).layout)
    assert through_builder(build, source, tmp_path, precision, skeletons).parity


@pytest.mark.parametrize(
    "body",
    [
        "s = Constant<value = int64[2] {1, 4}>() y = Reshape(x, s)",
        "s = Constant<value = float {0.1}>() z = Constant<value = int8 {3}>() "
        "q = QuantizeLinear(x, s, z) y = DequantizeLinear(q, s, z)",
    ],
    ids=["a batch fixed inside", "a zero point"],
)
def test_the_builder_does_refuse_what_tensorrt_cannot_run(cache, tmp_path, body):
    model = written(tmp_path / "bad.onnx", "(float[N,4] x) => (float[N,4] y)", body)
    with (
        installed(pytest.importorskip("tensorrt_rtx")),
        pytest.raises(StandwatchError, match=r"TensorRT (cannot read|could not build).*bad\.onnx"),
    ):
        built_engine(model, (4,))
