"""The checks, from the installation up to live cameras."""

import math
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from standwatch.app import needs
from standwatch.app.analysis import analysis
from standwatch.app.benchmark.cameras import simulated_cameras
from standwatch.app.benchmark.watching import timed_batches
from standwatch.app.checkup.finding import Finding, guarded, judged
from standwatch.app.config import Config
from standwatch.app.conversion import converted_yolo
from standwatch.app.verification.clips import DEMO, demo_clips
from standwatch.app.verification.comparison import Account, compare
from standwatch.engines.manifest import Manifest
from standwatch.export.engine_parity import checked_engine
from standwatch.pipelines.analysed import Analysed
from standwatch.pipelines.backend import Ended
from standwatch.pipelines.sources import Source, resolve
from standwatch.risk.events import Event

_PICTURE = (3, 384, 640)
_LIVE_CAMERAS, _LIVE_FRAMES, _LIVE_PATIENCE_S = 2, 5, 120


def verified(config: Config, recordings: Sequence[Source]) -> Iterator[Finding]:
    """`config` is DeepStream's. With no recordings, the demo's fall must be caught."""
    conversions = needs.conversions(config, "tensorrt")
    for conversion in conversions.values():
        yield from guarded(conversion.name, partial(_yolo_engine, conversion, config))
    for model in needs.recognisers(config):
        yield from guarded(model.name, partial(_engine, model.name, model, config))
    # In one precision, so that what differs is the pipeline.
    pose = config.pose.model_copy(update={"precision": conversions["pose"].precision})
    portable = config.model_copy(update={"backend": "portable", "pose": pose})
    with tempfile.TemporaryDirectory(prefix="standwatch-") as folder:
        sources = recordings or resolve(list(map(str, demo_clips(Path(folder)))))
        yield from guarded("recordings", partial(_both, portable, config, sources, not recordings))
    yield from guarded("live cameras", partial(_live, config))


def _yolo_engine(conversion: needs.Conversion, config: Config) -> Iterator[Finding]:
    return _engine(conversion.name, converted_yolo(*conversion), config)


def _engine(name: str, model: Path, config: Config) -> Iterator[Finding]:
    shape = Manifest.read_beside(model).fixed_shape or _PICTURE
    checked_engine(model, shape, 4, config.deepstream.gpu)
    yield Finding("ok", name, "its TensorRT engine agrees with its ONNX file")


def _both(
    portable: Config, deepstream: Config, sources: Sequence[Source], holds_falls: bool
) -> Iterator[Finding]:
    gpu, cpu = _watched(deepstream, sources), _watched(portable, sources)
    for source in sources:
        yield from compare(source.name, cpu[source.name], gpu[source.name])
    if holds_falls and not any(event.kind == "fall" for event in gpu[sources[0].name].raised):
        yield Finding("fault", sources[0].name, "DeepStream missed the demo's fall")


def _watched(config: Config, sources: Sequence[Source]) -> dict[str, Account]:
    accounts: dict[str, Account] = defaultdict(Account)
    with analysis(sources, config) as (batches, _):
        for batch in batches:
            for item in batch:
                if isinstance(item, Analysed):
                    accounts[item.observations.camera].frames.append(item.observations)
                elif isinstance(item, Event) and item.state == "raised":
                    accounts[item.camera].raised.append(item)
                elif isinstance(item, Ended):
                    accounts[item.camera].failure = item.failure
    return accounts


def _live(config: Config) -> Iterator[Finding]:
    """Only that frames come through; `bench` says how fast."""
    came = dict.fromkeys(range(_LIVE_CAMERAS), 0)
    with (
        simulated_cameras(DEMO, _LIVE_CAMERAS, loop_s=2) as schedule,
        closing(timed_batches(config, schedule, _LIVE_CAMERAS)) as batches,
    ):
        give_up = math.inf
        while min(came.values()) < _LIVE_FRAMES and time.monotonic() < give_up:
            for passage in next(batches):
                came[passage.camera] += 1
            give_up = min(give_up, time.monotonic() + _LIVE_PATIENCE_S)  # once engines are built
    counts = " and ".join(map(str, came.values()))
    yield judged(min(came.values()) >= _LIVE_FRAMES, "live cameras", f"RTSP gave {counts} frames")
