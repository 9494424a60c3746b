from dataclasses import fields

import numpy as np
import pytest

from standwatch.errors import UsageError
from standwatch.risk.rules.distraction import DistractionSettings
from standwatch.risk.rules.distraction.cues import Cues
from standwatch.risk.rules.distraction.fusion import Fusion
from standwatch.risk.skeleton_file import Label
from standwatch.training.calibration.search import searched
from standwatch.training.calibration.study import calibrated
from standwatch.training.calibration.windows import Row, Windows, labelled_windows

CUES = [each.name for each in fields(Cues)]
CALL = {"phone_ear": 0.9, "hand_at_ear": 0.9}


def table(*scenes):
    """Each scene is its group, what is truly done, and its cues, and gives 20 noisy windows."""
    rng = np.random.default_rng(0)
    rows = [scene for scene in scenes for _ in range(20)]
    columns = {
        name: np.array([cues.get(name, 0) for *_, cues in rows]) * rng.uniform(0.9, 1, len(rows))
        for name in CUES
    }
    truth = {
        n: np.array([n in doing for _, doing, _ in rows]) for n in ("phone", "smoking", "controls")
    }
    return Windows(columns, truth, np.array([group for group, *_ in rows]))


def test_a_bridge_where_cheeks_rest_on_hands_learns_to_need_the_phone():
    held = CALL | {"phone_coverage": 1, "phone_confidence": 0.2}
    windows = table(
        *[(g, *scene) for g in "abc" for scene in (("phone", held), ("", CALL), ("", {}))]
    )
    fusion, report = calibrated(windows, DistractionSettings())
    assert report["held_out"] == {
        "paper": {"afar": 0, "cca": pytest.approx(2 / 3)},
        "before": {"afar": 1, "cca": pytest.approx(2 / 3)},
        "calibrated": {"afar": 1, "cca": 1},
        "rough_set_rules": {"afar": 1, "cca": 1},
    }
    assert fusion.phone.threshold > Fusion().phone.threshold
    assert report["rough_sets"]["reducts"] == [("phone_coverage",), ("phone_confidence",)]


def test_groups_that_contradict_each_other_score_badly_since_none_is_scored_on_its_own_fit():
    by_ear, by_eye = CALL, {"phone_hand": 0.9}
    windows = table(
        ("a", "phone", by_ear), ("a", "", by_eye), ("b", "phone", by_eye), ("b", "", by_ear)
    )
    scores = calibrated(windows, DistractionSettings())[1]["held_out"]
    assert scores["rough_set_rules"]["cca"] == 0
    assert scores["calibrated"]["cca"] <= 0.5


def test_settings_that_are_already_right_are_kept():
    windows = table(("a", "phone", CALL), ("a", "", {}))
    assert searched(windows, Fusion(), ["phone", "smoking"]) == Fusion()


def test_footage_without_phones_never_lets_a_phone_alone_alert():
    faint = {"phone_ear": 0.15}
    fusion = searched(table(("a", "phone", faint), ("a", "", {})), Fusion(), ["phone"])
    assert fusion.phone.object <= fusion.phone.threshold < 0.15


def test_smoking_and_the_controls_threshold_are_fitted_too():
    faint = {"cigarette_coverage": 0.5, "cigarette_confidence": 0.3}
    windows = table(
        ("a", "smoking controls", faint | {"controls": 0.3}), ("a", "", {"controls": 0.15})
    )
    fusion = searched(windows, Fusion(), ["phone", "smoking"])
    assert not Fusion().says("smoking", windows.cues).any()
    assert (fusion.says("smoking", windows.cues) == windows.truth["smoking"]).all()
    assert (fusion.at_controls(windows.cues) == windows.truth["controls"]).all()


@pytest.mark.parametrize(
    ("scenes", "said"),
    [
        ([], "nobody's hands were seen"),
        ([("a", "", {}), ("b", "smoking", {})], "nobody in view is labelled phone"),
        ([("a", "phone", CALL), ("a", "", {}), ("b", "", {})], "phone is only in the group 'a'"),
        ([("a", "phone", CALL), ("b", "phone", CALL)], "harmless footage is nowhere"),
    ],
)
def test_footage_that_cannot_be_scored_fairly_is_refused(scenes, said):
    with pytest.raises(UsageError, match=said):
        calibrated(table(*scenes), DistractionSettings())


def test_only_windows_with_one_fair_answer_are_kept(caplog):
    def rows(track, is_alone):
        cues = [Cues(**dict.fromkeys(CUES, 0) | {"walk": t}) for t in range(2, 11)]
        return [Row(each.walk, frozenset([track]), is_alone, each) for each in cues]

    def kept(rows, **label):
        labels = {"v": [Label(name="phone", start=4, end=7, **label)]}
        windows = labelled_windows({"v": rows}, labels, {"v": "g"})
        times, truth = windows.columns["walk"], windows.truth["phone"]
        return times[truth].tolist(), times[~truth].tolist()

    assert kept(rows(1, True)) == ([6, 7], [2, 3, 4, 9, 10])
    assert kept(rows(1, True), certain=False) == ([], [2, 3, 4, 9, 10])
    assert kept(rows(1, False), track=1) == ([6, 7], [2, 3, 4, 9, 10])
    assert kept(rows(2, False), track=1) == ([], list(range(2, 11)))
    assert not caplog.text
    assert kept(rows(1, False)) == ([], [2, 3, 4, 9, 10])
    assert "names no `track`" in caplog.text
