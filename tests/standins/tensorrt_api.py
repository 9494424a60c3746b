"""A stand-in for `tensorrt`. Its engine files hold the ONNX graph, which OpenVINO runs."""

import enum
import hashlib
import json
import math
import types
import weakref
from dataclasses import dataclass

import numpy as np

from standwatch.engines.openvino_engine import ov
from standwatch.export import literal
from tests.standins.gpu import fake_module

_MAGIC = b"ftrt"
_CORE = ov.Core()
_SETTINGS = {**literal.SETTINGS, "INFERENCE_NUM_THREADS": 1}


@dataclass
class Plan:
    """What a stand-in engine file holds."""

    tensorrt: str
    gpu: str
    input_shape: list[int]  # -1 for a dynamic axis
    smallest: list[int]
    largest: list[int]
    onnx: bytes

    def serialised(self):
        header = json.dumps({**vars(self), "onnx": hashlib.sha256(self.onnx).hexdigest()})
        return _MAGIC + header.encode() + b"\n" + self.onnx

    @classmethod
    def read(cls, contents):
        """Raises ValueError for anything but a whole engine."""
        header, _, onnx = contents.partition(b"\n")
        if not header.startswith(_MAGIC):
            raise ValueError("Serialization assertion magicTagRead == kMAGIC_TAG failed")
        fields = json.loads(header.removeprefix(_MAGIC))
        if fields["onnx"] != hashlib.sha256(onnx).hexdigest():
            raise ValueError("Serialization assertion failed: the plan is damaged")
        return cls(**{**fields, "onnx": onnx})

    def model(self, shape):
        model = _CORE.read_model(self.onnx)
        model.reshape(list(shape))
        return model


def _lengths(port):
    return tuple(axis.get_length() if axis.is_static else -1 for axis in port.partial_shape)


