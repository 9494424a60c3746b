"""The decision table's rows: each person's cues, once a second, with what the labels say."""

import logging
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple, dataclass, fields
from typing import NamedTuple

import numpy as np

from standwatch.risk.events import Event
from standwatch.risk.rules.distraction import DistractionSettings
from standwatch.risk.rules.distraction.cues import CLASSES, WINDOW_S, CueReader, Cues
from standwatch.risk.rules.rule import ROUNDING_S, Kit, MakeRule, Rule, RuleSection, Tick
from standwatch.risk.settings import RuleSettings
from standwatch.risk.skeleton_file import Label

log = logging.getLogger(__name__)

# What each label means. Any other is harmless.
MEANINGS = {name: name for name in ("phone", "smoking", "controls")}
MEANINGS |= {"phone_ear": "phone", "phone_hand": "phone"}
_CUES = [each.name for each in fields(Cues)]


class Row(NamedTuple):
    t: float
    tracks: frozenset[int]  # the person's ids: that of their events, and the tracker's
    is_alone: bool
    cues: Cues[float]


class Gathered:
    """Reads cues just as the alerts do, and keeps them in their place."""

    def __init__(self, settings: DistractionSettings) -> None:
        self._settings = settings
        self.rows: dict[str, list[Row]] = defaultdict(list)  # by camera

    def instead_of(self, rules: RuleSettings) -> RuleSettings:
        """For a monitor that does nothing else."""
        section = _Gathering(enabled=True, make=self._rule)
        bare = RuleSettings(body_model=rules.body_model, actions_model=rules.actions_model)
        return bare.model_copy(update={"distraction": section})

    def _rule(self, camera: str) -> Rule:
        return _Gather(self._settings.cue_reader(), self.rows[camera])


class _Gathering(RuleSection):
    READS = CLASSES

    make: Callable[[str], Rule]

    def prepare(self, kit: Kit) -> MakeRule:
        return self.make


class _Gather(Rule):
    def __init__(self, reader: CueReader, rows: list[Row]) -> None:
        self._reader, self._rows, self._second = reader, rows, 0

    def update(self, tick: Tick) -> list[Event]:
        read, second = self._reader.read(tick), int(tick.at.t + ROUNDING_S)
        if second > self._second and tick.at.t >= WINDOW_S - ROUNDING_S:
            self._second, frame = second, tick.frames[-1]
            tracks = dict(zip(frame.persons, frame.seen.people.ids.tolist(), strict=True))
            for subject, cues in read.items():
                ids = frozenset((subject.person, tracks.get(subject.person, subject.person)))
                self._rows.append(Row(tick.at.t, ids, len(tracks) <= 1, cues))
        return []


@dataclass(frozen=True)
class Windows:
    """Parallel arrays."""

    columns: dict[str, np.ndarray]  # by the name of the cue
    truth: dict[str, np.ndarray]  # by what labels mean
    groups: np.ndarray

    @property
    def cues(self) -> Cues[np.ndarray]:
        return Cues(**self.columns)

    def __len__(self) -> int:
        return len(self.groups)

    def __getitem__(self, rows: np.ndarray) -> "Windows":
        columns, truth = ({k: v[rows] for k, v in d.items()} for d in (self.columns, self.truth))
        return Windows(columns, truth, self.groups[rows])


def labelled_windows(
    rows: Mapping[str, Sequence[Row]],
    labels: Mapping[str, Sequence[Label]],
    groups: Mapping[str, str],
) -> Windows:
    """Of the recordings in `labels`, without windows of which either answer is fair."""
    kept, crowded = [], set()
    for name, own in labels.items():
        meant = [label for label in own if label.name in MEANINGS]
        for row in rows.get(name, ()):
            during = [
                label
                for label in meant
                if label.start < row.t and row.t - WINDOW_S < label.end
                if label.track is None or label.track in row.tracks
            ]
            throughout = {MEANINGS[la.name] for la in during if _covers(la, row.t)}
            if not row.is_alone and any(label.track is None for label in during):
                crowded.add(name)
            elif throughout == {MEANINGS[label.name] for label in during}:
                kept.append((astuple(row.cues), throughout, groups[name]))
    if crowded:
        log.warning(
            "left out: moments at which several people are in view and the label names no "
            "`track`, in %s",
            ", ".join(sorted(crowded)),
        )
    table = np.array([cues for cues, _, _ in kept], float).reshape(-1, len(_CUES))
    truth = {
        name: np.array([name in doing for _, doing, _ in kept], bool)
        for name in dict.fromkeys(MEANINGS.values())
    }
    return Windows(dict(zip(_CUES, table.T, strict=True)), truth, np.array([g for *_, g in kept]))


def _covers(label: Label, end: float) -> bool:
    return label.certain and label.start - ROUNDING_S <= end - WINDOW_S and end <= label.end
