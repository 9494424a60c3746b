import numpy as np
import pytest
from sklearn import metrics as reference

from standwatch.training.clip_metrics import anomaly_metrics, calibration_error, clip_metrics


def test_the_figures_are_scikit_learns():
    rng = np.random.default_rng(0)
    truth = rng.integers(8, size=200)
    targets = np.eye(8)[truth]
    scores = rng.random((200, 8)) + 0.3 * targets
    figures, said = clip_metrics(scores, targets, tuple("abcdefgh"), False), scores.argmax(axis=1)
    macro = reference.precision_recall_fscore_support(truth, said, average="macro")[:3]
    assert [figures[f"macro_{n}"] for n in ("precision", "recall", "f1")] == pytest.approx(macro)
    assert figures["accuracy"] == reference.accuracy_score(truth, said)
    assert figures["top5_accuracy"] == reference.top_k_accuracy_score(truth, scores, k=5)
    assert figures["confusion"] == reference.confusion_matrix(truth, said).tolist()


def test_overlapping_labels_are_right_only_together_and_unknown_ones_are_free():
    targets = np.array([[1, 1], [1, 1], [1, 0], [-1, 0], [0, 0]])
    scores = np.array([[1, 1], [1, 0], [0, 1], [1, 0], [0, 1]])
    figures = clip_metrics(scores, targets, ("a", "b"), True)
    assert figures["accuracy"] == 2 / 5
    assert figures["confusion"] == [[2, 1, 0], [0, 1, 1], [0, 1, 1]]


def test_afar_counts_a_miss_twice_and_cca_counts_every_sample_once():
    normal, phone, smoking = [0, 0], [1, 0], [0, 1]
    cases = [(phone, phone)] * 4 + [(phone, smoking), (smoking, normal), (smoking, normal)]
    cases += [(normal, normal)] * 2 + [(normal, phone)]
    targets, said = np.array(cases).swapaxes(0, 1)
    assert anomaly_metrics(said == 1, targets) == {"afar": 4 / (4 + 1 + 2 * 2), "cca": 6 / 10}
    assert anomaly_metrics(said[7:] == 1, targets[7:])["afar"] is None


def test_calibration_error_is_the_gap_between_scores_and_how_often_they_are_right():
    scores = np.array([0.85] * 10 + [0.25] * 4 + [0.01] * 1000)
    true = np.array([1] * 6 + [0] * 4 + [1, 0, 0, 0] + [0] * 1000)
    assert calibration_error(scores, true) == pytest.approx(10 * 0.25 / 14)
