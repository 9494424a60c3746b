"""Gathers a configuration's models in a folder that STANDWATCH_MODELS can name."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from standwatch import configs
from standwatch.app import needs
from standwatch.app.config import Config
from standwatch.app.conversion import converted_yolo
from standwatch.engines import catalogue
from standwatch.engines.cache import atomic
from standwatch.engines.catalogue import Published
from standwatch.engines.manifest import Manifest, Runtime
from standwatch.errors import UsageError


class Packed(NamedTuple):
    file: str
    description: str


def pack(config: Config, folder: Path) -> Iterator[Packed]:
    """Nothing is removed from `folder`, so one can serve several sites and versions."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for weights in needs.downloads(config):
            _copy(catalogue.fetch(weights), folder)
            yield Packed(weights.file, weights.licence)
        done = set()
        for conversion in _conversions(config):
            model = converted_yolo(*conversion)
            if model not in done and model != conversion.weights:
                done.add(model)
                _copy(model, folder)
                _copy(model.with_suffix(".json"), folder)
                source = conversion.weights
                licence = source.licence if isinstance(source, Published) else "your own"
                yield Packed(model.name, f"{conversion.name} as {conversion.precision}, {licence}")
    except OSError as error:
        raise UsageError(f"cannot write into {folder}: {error.strerror or error}") from error


def own_files(config: Config) -> list[Path]:
    """What the configuration names by its path, and so must travel beside it."""
    files = [c.weights for c in _conversions(config) if isinstance(c.weights, Path)]
    for model in needs.recognisers(config):
        if not model.is_relative_to(configs.SHIPPED):
            Manifest.read_beside(model)
            files.append(model)
    return sorted(set(needs.with_manifests(files)))


def _conversions(config: Config) -> list[needs.Conversion]:
    """Unless one back end is chosen, a box whose GPU fails must be able to use its CPU."""
    runtimes: dict[str, Runtime] = {"deepstream": "tensorrt", "portable": "openvino"}
    return [
        conversion
        for backend, runtime in runtimes.items()
        if config.backend in ("auto", backend)
        for conversion in needs.conversions(config, runtime).values()
    ]


def _copy(file: Path, folder: Path) -> None:
    with atomic(folder / file.name) as scratch:
        shutil.copyfile(file, scratch)
