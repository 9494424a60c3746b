import numpy as np
import pytest

from standwatch.training.calibration.rough_sets import DecisionTable, decided, discretised

# Pawlak's six patients, of whom the second and fifth cannot be told apart.
PATIENTS = {
    "headache": [0, 1, 1, 0, 1, 0],
    "muscle_pain": [1, 0, 1, 1, 0, 1],
    "temperature": [1, 1, 2, 0, 1, 2],
}
FLU = ["flu", "flu", "flu", "well", "well", "flu"]


def rows(count, seed=0):
    """`b` decides together with `a` or its copy. `noise` tells nothing."""
    a, b, noise = np.random.default_rng(seed).random((3, count))
    columns = {"a": a, "copy": 1 - a, "b": b, "noise": noise}
    return columns, np.where((a > 0.3) & (b > 0.6), "yes", "no")


@pytest.fixture
def patients():
    columns = {name: np.repeat(values, 10).astype(float) for name, values in PATIENTS.items()}
    return DecisionTable(columns, np.repeat(FLU, 10))


def test_the_textbooks_approximations(patients):
    lower, upper = patients.approximations(list(PATIENTS))["flu"]
    assert (np.flatnonzero(lower[::10]) + 1).tolist() == [1, 3, 6]
    assert (np.flatnonzero(upper[::10]) + 1).tolist() == [1, 2, 3, 5, 6]
    assert patients.dependency(list(PATIENTS)) == pytest.approx((3 / 4 + 1 / 2) / 2)


def test_the_textbooks_reducts_and_core(patients):
    assert set(patients.reducts()) == {("headache", "temperature"), ("muscle_pain", "temperature")}
    assert patients.core() == ["temperature"]


def test_rules_are_short_and_carry_their_support_and_certainty(patients):
    rules = patients.rules(["headache", "temperature"])
    assert {str(rule): (rule.support, rule.certainty, rule.coverage) for rule in rules} == {
        "if temperature > 1.5 then flu": (20, 1, 0.5),
        "if temperature <= 0.5 then well": (10, 1, 0.5),
        "if headache <= 0.5 and 0.5 < temperature <= 1.5 then flu": (10, 1, 0.25),
        "if headache > 0.5 and 0.5 < temperature <= 1.5 then flu": (10, 0.5, 0.25),
    }


def test_a_cut_falls_where_the_decision_changes_and_noise_gets_none():
    cuts = discretised(*rows(3000))
    assert cuts["b"] == pytest.approx([0.6], abs=0.01)
    assert "noise" not in cuts


def test_rules_from_a_few_wrong_labels_still_decide_new_rows():
    columns, decisions = rows(3000)
    decisions[::100] = "no"
    decisions[1::200] = "yes"
    table = DecisionTable(columns, decisions)
    assert set(table.reducts()) == {("a", "b"), ("copy", "b")}
    new, truth = rows(1000, seed=1)
    assert (decided(table.rules(("a", "b")), new, "no") == truth).mean() > 0.99


def test_a_rare_class_still_needs_its_attribute():
    values = np.linspace(0, 1, 1000) ** 50  # one in a hundred is over 0.6
    table = DecisionTable({"a": values}, np.where(values > 0.6, "yes", "no"))
    assert list(table.reducts()) == [("a",)]


def test_a_table_that_tells_nothing_gives_one_doubtful_rule():
    table = DecisionTable({"a": np.zeros(10)}, np.array(["no"] * 7 + ["yes"] * 3))
    (rule,) = table.rules(next(table.reducts()))
    assert (str(rule), rule.certainty) == ("if anything then no", 0.7)
