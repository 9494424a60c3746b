"""Pawlak's rough sets, with Ziarko's variable precision, since labels on video are never exact."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from sklearn.tree import DecisionTreeClassifier

Columns = Mapping[str, np.ndarray]

_PRECISION = 0.95  # a granule belongs to a class if this share of it does
_TOLERANCE = 0.01  # of dependency, which a reduct may lose
_MOST_INTERVALS = 3  # low, middling and high stay readable
_STEPS = 20  # cuts are in twentieths: a finer one only splits a network's noise
_LEAST_GAIN = 0.02  # bits that a cut must tell of the decision
_LEAST_ROWS = 3  # of an interval


def discretised(columns: Columns, decisions: np.ndarray) -> dict[str, list[float]]:
    """The cuts that tell most about the decision, by entropy, with each class weighing the same.

    An attribute that tells nothing alone is tried again beside the one that tells most.
    """
    names = [name for name, values in columns.items() if np.ptp(values)]
    leading = [name for name, _ in _splits(columns, names, decisions, 2)] if names else []
    cuts = {}
    for name in names:
        splits = _splits(columns, [name], decisions, _MOST_INTERVALS)
        splits = splits or _splits(columns, [name, *leading], decisions, 2 * _MOST_INTERVALS)
        if own := list(dict.fromkeys(cut for each, cut in splits if each == name)):
            cuts[name] = sorted(own[: _MOST_INTERVALS - 1])
    return cuts


def _splits(
    columns: Columns, names: Sequence[str], decisions: np.ndarray, leaves: int
) -> list[tuple[str, float]]:
    model = DecisionTreeClassifier(
        criterion="entropy",
        max_leaf_nodes=leaves,
        min_impurity_decrease=_LEAST_GAIN,
        min_samples_leaf=_LEAST_ROWS,
        class_weight="balanced",
        random_state=0,
    )
    steps = np.ceil(np.column_stack([columns[name] for name in names]) * _STEPS).clip(min=1)
    tree = model.fit(steps, decisions).tree_
    nodes = zip(tree.feature.tolist(), tree.threshold.tolist(), strict=True)
    return [(names[column], math.floor(cut) / _STEPS) for column, cut in nodes if column >= 0]


@dataclass(frozen=True)
class Condition:
    attribute: str
    above: float
    up_to: float

    def holds(self, columns: Columns) -> np.ndarray:
        return (columns[self.attribute] > self.above) & (columns[self.attribute] <= self.up_to)

    def __str__(self) -> str:
        if self.up_to == math.inf:
            return f"{self.attribute} > {self.above:g}"
        return (
            f"{self.above:g} < " * (self.above > -math.inf) + f"{self.attribute} <= {self.up_to:g}"
        )


@dataclass(frozen=True)
class DecisionRule:
    conditions: tuple[Condition, ...]
    decision: str
    support: int  # the rows that meet its conditions and have its decision
    certainty: float  # their share of the rows that meet its conditions
    coverage: float  # their share of the rows that have its decision

    def __str__(self) -> str:
        return f"if {' and '.join(map(str, self.conditions)) or 'anything'} then {self.decision}"


class DecisionTable:
    """Continuous attributes are cut into intervals. One that no cut helps is left out."""

    def __init__(self, columns: Columns, decisions: np.ndarray) -> None:
        self._columns, self._decisions = columns, decisions
        names, self._codes = np.unique(decisions, return_inverse=True)
        self.classes: list[str] = names.tolist()
        self.cuts = discretised(columns, decisions)
        self._intervals = {a: np.searchsorted(cuts, columns[a]) for a, cuts in self.cuts.items()}

    def approximations(self, attributes: Sequence[str]) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """For each class, the rows that are surely of it, and those that may be."""
        granules, counts = self._granules(attributes)
        shares = (counts / counts.sum(axis=1, keepdims=True))[granules]
        return {
            name: (share >= _PRECISION, share > 1 - _PRECISION)
            for name, share in zip(self.classes, shares.T, strict=True)
        }

    def dependency(self, attributes: Sequence[str]) -> float:
        """The share of a class that is in its lower approximation, as a mean over the classes.

        Over rows, as is usual, footage that is nearly all quiet would need no attribute at all.
        """
        _, counts = self._granules(attributes)
        is_sure = counts / counts.sum(axis=1, keepdims=True) >= _PRECISION
        return float(((counts * is_sure).sum(axis=0) / counts.sum(axis=0)).mean())

    def reducts(self) -> Iterator[tuple[str, ...]]:
        """Each least set of attributes that decides as well as all do; the smallest first."""
        needed, found = self._needed_dependency(), list[set[str]]()
        for size in range(len(self.cuts) + 1):
            untried = (
                c for c in combinations(self.cuts, size) if not any(f <= {*c} for f in found)
            )
            scores = {chosen: self.dependency(chosen) for chosen in untried}
            for chosen in sorted(scores, key=lambda each: -scores[each]):
                if scores[chosen] >= needed:
                    found.append(set(chosen))
                    yield chosen

    def core(self) -> list[str]:
        """The attributes that all the others together cannot replace."""
        needed = self._needed_dependency()
        return [a for a in self.cuts if self.dependency([b for b in self.cuts if b != a]) < needed]

    def rules(self, attributes: Sequence[str]) -> list[DecisionRule]:
        """One from each granule, without the conditions that it does not need; the surest first."""
        granules, counts = self._granules(attributes)
        rules = set()
        for row, own in zip(np.unique(granules, return_index=True)[1], counts, strict=True):
            conditions = tuple(self._condition(attribute, row) for attribute in attributes)
            rules.add(self._shortened(self._rule(conditions, self.classes[own.argmax()])))
        return sorted(rules, key=lambda rule: (-rule.certainty, -rule.support, str(rule)))

    def _needed_dependency(self) -> float:
        return self.dependency(list(self.cuts)) - _TOLERANCE

    def _granules(self, attributes: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Each row's set of rows that the attributes cannot tell apart, and each set's classes."""
        keys = np.zeros(len(self._codes), np.int64)
        for attribute in attributes:
            keys = keys * _MOST_INTERVALS + self._intervals[attribute]
        distinct, granules = np.unique(keys, return_inverse=True)
        width = len(self.classes)
        counts = np.bincount(granules * width + self._codes, minlength=len(distinct) * width)
        return granules, counts.reshape(-1, width)

    def _condition(self, attribute: str, row: int) -> Condition:
        edges, at = [-math.inf, *self.cuts[attribute], math.inf], self._intervals[attribute][row]
        return Condition(attribute, edges[at], edges[at + 1])

    def _rule(self, conditions: tuple[Condition, ...], decision: str) -> DecisionRule:
        is_so = self._decisions == decision
        met = _meeting(conditions, self._columns)
        support = int((met & is_so).sum())
        shares = support / int(met.sum()), support / int(is_so.sum())
        return DecisionRule(conditions, decision, support, *shares)

    def _shortened(self, rule: DecisionRule) -> DecisionRule:
        """Only a sure rule is shortened: a doubtful one would borrow certainty from other rows."""
        while len(rule.conditions) > 1 and rule.certainty >= _PRECISION:
            fewer = combinations(rule.conditions, len(rule.conditions) - 1)
            shorter = (self._rule(conditions, rule.decision) for conditions in fewer)
            best = max(shorter, key=lambda each: (each.certainty, each.support))
            if best.certainty < _PRECISION:
                break
            rule = best
        return rule


def decided(rules: Sequence[DecisionRule], columns: Columns, otherwise: str) -> np.ndarray:
    """Each row's decision, by the first rule that it meets."""
    met = [_meeting(rule.conditions, columns) for rule in rules]
    return np.select(met, [rule.decision for rule in rules], otherwise)


def _meeting(conditions: Sequence[Condition], columns: Columns) -> np.ndarray:
    met = np.ones(len(next(iter(columns.values()))), bool)
    for condition in conditions:
        met &= condition.holds(columns)
    return met
