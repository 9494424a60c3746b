"""Alerts that were marked true or false, as labelled skeleton files for `train feedback`."""

import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, get_args

import numpy as np

from standwatch.app.store.incident import Filter, Verdict
from standwatch.app.store.store import Store
from standwatch.engines.manifest import Manifest
from standwatch.errors import StandwatchError, UsageError
from standwatch.risk.events import Event
from standwatch.risk.rules.rule import ACTIONS, BODY
from standwatch.risk.settings import RuleSettings
from standwatch.risk.skeleton_file import SUFFIX, Label, Recording
from standwatch.training.labels import with_header

log = logging.getLogger(__name__)

JUDGED = "judged"  # not a class: it marks what a verdict is about, for the recipe to draw it more
_SAME_SCENE_S = 600.0
_UNSEEN_S = 2.0  # for which a person who went out of sight is still judged
_EDGE_ACTIONS = {"running": "run", "jumping": "jump", "squatting": "squat"}


@dataclass(frozen=True)
class Lesson:
    """Around the alert, these classes held, or did not."""

    recogniser: str
    classes: tuple[str, ...]
    track: int | None  # None for everyone


@dataclass
class Exported:
    written: Counter[str]  # by recogniser
    left_out: Counter[str]  # by the reason


def lesson_of(alert: Event, is_true: bool) -> Lesson | None:
    """None where the verdict does not say what a recogniser should have seen.

    A `person_down` may be false because the person lay down to rest, and an `edge_risk` because
    the edge is badly drawn. A true `fight` does not say who struck, nor a true `phone` how.
    """
    facts, track = alert.evidence, alert.track
    action = str(facts.get("action"))
    if facts.keys() == {"action", "for_s"} or alert.kind == "danger_sign":
        return Lesson(ACTIONS, (action,), track)
    match alert.kind, is_true:
        case "fall", _:
            return Lesson(BODY, ("fall",), track)
        case "person_down", True if facts["in_view"]:
            return Lesson(BODY, ("on_floor",), track)
        case "smoking", _:
            return Lesson(ACTIONS, ("smoking",), track)
        case "phone", False:
            return Lesson(ACTIONS, ("phone_ear", "phone_hand"), track)
        case "fight", False if "strike" in facts:
            return Lesson(ACTIONS, ("punch", "kick", "push"), None)
        case "edge_risk", True:
            return Lesson(ACTIONS, (_EDGE_ACTIONS.get(action, action),), track)
    return None


def write_dataset(store: Store, wanted: Filter, folder: Path) -> Exported:
    # An earlier export could hold a verdict that has been withdrawn since.
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} is not empty; give --dataset a new folder")
    rules, exported = RuleSettings(), Exported(Counter(), Counter())
    models = {BODY: rules.body_model, ACTIONS: rules.actions_model}
    known = {name: Manifest.read_beside(model).classes for name, model in models.items()}
    classes = list(dict.fromkeys(name for each in known.values() for name in each))
    for alert, is_true, group in _judged(store, wanted):
        lesson, path = lesson_of(alert, is_true), store.media.path(alert.id, "skeletons")
        if not lesson or not set(lesson.classes) <= set(known[lesson.recogniser]):
            exported.left_out["the verdict teaches no shipped recogniser"] += 1
            continue
        try:
            recording = _labelled(Recording.load(path), alert, is_true, lesson, classes)
        except StandwatchError as error:
            if path.exists():
                log.warning("%s", error)
            recording = None
        if not recording:
            exported.left_out["the person's skeletons are missing"] += 1
            continue
        tags = {"camera": alert.camera, "kind": alert.kind, "verdict": str(is_true).lower()}
        folder.mkdir(0o700, parents=True, exist_ok=True)
        with_header(recording, group=group, tags=tags).save(folder / f"{alert.id}{SUFFIX}")
        exported.written[lesson.recogniser] += 1
    return exported


def _judged(store: Store, wanted: Filter) -> Iterator[tuple[Event, bool, str]]:
    """Each with its group: the day, on any camera, with what runs on over midnight."""
    verdicts = [wanted.verdict] if wanted.verdict else get_args(Verdict)
    found = [each for v in verdicts for each in store.incidents(replace(wanted, verdict=v))]
    group, last = "", -np.inf
    for incident in sorted(found, key=lambda each: each.raised.time):
        alert = incident.raised
        if alert.time - last > _SAME_SCENE_S:
            group = datetime.fromtimestamp(alert.time, timezone.utc).date().isoformat()
        last = alert.time
        yield alert, incident.verdict == "true", group


def _labelled(
    recording: Recording, alert: Event, is_true: bool, lesson: Lesson, classes: list[str]
) -> Recording | None:
    """All that the verdict does not speak of is marked uncertain, as no label would mean no."""
    # A true alert vouches for its last moments only, and a false one for all that led to it.
    before, after = (0.5, 0.1) if is_true else (4.0, 2.0)
    start, end, who = alert.t - before, alert.t + after, lesson.track
    if who is not None:
        recording = _with_unseen(recording, who, end)
    times = recording.times[recording.frames]
    is_theirs = np.full(len(times), True) if who is None else recording.tracks == who
    if not (is_theirs & (times >= start) & (times <= end)).any():
        return None
    first, last = min(recording.times[0], start) - 1, max(recording.times[-1], end) + 1
    others = np.unique(recording.tracks[~is_theirs]).tolist()
    elsewhere = [(first, start, None), (end, last, None), *((start, end, each) for each in others)]
    labels = [
        Label(name=name, start=since, end=until, track=track, certain=False)
        for name in classes
        for since, until, track in (elsewhere if name in lesson.classes else [(first, last, None)])
    ]
    certain = [JUDGED, *lesson.classes] if is_true else [JUDGED]
    labels += [Label(name=name, start=start, end=end, track=who) for name in certain]
    return with_header(recording, labels=tuple(labels))


def _with_unseen(recording: Recording, track: int, end: float) -> Recording:
    """With blank rows for a person who had just left the view by `end`, as the rules had."""
    seen = recording.frames[(recording.tracks == track) & (recording.times[recording.frames] < end)]
    if not len(seen):
        return recording
    times = recording.times
    blank = np.flatnonzero(
        (times > times[seen[-1]]) & (times < min(end, times[seen[-1]] + _UNSEEN_S))
    )
    added = {"frames": blank, "tracks": np.full(len(blank), track)}
    for name in "joints", "boxes", "scores":
        rows = getattr(recording, name)
        added[name] = np.zeros((len(blank), *rows.shape[1:]), rows.dtype)
    order = np.argsort(np.concatenate([recording.frames, blank]), kind="stable")
    arrays: dict[str, Any] = {
        name: np.concatenate([getattr(recording, name), more])[order]
        for name, more in added.items()
    }
    return replace(recording, **arrays)
