"""How well scores for separate samples match their targets."""

from typing import Any

import numpy as np
from sklearn.metrics import average_precision_score

from standwatch.training.samples import UNKNOWN

_FIGURES = ("precision", "recall", "f1", "average_precision")


def decisions(scores: np.ndarray, multi_label: bool) -> np.ndarray:
    """(samples, classes): whether the network says so."""
    return scores >= 0.5 if multi_label else np.eye(scores.shape[1], dtype=bool)[scores.argmax(1)]


def clip_metrics(
    scores: np.ndarray, targets: np.ndarray, classes: tuple[str, ...], multi_label: bool
) -> dict[str, Any]:
    """From (samples, classes) probabilities. A sample is right if every known target is met.

    Means over classes leave out those that have no sample here.
    """
    known, true = targets != UNKNOWN, targets == 1
    said = decisions(scores, multi_label)
    by_class = {
        name: _one_class(scores[rows, column], said[rows, column], true[rows, column])
        for column, (name, rows) in enumerate(zip(classes, known.T, strict=True))
    }
    present = [figures for figures in by_class.values() if figures["samples"]]
    metrics: dict[str, Any] = {
        "accuracy": float(((said == true) | ~known).all(axis=1).mean()),
        "samples": len(scores),
        **{
            f"macro_{name}": sum(figures[name] for figures in present) / max(len(present), 1)
            for name in _FIGURES
        },
        "classes": by_class,
    }
    if not multi_label:
        outscored_by = (scores > scores[true][:, None]).sum(axis=1)
        metrics["top5_accuracy"] = float((outscored_by < 5).mean())
        metrics["confusion"] = (true.T.astype(int) @ said).tolist()  # a row for each true class
    else:
        metrics["calibration_error"] = calibration_error(scores[known], true[known])
        metrics["confusion_classes"] = [*classes, "nothing"]
        metrics["confusion"] = _overlapping_confusion(true, said & known).tolist()
    return metrics


def calibration_error(scores: np.ndarray, true: np.ndarray) -> float:
    """The mean gap between a score and how often it is right, over tenths of the scale.

    Scores under 0.1 are left out: nearly all are, and they would hide any fault in the rest.
    """
    tenths = np.minimum(scores * 10, 9).astype(int)
    gaps = np.bincount(tenths, scores - true, minlength=10)[1:]
    return float(np.abs(gaps).sum() / max(np.count_nonzero(tenths), 1))


def _overlapping_confusion(true: np.ndarray, said: np.ndarray) -> np.ndarray:
    """Off the diagonal are a sample's missed classes against its wrongly said ones, or nothing."""
    missed, wrong = true & ~said, said & ~true
    missed, wrong = (np.column_stack([each, ~each.any(axis=1)]) for each in (missed, wrong))
    counts = missed.T.astype(int) @ wrong
    np.fill_diagonal(counts, [*(true & said).sum(axis=0), (~(true | said).any(axis=1)).sum()])
    return counts


def anomaly_metrics(said: np.ndarray, targets: np.ndarray) -> dict[str, float | None]:
    """Equations 8 and 9 of the rough-set paper, from the columns of the anomalous classes."""
    true, said = targets == 1, said & (targets != UNKNOWN)
    right, anomalous = (said == true).all(axis=1), true.any(axis=1)
    missed = anomalous & ~said.any(axis=1)  # counts twice
    weight = int(anomalous.sum() + missed.sum())
    afar = int((right & anomalous).sum()) / weight if weight else None
    return {"afar": afar, "cca": float(right.mean())}


def _one_class(scores: np.ndarray, said: np.ndarray, true: np.ndarray) -> dict[str, float]:
    hits, claims, samples = (int(each.sum()) for each in (said & true, said, true))
    return {
        "samples": samples,
        "precision": hits / max(claims, 1),
        "recall": hits / max(samples, 1),
        "f1": 2 * hits / max(claims + samples, 1),
        "average_precision": float(average_precision_score(true, scores)) if samples else 0.0,
    }
