"""What an exported network takes and gives, kept as JSON beside its ONNX file."""

import json
from pathlib import Path
from typing import Literal

from pydantic import Field

from standwatch.configs.strict import Strict, validate
from standwatch.engines.cache import atomic, sha256
from standwatch.errors import UsageError

Precision = Literal["fp32", "fp16", "int8"]
Runtime = Literal["openvino", "tensorrt"]


class Window(Strict):
    """The stretch of time that a recogniser sees, and how many frames it is resampled to."""

    seconds: float = Field(gt=0)
    frames: int = Field(ge=2)


class Crop(Strict):
    """How the pictures of a clip were cut out in training."""

    region: Literal["person", "scene"]
    expansion: float
    padding: bool


class Manifest(Strict):
    format: Literal[1] = 1
    task: Literal["pose", "detect", "skeleton", "clip"]
    precision: Precision
    # INT8 is made for one runtime. The other refuses it, or gives rubbish without a word.
    only_for: Runtime | None = None
    # Of the ONNX file, so that a damaged or swapped one is noticed.
    sha256: str
    # Without the batch axis; None for an axis of any length.
    input_shape: tuple[int | None, ...]
    classes: tuple[str, ...]
    layout: str | None = None
    window: Window | None = None
    crop: Crop | None = None
    # A YOLO head that gives final boxes, with no need of non-maximum suppression.
    end_to_end: bool = False
    # How far its answers were from PyTorch's when it was exported.
    parity: dict[str, float] = Field(default_factory=dict)
    versions: dict[str, str] = Field(default_factory=dict)

    @property
    def fixed_shape(self) -> tuple[int, ...] | None:
        """The shape of one sample, or None for a network that takes pictures of any size."""
        known = tuple(length for length in self.input_shape if length)
        return known if known == self.input_shape else None

    def write_beside(self, model: Path) -> None:
        with atomic(model.with_suffix(".json")) as scratch:
            scratch.write_text(self.model_dump_json(indent=2, exclude_none=True) + "\n")

    @classmethod
    def read_beside(cls, model: Path, runtime: Runtime | None = None) -> "Manifest":
        """Name the runtime that is about to run the model, to be sure that it can."""
        path = model.with_suffix(".json")
        if model.is_file() and not path.exists():
            raise UsageError(
                f"{model} has no {path.name} beside it; copy that too, "
                "or convert the checkpoint with 'standwatch export'"
            )
        try:
            digest = sha256(model)
            manifest = validate(cls, json.loads(path.read_bytes()), path)
        except OSError as error:
            raise UsageError(f"{error.filename}: {error.strerror}") from error
        except (ValueError, RecursionError) as error:
            raise UsageError(f"{path} is damaged; export the model again") from error
        if manifest.sha256 != digest:
            raise UsageError(f"{model} is damaged or does not match {path.name}; export it again")
        if runtime and manifest.only_for not in (None, runtime):
            raise UsageError(
                f"{model} is INT8 for {manifest.only_for}; export it with --runtime {runtime}"
            )
        return manifest

    @classmethod
    def is_beside(cls, model: Path) -> bool:
        """Whether `model` is a whole export."""
        try:
            cls.read_beside(model)
        except UsageError:
            return False
        return True
