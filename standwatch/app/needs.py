"""The models that a configuration needs. Listing them takes neither GStreamer nor a GPU."""

from pathlib import Path
from typing import NamedTuple

from standwatch.app.config import Config
from standwatch.engines.catalogue import BLAZEPOSE_DETECTOR, BLAZEPOSE_LANDMARKS, Published
from standwatch.engines.manifest import Precision, Runtime


class Conversion(NamedTuple):
    weights: Published | Path
    precision: Precision
    runtime: Runtime

    @property
    def name(self) -> str:
        return self.weights.name if isinstance(self.weights, Path) else self.weights.file


def conversions(config: Config, runtime: Runtime) -> dict[str, Conversion]:
    """The YOLO networks, by task."""
    weights, precision = {"pose": config.pose.yolo_weights}, config.pose.precision
    if runtime == "tensorrt":
        weights["detect"] = config.deepstream.objects
        if "precision" not in config.pose.model_fields_set:  # the default of INT8 is the CPU's
            precision = "fp16"
    return {task: Conversion(own, precision, runtime) for task, own in weights.items() if own}


def downloads(config: Config) -> list[Published]:
    """Weights that run just as they are published."""
    pose = [] if config.pose.yolo_weights else [BLAZEPOSE_DETECTOR, BLAZEPOSE_LANDMARKS]
    return [*pose, *(weights for each in config.rules.sections for weights in each.downloads)]


def model_files(config: Config) -> list[Path]:
    """Those that are named by their path, and their manifests."""
    named = [each.weights for each in conversions(config, "tensorrt").values()]
    return with_manifests([*(e for e in named if isinstance(e, Path)), *recognisers(config)])


def with_manifests(files: list[Path]) -> list[Path]:
    return [*files, *(file.with_suffix(".json") for file in files if file.suffix == ".onnx")]


def recognisers(config: Config) -> list[Path]:
    return [*config.rules.models, *(own.model for own in config.recognisers)]