def module(gpu):
    TensorIOMode = enum.Enum("TensorIOMode", "NONE INPUT OUTPUT")
    MemoryPoolType = enum.Enum("MemoryPoolType", "WORKSPACE")
    BuilderFlag = enum.Enum("BuilderFlag", "TF32")
    Flag = enum.IntEnum("NetworkDefinitionCreationFlag", {"STRONGLY_TYPED": 1})

    class ILogger:
        Severity = enum.Enum("Severity", "INTERNAL_ERROR ERROR WARNING INFO VERBOSE")

    def complain(logger, text):
        logger.log(ILogger.Severity.INFO, "Loaded engine size: 1 MiB")
        logger.log(ILogger.Severity.ERROR, text)

    def allowed(logger, call):
        gpu.in_context(call)
        return gpu.succeeds(call) or complain(logger, f"{call}: Error Code 1:\nit was told to fail")

    class INetworkDefinition:
        def __init__(self):
            self._onnx, self._inputs = b"", []

        @property
        def num_inputs(self):
            return len(self._inputs)

        def get_input(self, index):
            return self._inputs[index]

    class OnnxParser:
        def __init__(self, network, logger):
            self._network, self._errors = network, []

        @property
        def num_errors(self):
            return len(self._errors)

        def get_error(self, index):
            return types.SimpleNamespace(desc=lambda: self._errors[index])

        def parse(self, model):
            try:
                ports = _CORE.read_model(model).inputs
            except RuntimeError:
                self._errors.append("Failed to parse the ONNX model.")
                return False
            self._network._onnx = model
            self._network._inputs = [
                types.SimpleNamespace(name=port.any_name, shape=_lengths(port)) for port in ports
            ]
            return True

    class IOptimizationProfile:
        def set_shape(self, input, min, opt, max):
            gpu.rule(np.all(np.diff([min, opt, max], axis=0) >= 0), "a profile out of order")
            self._ranges = {input: (list(min), list(max))}

    class IBuilderConfig:
        def __init__(self):
            self._ranges, self._flags = {}, {BuilderFlag.TF32}

        def clear_flag(self, flag):
            self._flags.discard(flag)

        def set_memory_pool_limit(self, pool, pool_size):
            gpu.rule(pool in MemoryPoolType and pool_size > 0, "a bad memory limit")

        def add_optimization_profile(self, profile):
            self._ranges = profile._ranges
            return 0

    class Builder:
        def __init__(self, logger):
            self._logger = logger

        def create_network(self, flags):
            gpu.rule(flags == 1 << Flag.STRONGLY_TYPED, "a network that is not strongly typed")
            return INetworkDefinition()

        def create_builder_config(self):
            return IBuilderConfig()

        def create_optimization_profile(self):
            return IOptimizationProfile()

        def build_serialized_network(self, network, config):
            gpu.rule(not config._flags, "TF32 left on, which is coarser than FP32's tolerance")
            tensor = network.get_input(0)
            if not allowed(self._logger, "build_serialized_network"):
                return None
            if tensor.name not in config._ranges:
                return complain(self._logger, "no optimization profile has been defined")
            ranges = config._ranges[tensor.name]
            plan = Plan(gpu.tensorrt, gpu.name, list(tensor.shape), *ranges, network._onnx)
            try:
                for shape in ranges:
                    plan.model(shape)
            except RuntimeError:
                return complain(self._logger, "Error Code 4: shape error in the profile")
            return memoryview(plan.serialised())

    class IExecutionContext:
        def __init__(self, engine):
            gpu.own(self, "execution context", must_outlive=weakref.ref(engine))
            self._plan, self._logger, self._input = engine._plan, engine._logger, engine._names[-1]
            self._shape, self._addresses, self._compiled = None, {}, {}

        def _model(self):
            if self._shape not in self._compiled:
                model = self._plan.model(self._shape)
                self._compiled[self._shape] = _CORE.compile_model(model, "CPU", _SETTINGS)
            return self._compiled[self._shape]

        def set_input_shape(self, name, shape):
            low, high = self._plan.smallest, self._plan.largest
            fits = len(shape) == len(low) and np.all(np.diff([low, shape, high], axis=0) >= 0)
            if name != self._input or not fits:
                return bool(complain(self._logger, f"{shape} is outside the profile of {name}"))
            self._shape = tuple(shape)
            return True

        def get_tensor_shape(self, name):
            model = self._plan.model(self._shape or self._plan.input_shape)
            return _lengths(model.input() if name == self._input else model.output(name))

        def set_tensor_address(self, name, memory):
            gpu.rule(type(memory) is int, "an address that is not an int")
            self._addresses[name] = memory
            return True

        def execute_async_v3(self, stream_handle):
            if not allowed(self._logger, "execute_async_v3"):
                return False
            if self._shape is None:
                return bool(complain(self._logger, "the input's shape is not set"))
            model = self._model()
            views = []
            for port in (*model.inputs, *model.outputs):
                # Compiling gives a port more names.
                address = next(filter(None, map(self._addresses.get, port.names)), None)
                if address not in gpu.allocations:
                    return bool(complain(self._logger, f"{port.any_name} has no address"))
                memory = gpu.allocations[address]
                memory = memory.view(port.element_type.to_dtype())
                gpu.rule(len(memory) >= math.prod(port.shape), "a buffer that is too small")
                views.append(memory[: math.prod(port.shape)].reshape(port.shape))

            def compute():
                for view, result in zip(views[1:], model(views[0]).to_tuple(), strict=True):
                    view[...] = result

            gpu.queued[stream_handle].append(compute)
            return True

    class ICudaEngine:
        def __init__(self, runtime, plan):
            gpu.own(self, "engine", must_outlive=weakref.ref(runtime))
            self._plan, self._logger = plan, runtime._logger
            model = plan.model(plan.largest)
            # The input comes last, since TensorRT promises no order between the two kinds.
            ports = (*model.outputs, *model.inputs)
            self._types = {port.any_name: port.element_type for port in ports}
            self._names = list(self._types)

        @property
        def num_io_tensors(self):
            return len(self._names)

        def get_tensor_name(self, index):
            return self._names[index]

        def get_tensor_mode(self, name):
            return TensorIOMode.INPUT if name == self._names[-1] else TensorIOMode.OUTPUT

        def get_tensor_dtype(self, name):
            return self._types[name]

        def create_execution_context(self):
            return allowed(self._logger, "create_execution_context") and IExecutionContext(self)

    class Runtime:
        def __init__(self, logger):
            gpu.own(self, "runtime")
            self._logger = logger

        def deserialize_cuda_engine(self, serialized_engine):
            if not allowed(self._logger, "deserialize_cuda_engine"):
                return None
            try:
                plan = Plan.read(serialized_engine)
            except ValueError as error:
                return complain(self._logger, str(error))
            if (plan.tensorrt, plan.gpu) != (gpu.tensorrt, gpu.name):
                return complain(self._logger, "Version tag does not match")
            return ICudaEngine(self, plan)

    def nptype(trt_type):
        return trt_type.to_dtype().type

    return fake_module(
        "tensorrt",
        *(TensorIOMode, MemoryPoolType, Flag, ILogger, Builder, INetworkDefinition, OnnxParser),
        *(IOptimizationProfile, IBuilderConfig, Runtime, ICudaEngine, IExecutionContext, nptype),
        BuilderFlag,
        __getattr__=lambda name: gpu.tensorrt if name == "__version__" else getattr(object, name),
    )
