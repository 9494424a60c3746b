"""Stand-ins for nvinfer and nvtracker, which edit a batch's metadata."""

import configparser
import os
from pathlib import Path

import cv2
import numpy as np
import yaml

from standwatch.engines.openvino_engine import ov
from standwatch.export import literal
from standwatch.pipelines.gstreamer import Gst
from tests.standins import deepstream_facts as facts
from tests.standins import pyds
from tests.standins.element import NVMM, add_pad, fail, forward, with_properties
from tests.standins.nvtracker import Tracking
from tests.standins.tensorrt_api import Plan

_CORE = ov.Core()


def _batch_element(factory):
    """A base class that sets itself up as it starts, and then edits each batch's metadata."""

    class OnBatches(with_properties(factory)):
        __gtype_name__ = f"OnBatches_{factory}"

        def __init__(self):
            super().__init__()
            add_pad(self, "sink", NVMM, OnBatches._chain, forward)
            add_pad(self, "src", NVMM)

        def do_change_state(self, transition):
            if transition == Gst.StateChange.READY_TO_PAUSED:
                try:
                    self.set_up()
                except (OSError, ValueError) as error:
                    self.refuse(str(error))
                    return Gst.StateChangeReturn.FAILURE
            return Gst.Element.do_change_state(self, transition)

        def _chain(self, _pad, buffer):
            try:
                self.work(self.device.memory.batches[hash(buffer)]._frames)
            except RuntimeError as error:
                fail(self, str(error))
                return Gst.FlowReturn.ERROR
            return self.get_static_pad("src").push(buffer)

    return OnBatches


class NvInfer(_batch_element("nvinfer")):
    def refuse(self, reason):
        fail(self, f"Failed to create NvDsInferContext instance: {reason}")

    def set_up(self):
        parser = configparser.ConfigParser(interpolation=None, comment_prefixes="#")
        file = Path(self.values["config-file-path"])
        parser.read_string(file.read_text())
        self._config = config = {
            key: facts.checked(facts.NVINFER_KEYS, key, text, self.device.jetson)
            for key, text in parser["property"].items()
        }
        plan = Plan.read((file.parent / config["model-engine-file"]).read_bytes())
        dims, gpu = list(map(int, config["infer-dims"].split(";"))), self.device.gpu
        if (plan.tensorrt, plan.gpu) != (gpu.tensorrt, gpu.name):
            raise ValueError("Version tag does not match")
        if plan.largest[0] < config["batch-size"] or plan.largest[1:] != dims:
            raise ValueError(f"the engine takes {plan.largest}")
        if (config["network-type"], config["process-mode"], config["interval"]) != (100, 1, 0):
            raise ValueError("the stand-in only gives raw tensors of every whole frame")
        self._size = dims[2], dims[1]
        self._model = _CORE.compile_model(plan.model([1, *dims]), "CPU", literal.SETTINGS)

    def work(self, frames):
        config, results = self._config, []
        for frame in frames:
            pixels = cv2.resize(frame._surface, self._size)
            pixels = pixels[..., ::-1] if config["model-color-format"] else pixels
            tensor = pixels.transpose(2, 0, 1)[None] * np.float32(config["net-scale-factor"])
            results.append([output[0].copy() for output in self._model(tensor).to_tuple()])
        if self.device.on_inference:
            self.device.on_inference(results)
        for frame, outputs in zip(frames, results, strict=True):
            if config["output-tensor-meta"] and outputs:
                tensors = pyds.NvDsInferTensorMeta(config["gie-unique-id"], outputs)
                kind = pyds.NvDsMetaType.NVDSINFER_TENSOR_OUTPUT_META
                frame._user.append(pyds.NvDsUserMeta(kind, tensors))


class NvTracker(_batch_element("nvtracker")):
    def refuse(self, reason):
        print(f"gstnvtracker: {reason}")  # NVIDIA's posts no error

    def set_up(self):
        os.write(1, b"gstnvtracker: Loading low-level lib\n")  # as NVIDIA's does
        Path(self.values["ll-lib-file"]).stat()
        first_line, _, text = Path(self.values["ll-config-file"]).read_text().partition("\n")
        if first_line != "%YAML:1.0":
            raise ValueError("the configuration does not begin with %YAML:1.0")
        if self.values["tracker-width"] % 32 or self.values["tracker-height"] % 32:
            raise ValueError("NvDCF needs sides that are multiples of 32")
        config = {
            key: facts.checked(facts.TRACKER_KEYS, f"{group}.{key}", str(value), self.device.jetson)
            for group, keys in yaml.safe_load(text).items()
            for key, value in keys.items()
        }
        self._tracking = Tracking(config, self.device.done)

    def work(self, frames):
        for frame in frames:
            self._tracking.update(frame)
