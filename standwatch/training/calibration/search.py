"""The paper's grid search, in steps of 0.05, for the most windows that are right."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from standwatch.risk.rules.distraction.fusion import Fusion, Kind
from standwatch.training.calibration.windows import Windows

_STEPS = 20
_THRESHOLDS = np.arange(1, _STEPS) / _STEPS
# Only the weights' ratios to the threshold decide, so they may as well add up to 1.
_WEIGHTS = np.array([(a, b, _STEPS - a - b) for a in range(21) for b in range(21 - a)]) / _STEPS
_EVEN_SCORES, _GEOMETRIES, _IN_HAND = (0.05, 0.1, 0.25, 0.5), (0.0, 0.5, 1.0), (0.5, 1.0)


def searched(windows: Windows, start: Fusion, kinds: Sequence[Kind]) -> Fusion:
    """Of equally good settings, the nearest to `start`: what the footage cannot tell is kept."""
    fusion = start
    for kind in kinds:
        if windows.truth[kind].any():
            tried = (_best_weights(windows, each, kind) for each in _variants(fusion, kind))
            ranked = [(wrong, _distance(each, start, kind), each) for wrong, each in tried]
            fusion = min(ranked, key=lambda each: each[:2])[2]
    if windows.truth["controls"].any():
        fusion = _with_best_tau(windows, fusion)
    return fusion


def _variants(fusion: Fusion, kind: Kind) -> Iterator[Fusion]:
    """The choices that change the terms themselves. Smoking leaves a call's as they are."""
    own = fusion.weights(kind)
    geometries = {fusion.geometry, *(_GEOMETRIES if kind == "phone" else ())}
    in_hands = {fusion.in_hand, *(_IN_HAND if kind == "phone" else ())}
    choices = product({own.even_score, *_EVEN_SCORES}, geometries, in_hands)
    for even_score, geometry, in_hand in sorted(choices):
        weights = own.model_copy(update={"even_score": even_score})
        yield fusion.model_copy(update={kind: weights, "geometry": geometry, "in_hand": in_hand})


def _best_weights(windows: Windows, fusion: Fusion, kind: Kind) -> tuple[int, Fusion]:
    """With how many windows it gets wrong."""
    terms, truth = fusion.terms(kind, windows.cues), windows.truth[kind]
    wrong = np.array([_mistakes((weights @ terms).round(9), truth) for weights in _WEIGHTS])
    own, names = fusion.weights(kind), ("object", "action", "other_action", "threshold")
    if not terms[0].any():  # footage with no object cannot tell whether one may alert alone
        wrong[(_WEIGHTS[:, :1] > _THRESHOLDS) != (own.object > own.threshold)] = len(truth) + 1
    rows, columns = np.nonzero(wrong == wrong.min())
    tied = np.column_stack([_WEIGHTS[rows], _THRESHOLDS[columns]])
    nearest = tied[np.linalg.norm(tied - [getattr(own, name) for name in names], axis=1).argmin()]
    weights = own.model_copy(update=dict(zip(names, nearest.tolist(), strict=True)))
    return int(wrong.min()), fusion.model_copy(update={kind: weights})


def _mistakes(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """At each threshold."""
    missed, quiet = (
        np.searchsorted(np.sort(scores[rows]), _THRESHOLDS, side="right")
        for rows in (truth, ~truth)
    )
    return missed + (~truth).sum() - quiet


def _distance(first: Fusion, second: Fusion, kind: Kind) -> float:
    one, other = (
        [each.geometry, each.in_hand, *each.weights(kind).model_dump().values()]
        for each in (first, second)
    )
    return float(np.linalg.norm(np.subtract(one, other)))


def _with_best_tau(windows: Windows, fusion: Fusion) -> Fusion:
    def rank(each: Fusion) -> tuple[int, float]:
        wrong = each.at_controls(windows.cues) != windows.truth["controls"]
        return int(wrong.sum()), abs(each.controls - fusion.controls)

    return min((fusion.model_copy(update={"controls": t}) for t in _THRESHOLDS.tolist()), key=rank)
