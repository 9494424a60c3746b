"""Fits on some groups and scores on the others, and then fits on them all."""

import logging
from collections.abc import Sequence
from dataclasses import asdict
from itertools import islice
from typing import Any

import numpy as np

from standwatch.errors import UsageError
from standwatch.risk.rules.distraction import DistractionSettings
from standwatch.risk.rules.distraction.fusion import PAPER, Fusion, Kind
from standwatch.training.calibration.rough_sets import DecisionTable, decided
from standwatch.training.calibration.search import searched
from standwatch.training.calibration.windows import Windows
from standwatch.training.clip_metrics import anomaly_metrics

log = logging.getLogger(__name__)

_NOTHING = "nothing"
_MOST_FOLDS, _MOST_REDUCTS = 5, 5


def calibrated(windows: Windows, settings: DistractionSettings) -> tuple[Fusion, dict[str, Any]]:
    """The fusion that fits all the windows, and the report."""
    kinds = _kinds(windows, settings)
    folds = _folds(windows, kinds)
    report = {
        "format": 1,
        "windows": {"all": len(windows)} | {k: int(v.sum()) for k, v in windows.truth.items()},
        "folds": folds,
        "held_out": _held_out(windows, folds, settings.fusion, kinds),
        "rough_sets": _rough_sets(DecisionTable(windows.columns, _decisions(windows, kinds))),
    }
    fusion = searched(windows, settings.fusion, kinds)
    return fusion, report | {"fusion": fusion.model_dump()}


def _kinds(windows: Windows, settings: DistractionSettings) -> list[Kind]:
    """Those that can be fitted."""
    if not len(windows):
        raise UsageError(
            "nobody's hands were seen for 2 s in the footage; try it with 'run --video'"
        )
    if windows.truth["smoking"].any() and "smoking" not in settings.watched:
        log.warning("`smoking` labels count as harmless, as smoking is off in rules.distraction")
    kinds = [kind for kind in settings.watched if windows.truth[kind].any()]
    if not kinds:
        raise UsageError(
            f"nobody in view is labelled {' or '.join(settings.watched)} for 2 s or more; "
            "give --labels, or name the folders as phone/PERSON/clip.mp4"
        )
    harmless = ~np.any([windows.truth[kind] for kind in kinds], axis=0)
    for name, rows in [*((k, windows.truth[k]) for k in kinds), ("harmless footage", harmless)]:
        if len(groups := set(windows.groups[rows].tolist())) < 2:
            where = f"only in the group '{groups.pop()}'" if groups else "nowhere"
            raise UsageError(
                f"{name} is {where}; to fit on some people and score on others, "
                "give footage of it from at least two groups"
            )
    if "phone" in kinds and not windows.columns["phone_coverage"].any():
        log.warning("no phone was detected in any hand, so only the skeleton's part is fitted")
    return kinds


def _folds(windows: Windows, kinds: Sequence[Kind]) -> list[list[str]]:
    """Groups that show the same things are dealt to different folds."""
    decisions = _decisions(windows, kinds)
    groups = sorted(set(windows.groups.tolist()))
    groups.sort(key=lambda group: sorted(set(decisions[windows.groups == group]), reverse=True))
    count = min(len(groups), _MOST_FOLDS)
    return [groups[fold::count] for fold in range(count)]


def _held_out(
    windows: Windows, folds: Sequence[Sequence[str]], start: Fusion, kinds: Sequence[Kind]
) -> dict[str, dict[str, float | None]]:
    """Every window is scored once, by what was fitted without its group."""

    def says(fusion: Fusion, part: Windows) -> np.ndarray:
        return np.column_stack([fusion.says(kind, part.cues) for kind in kinds])

    said = {"paper": says(PAPER, windows), "before": says(start, windows)}
    said |= {name: np.zeros_like(said["paper"]) for name in ("calibrated", "rough_set_rules")}
    for fold in folds:
        rows = np.isin(windows.groups, fold)
        fitted, scored = windows[~rows], windows[rows]
        said["calibrated"][rows] = says(searched(fitted, start, kinds), scored)
        table = DecisionTable(fitted.columns, _decisions(fitted, kinds))
        answers = decided(table.rules(next(table.reducts())), scored.columns, _NOTHING)
        said["rough_set_rules"][rows] = [[kind in each for kind in kinds] for each in answers]
    targets = np.column_stack([windows.truth[kind] for kind in kinds]).astype(int)
    return {name: anomaly_metrics(each, targets) for name, each in said.items()}


def _decisions(windows: Windows, kinds: Sequence[Kind]) -> np.ndarray:
    """The paper's D_a."""

    def named(row: int) -> str:
        doing = " and ".join(kind for kind in kinds if windows.truth[kind][row])
        return (
            doing + " at the controls" * bool(windows.truth["controls"][row]) if doing else _NOTHING
        )

    return np.array([named(row) for row in range(len(windows))])


def _rough_sets(table: DecisionTable) -> dict[str, Any]:
    reducts = list(islice(table.reducts(), _MOST_REDUCTS))
    return {
        "cuts": table.cuts,
        "core": table.core(),
        "reducts": reducts,
        "dependency": table.dependency(reducts[0]),
        "approximations": {
            name: {"lower": int(lower.sum()), "upper": int(upper.sum())}
            for name, (lower, upper) in table.approximations(reducts[0]).items()
        },
        "rules": [
            {"rule": str(rule)} | {k: v for k, v in asdict(rule).items() if k != "conditions"}
            for rule in table.rules(reducts[0])
        ],
    }
