"""The cache, and whether a configuration's models are at hand. Nothing is downloaded."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing
from functools import partial

from standwatch.app import extras, needs
from standwatch.app.checkup.finding import Finding, guarded
from standwatch.app.config import BLAZEPOSE, Config
from standwatch.app.conversion import converted_path, converted_yolo, is_users
from standwatch.engines import catalogue
from standwatch.engines.cache import cache_folder
from standwatch.engines.catalogue import Published
from standwatch.engines.manifest import Manifest, Runtime

_ROOM_GB = 0.5


def folders() -> Iterator[Finding]:
    if own := catalogue.own_folder():
        if own.is_dir():
            yield Finding("ok", "STANDWATCH_MODELS", str(own))
        else:
            yield Finding(
                "note", "STANDWATCH_MODELS", f"{own} is not a folder; correct or unset it"
            )
    cache, fix = cache_folder(), "set STANDWATCH_CACHE to another folder"
    try:
        tempfile.TemporaryFile(dir=cache).close()
    except OSError as error:
        yield Finding("fault", "cache", f"{cache}: {error.strerror}; {fix}")
        return
    free = shutil.disk_usage(cache).free / 1e9
    if free < _ROOM_GB:
        yield Finding("note", "cache", f"{cache} has only {free:.2f} GB free; make room, or {fix}")
    else:
        yield Finding("ok", "cache", f"{cache}, {free:.0f} GB free")


def models(config: Config, runtime: Runtime) -> Iterator[Finding]:
    for weights in needs.downloads(config):
        yield from guarded(weights.file, partial(_download, weights))
    for conversion in needs.conversions(config, runtime).values():
        yield from guarded(conversion.name, partial(_conversion, conversion))
    yield from guarded("recognisers", partial(_recognisers, config, runtime))


def _download(weights: Published) -> Iterator[Finding]:
    if found := catalogue.find(weights):
        yield Finding("ok", weights.file, f"{found}, {weights.licence}")
    else:
        yield _to_be_downloaded(weights)


def _to_be_downloaded(weights: Published) -> Finding:
    text = f"the first run downloads {weights.origins[0]}; with no network, use 'standwatch bundle'"
    return Finding("note", weights.file, text + weights.or_without)


def _conversion(conversion: needs.Conversion) -> Iterator[Finding]:
    model, weights = converted_path(*conversion), conversion.weights
    if is_users(model, weights) or Manifest.is_beside(model):
        precision = Manifest.read_beside(converted_yolo(*conversion)).precision
        yield Finding("ok", conversion.name, f"{precision} for {conversion.runtime}, {model}")
    elif not extras.is_installed("yolo"):
        yield Finding(
            "fault",
            conversion.name,
            f"is not converted to {conversion.precision}; name a 'standwatch bundle' in "
            f"STANDWATCH_MODELS, use --pose {BLAZEPOSE}, or run: {extras.install_command('yolo')}",
        )
    elif isinstance(weights, Published) and not catalogue.find(weights):
        yield _to_be_downloaded(weights)
    else:
        yield Finding(
            "note", conversion.name, f"the first run converts it to {conversion.precision}"
        )


def _recognisers(config: Config, runtime: Runtime) -> Iterator[Finding]:
    manifests = {model: Manifest.read_beside(model) for model in needs.recognisers(config)}
    try:
        import numpy as np

        from standwatch.engines.openvino_engine import OpenVinoEngine
        from standwatch.pipelines.objects.detectors import checked_manifest
        from standwatch.risk.settings import load_monitor
    except ImportError:
        for model in manifests:
            yield Finding("note", model.name, "is whole, but cannot run until the above is mended")
        return
    # Do they fit the rules?
    load_monitor(config.rules, config.recognisers, OpenVinoEngine, config.site).close()
    distraction = config.rules.distraction
    for model, manifest in manifests.items():
        shape = manifest.fixed_shape or ()
        if model == distraction.weights:
            checked_manifest(model, distraction.classes, runtime)
            shape = 3, distraction.input_size, distraction.input_size
        with closing(OpenVinoEngine(model)) as engine:
            engine(np.zeros((1, *shape), np.float32))
        yield Finding("ok", model.name, f"runs on the CPU, and knows {', '.join(manifest.classes)}")
