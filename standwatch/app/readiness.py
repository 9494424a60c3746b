"""Whether a configuration can do its job with these cameras."""

import zipfile
from collections.abc import Iterable, Sequence

from standwatch.app.config import Config
from standwatch.app.service.gauge import LEAST_FPS
from standwatch.configs.strict import suggest
from standwatch.errors import UsageError
from standwatch.pipelines.sources import Kind, Source

_MOST_NAMED = 3


def check_ready(config: Config, sources: Sequence[Source], serving: bool = False) -> list[str]:
    """Raises for a mistake, and gives notes on what will go undone.

    Nobody reads a service's notes, so one that could not guard an edge is refused.
    """
    site, names = config.site, [source.name for source in sources]
    site.check_cameras([*names, *config.cameras])
    if serving:
        _check_service(config, names)
    notes = []
    if idle := [name for name in site.cameras if name not in names]:
        notes.append(f"The zones of {_listed(idle)} are not used: no source has that name.")
    unmarked = [name for name in names if not site.view(name).of_kind("edge")]
    if config.rules.edge.enabled and unmarked:
        lack, fix = f"edge is marked for {_listed(unmarked)}", "a zone of kind `edge` under `site`"
        if serving and unmarked == names:
            raise UsageError(f"no {lack}, so none can be guarded; add {fix}")
        notes.append(f"No {lack}, so only running and jumping alert there, anywhere. Add {fix}.")
    return notes + _check_replays(config, sources) + _check_bnwas(config, sources)


def _check_service(config: Config, cameras: list[str]) -> None:
    if config.fps < LEAST_FPS:
        raise UsageError(f"fps: the rules need {LEAST_FPS} frames a second; raise it")
    for name, group in config.arming.items():
        check_kinds(f"arming.{name}.kinds", group.kinds, config.kinds)
        for camera in group.cameras:
            if camera not in cameras:
                hint = suggest(camera, cameras)
                raise UsageError(f"arming.{name}.cameras: there is no '{camera}'; {hint}")
        if group.above_knots and not config.ship_speed:
            raise UsageError(f"arming.{name}.above_knots needs a `ship_speed` section")


def check_kinds(where: str, kinds: Iterable[str], known: list[str]) -> None:
    """A misspelt one would silently match no alert."""
    for kind in kinds:
        if kind not in known:
            raise UsageError(f"{where}: nothing raises '{kind}'; {suggest(kind, known)}")


def _check_replays(config: Config, sources: Sequence[Source]) -> list[str]:
    """A skeleton file has no pictures in which to find what `extract` did not look for."""
    distraction, losses = config.rules.distraction, {}
    if config.rules.fatigue.enabled:
        losses["faces"] = "shut eyes and yawns go unseen"
    detects = distraction.downloads or distraction.weights or config.deepstream.objects
    if distraction.enabled and detects:
        losses["objects"] = "phones and smoking go by the skeleton alone"
    files = [source for source in sources if source.kind is Kind.SKELETONS]
    return [
        f"No {rows} were saved in {_listed(lacking)}, so {loss}. "
        "If any were in view, extract again with `profile: bridge` in --config."
        for rows, loss in losses.items()
        if (lacking := [source.name for source in files if _lacks(source, rows)])
    ]


def _lacks(source: Source, rows: str) -> bool:
    """By its arrays' names alone, as an archive may have thousands of large files."""
    if not source.path or source.problem():
        return False
    try:
        with zipfile.ZipFile(source.path) as stored:
            return f"{rows}_frames.npy" not in stored.namelist()
    except Exception:  # a damaged file can raise anything, and its replay will name it
        return False


def _check_bnwas(config: Config, sources: Sequence[Source]) -> list[str]:
    bnwas = config.bnwas
    if bnwas.reset and not config.rules.fatigue.enabled:
        raise UsageError("bnwas.reset must know who is awake; use the bridge profile")
    if bnwas.reset and not any(config.site.view(s.name).of_kind("manned") for s in sources):
        raise UsageError(
            "bnwas.reset needs the lookout's place; add a zone of kind `manned` under `site`"
        )
    if bnwas.alarm and "numbers" in bnwas.alarm.model_fields_set:
        check_kinds("bnwas.alarm.numbers", bnwas.alarm.numbers, config.kinds)
    if not (bnwas.reset or bnwas.alarm) or all(source.live for source in sources):
        return []
    if bnwas.recordings:
        return ["Recordings are driving the BNWAS, as `bnwas.recordings` is on."]
    return ["Recordings send nothing to the BNWAS. To test it, set `bnwas.recordings: true`."]


def _listed(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + f" and {more} more" * (more > 0)
