"""`standwatch export`."""

import re
from pathlib import Path
from typing import Annotated, Literal

import typer

from standwatch.errors import UsageError


def export(
    model: Annotated[
        Path,
        typer.Argument(help="A .safetensors from `train`, YOLO .pt weights, or an exported .onnx."),
    ],
    out: Annotated[
        Path | None, typer.Option(help="The ONNX file to write; by default beside the model.")
    ] = None,
    precision: Annotated[
        Literal["fp32", "fp16", "int8"], typer.Option(help="Of the weights and arithmetic.")
    ] = "fp32",
    runtime: Annotated[
        Literal["openvino", "tensorrt"], typer.Option(help="What will run it.")
    ] = "openvino",
    skeletons: Annotated[
        Path | None,
        typer.Option(help="A folder of skeletons to check a recogniser on; INT8 needs it."),
    ] = None,
    build: Annotated[
        bool, typer.Option(help="For tensorrt, also build and check an engine on this GPU.")
    ] = True,
    size: Annotated[str, typer.Option(help="WIDTHxHEIGHT of a YOLO engine's input.")] = "640x384",
    max_batch: Annotated[int, typer.Option(min=1, help="The engine's largest batch.")] = 16,
) -> None:
    """Convert a checkpoint to ONNX, check it against PyTorch, and build its TensorRT engine."""
    from standwatch.app.conversion import convert
    from standwatch.engines.manifest import Manifest
    from standwatch.engines.tensorrt_builder import refuse_engine_file

    if not model.is_file():
        raise UsageError(f"{model}: no such file; give a checkpoint or an exported .onnx")
    refuse_engine_file(model)
    picture = _picture_shape(size)
    building = build and runtime == "tensorrt"
    if building:
        _require_gpu()
    if model.suffix != ".onnx":
        suffix = "" if precision == "fp32" else f"-{precision}"
        target = out or model.with_name(f"{model.stem}{suffix}.onnx")
        _protect(target)
        convert(model, target, precision, runtime, skeletons)
    elif building and not out and not skeletons and precision == "fp32":
        target = model
    else:
        raise UsageError(
            f"{model} is already exported; give its checkpoint to convert it again, "
            "or only --runtime tensorrt to build its engine"
        )
    manifest = Manifest.read_beside(target)
    gaps = ", ".join(f"{name} {gap:g}" for name, gap in manifest.parity.items())
    typer.echo(f"{target}: {manifest.task}, {manifest.precision}; differs from PyTorch by {gaps}")
    if building:
        from standwatch.export.engine_parity import checked_engine

        engine = checked_engine(target, manifest.fixed_shape or picture, max_batch)
        typer.echo(f"{engine}: agrees with {target.name}")


def _picture_shape(size: str) -> tuple[int, int, int]:
    sides = re.fullmatch(r"([1-9]\d{1,3})x([1-9]\d{1,3})", size)
    if not sides or any(int(side) % 32 for side in sides.groups()):
        raise UsageError(f"--size {size}: write WIDTHxHEIGHT in multiples of 32, as in 640x384")
    return 3, int(sides[2]), int(sides[1])


def _require_gpu() -> None:
    from standwatch.engines.tensorrt_stack import TensorRtStack

    try:
        TensorRtStack()
    except UsageError as error:
        raise UsageError(f"{error}, or add --no-build to write only the ONNX file") from error


def _protect(target: Path) -> None:
    """Only an earlier export may be replaced."""
    from standwatch.engines.manifest import Manifest

    for path in (target, target.with_name(f"{target.stem}.json")):
        if path.exists() and not Manifest.is_beside(target):
            raise UsageError(
                f"{path} exists and is not an earlier export; remove it, or choose another --out"
            )
