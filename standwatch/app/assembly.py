"""A configuration becomes a back end and its networks."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import Literal

from standwatch.app import nvidia
from standwatch.app.config import BLAZEPOSE, Config, PoseSettings
from standwatch.app.conversion import converted_yolo
from standwatch.app.missing_models import MissingDetectorError, MissingYoloError
from standwatch.app.outputs.wall import describe_wall
from standwatch.app.perception import Perception
from standwatch.engines.catalogue import YOLOX_NANO, MissingModelError
from standwatch.engines.engine import LoadEngine, closed_with
from standwatch.engines.openvino_engine import OpenVinoEngine
from standwatch.errors import UsageError
from standwatch.pipelines.backend import Backend
from standwatch.pipelines.commotion import Commotion
from standwatch.pipelines.faces.stage import face_stage
from standwatch.pipelines.frames import PoseFinder
from standwatch.pipelines.objects.stage import object_stage
from standwatch.pipelines.portable.backend import PortableBackend
from standwatch.pipelines.portable.blazepose.finder import load_blazepose
from standwatch.pipelines.portable.yolo_finder import YoloFinder
from standwatch.pipelines.runner import MakeStage
from standwatch.pipelines.second_look import FindInViews
from standwatch.pipelines.sources import Kind, Source
from standwatch.pipelines.yolo_pose import YoloPose
from standwatch.risk.settings import RuleSettings


def chosen_backend(config: Config) -> Literal["deepstream", "portable"]:
    if config.backend != "auto":
        return config.backend
    # To ask for BlazePose is to ask for the CPU.
    on_gpu = config.pose.yolo_weights and nvidia.deepstream_is_installed(config.deepstream)
    return "deepstream" if on_gpu else "portable"


def describe(config: Config, sources: Sequence[Source]) -> str:
    """The pipeline for --dry-run. It loads no model."""
    backend: Backend = PortableBackend(lambda: _load_finder(config.pose), config.fps)
    if chosen_backend(config) == "deepstream":
        backend = nvidia.deepstream_backend(config)
    return "\n".join([backend.describe(sources), *describe_wall(config.deepstream)])


def assemble(config: Config, sources: Sequence[Source]) -> Perception:
    """Download, convert and load now, so that what is missing is said before any camera starts."""
    videos = [source for source in sources if source.kind is not Kind.SKELETONS]
    has_video = any(source.awaited or not source.problem() for source in videos)
    with ExitStack() as engines:
        perception = engines.enter_context(closing(_people(config, videos if has_video else [])))
        load = closed_with(engines, perception.load)
        stages = _stages(config.rules, load, perception.find_in_views) if has_video else []
        return replace(perception, stages=stages, close=engines.pop_all().close)


def _stages(rules: RuleSettings, load: LoadEngine, find: FindInViews | None) -> list[MakeStage]:
    """Only what a rule will read."""
    stages: list[MakeStage] = []
    if rules.fight.enabled:
        stages.append(lambda: Commotion(find))
    if rules.fatigue.enabled:
        stages.append(face_stage(rules.fatigue))
    if rules.distraction.enabled:
        try:
            stages.append(object_stage(rules.distraction, load))
        except MissingModelError as error:
            why = str(error).removesuffix(YOLOX_NANO.or_without)
            raise MissingDetectorError(why, YOLOX_NANO.way_without) from error
    return stages


def _people(config: Config, videos: Sequence[Source]) -> Perception:
    if chosen_backend(config) == "deepstream":
        return nvidia.deepstream_perception(config, videos)
    finder = _load_finder(config.pose) if videos else _NoPictures()
    second_look = None
    if isinstance(finder, YoloFinder):
        second_look = finder.yolo.find_in_views
        if any(source.live for source in videos):
            finder.prepare()
    return Perception(PortableBackend(lambda: finder, config.fps), OpenVinoEngine, second_look)


class _NoPictures:
    """Lets unreadable sources be reported without first waiting for a model."""

    def find(self, frames: Sequence[object]) -> list:
        raise UsageError("a source appeared after the start; run the command again")

    def forget(self, camera: str) -> None:
        pass


def _load_finder(pose: PoseSettings) -> PoseFinder:
    if pose.yolo_weights is None:
        return load_blazepose(OpenVinoEngine)
    try:
        model = converted_yolo(pose.yolo_weights, pose.precision)
    except MissingModelError as error:
        raise MissingYoloError(str(error), f"--pose {BLAZEPOSE}") from error
    return YoloFinder(YoloPose(model, OpenVinoEngine, pose.input_size), pose.sweep_s)
