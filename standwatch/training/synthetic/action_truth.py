"""Which actions hold in each frame of a motion: from its acts, and from where the body is."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import binary_opening, gaussian_filter1d

from standwatch.risk.layouts import ANKLES, HIPS, KNEES, SHOULDERS, WRISTS
from standwatch.training.motion.motion import Motion
from standwatch.training.synthetic.truth import from_upright

# fmt: off
ACTIONS = (
    "stand", "walk", "sit", "lie", "sit_down", "stand_up", "fall", "run", "jump", "squat",
    "quick_squat", "quick_rise", "stagger", "phone_ear", "phone_hand", "smoking", "controls",
    "slumped", "punch", "kick", "push", "vomit", "clutch_head", "clutch_chest", "clutch_neck",
    "clutch_back", "limp", "throw", "point", "touch_pocket", "wave", "clap", "drop", "bend",
    "kneel", "reach_up",
)
# fmt: on
POSTURES = ("stand", "walk", "sit", "lie", "squat", "bend", "kneel")
# These are over in a moment, so they hold for a while afterwards.
_EVENTS = ("jump", "punch", "kick", "push", "throw", "touch_pocket", "drop")
_EVENT_HOLDS_S, _EVENT_MAY_HOLD_S = 0.7, 1.4
# The rest take a moment to tell, and a moment to be seen to have ended.
_ONSET_S, _MARGIN_S = 0.4, 0.7
_SLOW_ONSET_S = {"stagger": 1.0, "limp": 1.2, "controls": 0.8, "smoking": 0.6}
# The hips' peak vertical speed, in leg lengths a second, that is surely and perhaps quick.
_QUICK, _PERHAPS_QUICK = 1.15, 0.75
_LONGEST_CHANGE_S = 3.5


@dataclass
class Truth:
    """For each frame, whether an action holds, and whether either answer is fair."""

    surely: np.ndarray
    perhaps: np.ndarray

    def add(self, surely: np.ndarray | bool, perhaps: np.ndarray) -> None:
        self.surely |= surely
        self.perhaps |= perhaps | surely

    def doubt(self, frames: np.ndarray) -> None:
        self.surely &= ~frames

    def deny(self, frames: np.ndarray) -> None:
        self.surely &= ~frames
        self.perhaps &= ~frames


def action_truth(motion: Motion, times: np.ndarray) -> dict[str, Truth]:
    """`times` are when each frame is performed. `fall` is left to `truth.fall_labels`."""
    truth = {name: Truth(*np.zeros((2, len(times)), bool)) for name in ACTIONS}
    for act in motion.acts:
        start, end = np.interp((act.start, act.end), motion.times, times)
        if act.name in _EVENTS:
            sure = max(end - 0.3, (start + end) / 2) if act.name == "jump" else end
            holds = _within(times, sure, end + _EVENT_HOLDS_S)
            may_hold = _within(times, start - 0.15, end + _EVENT_MAY_HOLD_S)
        else:
            holds = _within(times, start + _SLOW_ONSET_S.get(act.name, _ONSET_S), end)
            may_hold = _within(times, start - _MARGIN_S, end + _MARGIN_S)
        truth[act.name].add(holds & act.certain, may_hold)
    shape = _Shape(motion.joints, times)
    _add_postures(truth, shape)
    _add_changes(truth, shape, times)
    if motion.fall:
        start, lands = np.interp(motion.fall, motion.times, times)
        for name in (*POSTURES, "stagger"):
            truth[name].doubt(_within(times, start, lands))
        for name in ("sit_down", "quick_squat"):
            truth[name].deny(_within(times, start, lands + 2))
    return truth


def _within(times: np.ndarray, start: float, end: float) -> np.ndarray:
    return (times >= start) & (times <= end)


class _Shape:
    """Measures of the body in each frame. Lengths are in legs, and angles in degrees."""

    def __init__(self, joints: np.ndarray, times: np.ndarray) -> None:
        thighs, shanks = joints[:, HIPS] - joints[:, KNEES], joints[:, KNEES] - joints[:, ANKLES]
        leg = np.median(np.linalg.norm(thighs, axis=-1) + np.linalg.norm(shanks, axis=-1))
        joints = joints / leg
        hips, shoulders = joints[:, HIPS].mean(axis=1), joints[:, SHOULDERS].mean(axis=1)
        lowest = joints[:, 5:, 2].min(axis=1)
        self.tilt = from_upright(shoulders - hips)
        self.thighs = from_upright(thighs).min(axis=1)
        self.hips = hips[:, 2] - lowest
        self.knees = joints[:, KNEES, 2].min(axis=1) - lowest
        self.off_feet = np.linalg.norm((hips - joints[:, ANKLES].mean(axis=1))[:, :2], axis=1)
        self.hands_up = (joints[:, WRISTS, 2].max(axis=1) - shoulders[:, 2]) * (self.tilt < 40)
        velocity = np.gradient(hips, times, axis=0)
        self.rising = gaussian_filter1d(velocity[:, 2], 2, mode="nearest")
        # The feet as well as the hips must travel: hips alone sway, and move back to sit.
        feet = np.gradient(joints[:, ANKLES, :2].mean(axis=1), times, axis=0)
        travel = gaussian_filter1d(np.stack([velocity[:, :2], feet]), 7, axis=1, mode="nearest")
        self.speed = np.linalg.norm(travel, axis=-1).min(axis=0)
        stride = np.gradient(joints[:, 15] - joints[:, 16], times, axis=0)
        self.stepping = gaussian_filter1d(np.linalg.norm(stride, axis=1), 7, mode="nearest")
        self.erect = (self.hips > 0.88) & (self.thighs < 30)


def _add_postures(truth: dict[str, Truth], shape: _Shape) -> None:
    tilt, hips, knees, speed = shape.tilt, shape.hips, shape.knees, shape.speed
    on_seat = truth["sit"].surely.copy()
    near_seat = truth["sit"].perhaps.copy()
    afoot, settled = (hips > 0.68) & ~on_seat, np.abs(shape.rising) < 0.2
    upright, walking = shape.erect & (tilt < 35) & ~on_seat, speed > 0.4
    truth["stand"].add(
        upright & (speed < 0.15) & (shape.stepping < 0.5), afoot & (tilt < 60) & ~walking
    )
    truth["walk"].add(upright & walking, afoot & ((speed > 0.15) | (shape.stepping > 0.5)))
    truth["run"].doubt(speed < 1.2)
    truth["run"].add(False, speed > 2.5)
    truth["walk"].deny(truth["run"].surely)
    for name in ("run", "jump", "kick", "stagger"):
        for posture in ("stand", "walk"):
            truth[posture].doubt(truth[name].perhaps)
    truth["bend"].add((hips > 0.7) & (tilt > 55), (hips > 0.5) & (tilt > 30))
    truth["lie"].add((tilt > 62) & (hips < 0.22), (tilt > 45) & (hips < 0.45) & ~on_seat)
    lying = truth["lie"].perhaps
    truth["kneel"].add(
        (knees < 0.06) & (hips > 0.3) & (tilt < 60), (knees < 0.2) & (hips > 0.12) & ~on_seat
    )
    folded = (shape.thighs > 60) & (knees > 0.2) & (tilt < 78)
    low = (shape.thighs > 42) & ~truth["lie"].surely
    on_floor = (hips < 0.13) & (tilt < 42) & (shape.thighs > 62)
    truth["sit"].add(
        binary_opening(folded & settled & (shape.off_feet > 0.42) & ~lying, iterations=3)
        | on_floor,
        low & ((shape.off_feet > 0.25) | (hips < 0.3)),
    )
    truth["squat"].add(
        folded
        & (np.abs(shape.rising) < 0.5)
        & (shape.off_feet < 0.3)
        & (hips > 0.15)
        & (hips < 0.62)
        & ~near_seat,
        low & (shape.off_feet < 0.4) & (hips > 0.1) & (knees > 0.08) & ~on_seat,
    )
    truth["sit"].deny(truth["squat"].surely)
    truth["reach_up"].add(shape.hands_up > 0.42, shape.hands_up > 0.25)


def _add_changes(truth: dict[str, Truth], shape: _Shape, times: np.ndarray) -> None:
    """Each passage between being erect and being seated or in a squat."""
    erect, seated, squatting = 1, 2, 3
    states = np.select(
        [truth["sit"].surely, truth["squat"].surely, shape.erect], [seated, squatting, erect]
    )
    known = np.flatnonzero(states)
    for change in np.flatnonzero(np.diff(states[known])):
        first, last = known[change], known[change + 1]
        start, end = times[first], times[last]
        if erect not in (states[first], states[last]) or end - start > _LONGEST_CHANGE_S:
            continue
        down = states[first] == erect
        holds = _within(times, max(end - 0.2, (start + end) / 2), end + _EVENT_HOLDS_S)
        may_hold = _within(times, start - 0.5, end + _EVENT_MAY_HOLD_S)
        peak = np.abs(shape.rising[first : last + 1]).max()
        by_seat = truth["sit_down" if down else "stand_up"]
        by_squat = truth["quick_squat" if down else "quick_rise"]
        if seated in (states[first], states[last]):
            by_seat.add(holds, may_hold)
            by_squat.add(False, may_hold & (peak > _QUICK) & (not down))
        else:
            by_seat.add(False, may_hold & (peak < _QUICK))
            by_squat.add(holds & (peak > _QUICK), may_hold & (peak > _PERHAPS_QUICK))
