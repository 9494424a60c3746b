"""Runs ONNX and TFLite models on the CPU."""

import functools
import sys
import threading
from pathlib import Path

import numpy as np

from standwatch.engines import heap
from standwatch.engines.cache import sha256
from standwatch.engines.compiled_cache import kept
from standwatch.engines.engine import Pixels
from standwatch.errors import StandwatchError, UsageError

# OpenVINO reports usage as soon as it is imported, unless its telemetry package cannot be.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

import openvino as ov  # noqa: E402

# The default of bf16, where a CPU has it, is slower on these small networks and less exact.
_COMMON = {"INFERENCE_PRECISION_HINT": "f32", "ENABLE_CPU_PINNING": False}
_SMALL_SIDE = 224
# The bindings let go of the GIL while they set up their C++ statics, so a second thread that
# enters them then deadlocks the process. Only the wait for a result is safe without this.
_BINDINGS = threading.Lock()


@functools.cache
def _core() -> ov.Core:
    heap.limit_arenas()
    return ov.Core()


class OpenVinoEngine:
    """Each item of a batch runs alone, as a fixed shape is faster. Pictures use every core.

    Several threads may call it at once, so that no core idles between their batches.
    """

    def __init__(self, model: Path, pixels: Pixels | None = None) -> None:
        self._path, self._pixels = model, pixels
        with _BINDINGS:
            read = _read(model)
        # A recogniser may be exported again before it meets anyone. The others are large to keep.
        self._kept = None if pixels else read
        self._digest = sha256(model)
        self._compiled: dict[tuple[int, ...], tuple[ov.CompiledModel, list[ov.InferRequest]]] = {}

    def __call__(self, batch: np.ndarray) -> list[np.ndarray]:
        shape, parts = batch.shape[1:], batch[:, None]
        with _BINDINGS:
            if shape not in self._compiled:
                self._compiled[shape] = self._compile(shape), []
                heap.return_freed()
            compiled, idle = self._compiled[shape]
            requests = [idle.pop() if idle else compiled.create_infer_request() for _ in parts]
            for request, part in zip(requests, parts, strict=True):
                request.start_async(part, share_inputs=bool(self._pixels))
        for request in requests:
            request.wait()
        with _BINDINGS:
            results = zip(*(request.output_tensors for request in requests), strict=True)
            outputs = [np.concatenate([tensor.data for tensor in output]) for output in results]
            idle += requests
        if any(np.isnan(output).any() for output in outputs):
            raise StandwatchError(f"{self._path.name} gave NaN; export it again")
        return outputs

    def close(self) -> None:
        with _BINDINGS:
            self._compiled.clear()

    def _model(self) -> ov.Model:
        if self._kept is not None:
            return self._kept.clone()
        model = _read(self._path)
        if sha256(self._path) != self._digest:
            raise StandwatchError(f"{self._path} changed while it was in use; start again")
        return model

    def _compile(self, shape: tuple[int, ...]) -> ov.CompiledModel:
        core = _core()
        if not (pixels := self._pixels):
            (model := self._model()).reshape([1, *shape])
            # These networks are too small to gain from threads, which would wait on busy cores.
            return core.compile_model(model, "CPU", {**_COMMON, "INFERENCE_NUM_THREADS": 1})
        cores = int(core.get_property("CPU", "RANGE_FOR_STREAMS")[1])
        streams = _streams(shape[0], shape[1], cores)
        settings = {**_COMMON, "NUM_STREAMS": streams, "INFERENCE_NUM_THREADS": streams}
        cpu = [
            core.get_property("CPU", n) for n in ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")
        ]
        return kept(
            repr((self._digest, pixels, shape, _COMMON, ov.get_version(), cpu)),
            lambda: core.compile_model(
                _for_pictures(self._model(), pixels, *shape[:2]), "CPU", settings
            ),
            ov.CompiledModel.export_model,
            lambda blob: core.import_model(blob, "CPU", settings),
        )


def _streams(height: int, width: int, cores: int) -> int:
    """Each takes 14 MB, and small pictures leave half of the work to decoding and to Python."""
    if max(height, width) > _SMALL_SIDE:
        return cores
    # Square ones are mostly close-ups that come singly. The others are people, often in pairs.
    return max(cores // 2, 1 if height == width else min(cores, 2))


def _read(model: Path) -> ov.Model:
    try:
        return _core().read_model(model)
    except RuntimeError as error:
        raise UsageError(f"{model} is not a model that OpenVINO can read") from error


def _for_pictures(model: ov.Model, pixels: Pixels, height: int, width: int) -> ov.Model:
    model.reshape([1, 3, height, width] if pixels.channels_first else [1, height, width, 3])
    steps = ov.preprocess.PrePostProcessor(model)
    steps.input().tensor().set_element_type(ov.Type.u8).set_layout(ov.Layout("NHWC"))
    steps.input().model().set_layout(ov.Layout("NCHW" if pixels.channels_first else "NHWC"))
    steps.input().preprocess().convert_element_type(ov.Type.f32)
    if pixels.offset:
        steps.input().preprocess().mean(-pixels.offset / pixels.scale)
    steps.input().preprocess().scale(1 / pixels.scale)
    return steps.build()
