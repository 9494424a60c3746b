"""The footage that `calibrate` reads, and the files and words that it gives."""

import json
import logging
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

import yaml
from pydantic import SecretStr

from standwatch.app.assembly import assemble
from standwatch.app.config import Config, load_config
from standwatch.configs.strict import merged
from standwatch.engines.cache import atomic
from standwatch.pipelines.sources import Kind, Source
from standwatch.risk.rules.distraction.fusion import Fusion
from standwatch.risk.settings import RuleSettings, load_monitor
from standwatch.risk.skeleton_file import Recording
from standwatch.training.calibration.windows import MEANINGS, Gathered, Windows, labelled_windows
from standwatch.training.evaluation.footage import labelled_footage
from standwatch.training.evaluation.videos import watched
from standwatch.training.label_sheet import Notes
from standwatch.training.labels import folder_class

log = logging.getLogger(__name__)

CONFIG, REPORT = "calibrated.yaml", "calibration.json"
_SHOWN_RULES = 8
_METHODS = {
    "paper": "the paper's preset",
    "before": "the settings before",
    "calibrated": "calibrated",
    "rough_set_rules": "the rough-set rules",
}


def windows_of(data: Path, labels: Path | None, config: Config) -> tuple[Windows, dict[str, str]]:
    """And why any recording could not be read."""
    sources, sheet = labelled_footage(data, labels, "name the folder that has them")
    footage, gathered = list(sources.values()), Gathered(config.rules.distraction)
    # Faces, for one, would cost time and change no cue.
    lean = config.model_copy(update={"rules": RuleSettings(distraction=config.rules.distraction)})
    rules = gathered.instead_of(config.rules)
    with (
        closing(assemble(lean, footage)) as perception,
        closing(load_monitor(rules, [], perception.load, config.site)) as monitor,
        closing(perception.observe(footage)) as batches,
    ):
        videos, failures = watched(sources, batches, monitor, sheet)
    truth = {name: video.labels for name, video in videos.items()}
    if harmless := {label.name for own in truth.values() for label in own} - MEANINGS.keys():
        log.warning("these labels count as harmless: %s", ", ".join(sorted(harmless)))
    groups = {name: _group(sources[name], sheet.get(name)) for name in videos}
    if ungrouped := sum(not group for group in groups.values()):
        log.warning(
            "%d recordings have no group, so each counts as other people in another place; "
            "if they are not, the scores are too good",
            ungrouped,
        )
    groups = {name: group or name for name, group in groups.items()}
    return labelled_windows(gathered.rows, truth, groups), failures


def _group(source: Source, notes: Notes | None) -> str:
    if notes and notes.group:
        return notes.group
    if source.kind is Kind.SKELETONS and source.path:
        return Recording.load(source.path).header.group
    return "" if notes else folder_class(source.name)[1]


def write(config: Config, fusion: Fusion, report: Mapping[str, Any], out: Path) -> None:
    """The configuration holds what the user set, and leaves the rest to the profile."""
    own, profiles = (
        json.loads(json.dumps(each.model_dump(exclude_unset=True), default=_as_written))
        for each in (config, load_config(None, config.profile))
    )
    fitted: dict[str, Any] = {
        "rules": {"distraction": {"enabled": True, "fusion": fusion.model_dump()}}
    }
    if isinstance(weights := config.pose.yolo_weights, Path):
        fitted["pose"] = {"model": str(weights.absolute())}
    values = merged({"profile": config.profile} | _changed(own, profiles), fitted)
    with atomic(out / CONFIG) as scratch:
        scratch.touch(0o600)  # it may hold passwords
        scratch.write_text(yaml.safe_dump(values, sort_keys=False), encoding="utf-8")
    with atomic(out / REPORT) as scratch:
        scratch.write_text(json.dumps(report, indent=2) + "\n")


def _as_written(value: object) -> str:
    """pydantic would write asterisks for a secret, which would then be sent as the password."""
    return value.get_secret_value() if isinstance(value, SecretStr) else str(value)


def _changed(values: Mapping[str, Any], base: Mapping[str, Any]) -> dict[str, Any]:
    return {
        key: _changed(value, base[key])
        if isinstance(value, dict) and isinstance(base.get(key), dict)
        else value
        for key, value in values.items()
        if value != base.get(key, {})
    }


def summary(report: Mapping[str, Any], out: Path) -> str:
    scores, sets, groups = report["held_out"], report["rough_sets"], sum(map(len, report["folds"]))
    lines = [f"The reduct: {', '.join(sets['reducts'][0]) or 'no cue tells the labels apart'}"]
    lines += [
        f"  {rule['rule']} (support {rule['support']}, certainty {rule['certainty']:.2f})"
        for rule in sorted(sets["rules"], key=lambda rule: -rule["coverage"])[:_SHOWN_RULES]
    ]
    lines += [
        f"On {report['windows']['all']} windows of {groups} groups, each scored without "
        "fitting on its group:",
        f"  {'':20} {'AFAR':>6} {'CCA':>6}",
    ]
    lines += [
        f"  {title:20} {scores[name]['afar']:6.1%} {scores[name]['cca']:6.1%}"
        for name, title in _METHODS.items()
    ]
    if scores["calibrated"]["cca"] <= scores["before"]["cca"]:
        lines.append("Calibration did no better than the settings before it, which you may keep.")
    lines.append(f"The report is {out / REPORT}. To use it: standwatch run --config {out / CONFIG}")
    return "\n".join(lines)
