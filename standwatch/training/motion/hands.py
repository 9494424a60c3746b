"""A plan for the hands, head and trunk, which can be laid over any posture or walk."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TypeVar

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from standwatch.training.motion.arm import across, elbow_and_wrist, reaching, unit
from standwatch.training.motion.body import EARS, INDEX, NECK, TRUNK_HINGES, Body
from standwatch.training.motion.key_poses import channels
from standwatch.training.motion.motion import RATE, Act, ease
from standwatch.training.motion.places import PLACES, Anchor, Place

T = TypeVar("T")
_RELEASE_S = 0.7
_FREE = PLACES["free"]
_ARM = ("shoulder", "arm_out", "arm_turn", "elbow")
_TRUNK = [INDEX[name] for name in TRUNK_HINGES]
# How far the head and trunk can go, which is further than they are usually posed.
_TRUNK_LIMITS = (-30, -35, -55, -55, -45, -80), (70, 35, 55, 72, 45, 80)


class Hands:
    """Plans are written for a leading left hand, and mirrored for half of the performers."""

    def __init__(self, rng: np.random.Generator, seconds: float) -> None:
        self.rng = rng
        self.acts: list[Act] = []
        self._seconds = seconds
        self._mirrored = bool(rng.integers(2))
        self._own: dict[str, Place] = {}
        self._times = [0.0]
        self._places = [(_FREE, _FREE)]
        self._trunks = [np.zeros(len(_TRUNK))]

    @property
    def left(self) -> float:
        """Seconds until the hands must be let go."""
        return self._seconds - _RELEASE_S - self._times[-1]

    def pick(self, *options: T) -> T:
        return options[self.rng.integers(len(options))]

    def between(self, low: float, high: float) -> float:
        return self.rng.uniform(low, high)

    def place(self, name: str, stray: float = 0) -> Place:
        """This performer's version of one of PLACES, missed by about `stray` metres."""
        if name not in self._own:
            usual = PLACES[name]
            x, y, z = usual.elbow_toward + self.rng.normal(0, 0.15, 3)
            own = usual.moved(self.rng.normal(0, usual.spread, 3))
            self._own[name] = replace(own, elbow_toward=(x, y, z))
        return self._own[name].moved(self.rng.normal(0, stray, 3))

    def go(
        self, seconds: float, lead: str | Place, other: str | Place = "free", **trunk: float
    ) -> None:
        """Bring the hands to places. `trunk` is degrees added to the body's TRUNK_HINGES."""
        lead, other = (self.place(p) if isinstance(p, str) else p for p in (lead, other))
        self._add(seconds, (lead, other), channels(trunk, self._mirrored)[_TRUNK])

    def stay(self, seconds: float, stir: float = 0.008, glance: float = 3) -> None:
        """Keep the last places, straying by `stir` metres and turning by `glance` degrees."""
        (lead, other), trunk = self._places[-1], self._trunks[-1]
        count = max(round(seconds / 0.9), 1)
        for _ in range(count):
            first, second, turn = self.rng.normal(size=(3, 3))
            glanced = trunk + glance * np.concatenate([0.3 * turn, turn * (0.6, 0.4, 1.5)])
            places = lead.moved(stir * first), other.moved(stir * second)
            self._add(max(seconds, 0.02) / count, places, glanced)

    @contextmanager
    def doing(self, name: str, certain: bool = True) -> Iterator[None]:
        """Label whatever is planned meanwhile, as far as there is time to do it."""
        start, latest = self._times[-1], self._seconds - _RELEASE_S
        yield
        if start < latest:
            whole = self._times[-1] <= latest or latest - start > 0.5
            self.acts.append(Act(name, start, min(self._times[-1], latest), certain and whole))

    def over(self, poses: np.ndarray, body: Body) -> np.ndarray:
        """The poses with this plan laid over them. The first and last stay as they are."""
        times = np.arange(len(poses)) / RATE
        position = np.interp(times, self._times, np.arange(len(self._times)))
        before = np.minimum(position.astype(int), len(self._times) - 2)
        share = ease(position - before)
        held = ease((times[-1] - times) / _RELEASE_S)

        def flowing(keys: np.ndarray, rest: np.ndarray) -> np.ndarray:
            rows = keys.reshape(len(keys), -1)
            flow = rows[before] + share[:, None] * (rows[before + 1] - rows[before])
            flow = rest.ravel() + held[:, None] * (flow - rest.ravel())
            return flow.reshape(len(poses), *rest.shape)

        result = poses.copy()
        result[:, _TRUNK] += flowing(np.array(self._trunks), self._trunks[0])
        result[:, _TRUNK] = np.clip(result[:, _TRUNK], *_TRUNK_LIMITS)
        head, level = _head_and_level(result)
        for hand, side in enumerate("rl" if self._mirrored else "lr"):
            keys = np.array([_shares(places[hand]) for places in self._places])
            goals = flowing(keys, _shares(_FREE))
            arm = [INDEX[f"{side}_{name}"] for name in _ARM]
            mirror = np.diag([1, 1 if side == "l" else -1, 1])
            frames = mirror @ head @ mirror, mirror @ level @ mirror
            result[1:-1, arm] = _arm_angles(poses[:, arm], goals, *frames, body)[1:-1]
        return result

    def _add(self, seconds: float, places: tuple[Place, Place], trunk: np.ndarray) -> None:
        self._times.append(self._times[-1] + seconds)
        self._places.append(places)
        self._trunks.append(trunk)


def _shares(place: Place) -> np.ndarray:
    """A row for each anchor: its weight, the wrist and the elbow. Such rows can be blended."""
    rows = np.zeros((len(Anchor), 7))
    rows[place.anchor] = 1, *place.wrist, *place.elbow_toward
    return rows


def _head_and_level(poses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rotations from the head's frame and from the level frame into the trunk's."""

    def turned(*names: str) -> np.ndarray:
        angles = poses[:, [INDEX[name] for name in names]]
        return Rotation.from_euler("YXZ", angles, degrees=True).as_matrix()

    trunk = turned("pitch", "lean", "spin") @ turned("bend", "side", "twist")
    return turned("nod", "tilt", "look"), trunk.transpose(0, 2, 1)


def _arm_angles(
    free: np.ndarray, goals: np.ndarray, head: np.ndarray, level: np.ndarray, body: Body
) -> np.ndarray:
    weights, wrists = goals[..., :1], goals[..., 1:4] * body.scale
    on_head = weights[:, Anchor.HEAD]
    anchored = 1 - weights[:, Anchor.FREE]
    elbow, own_wrist = elbow_and_wrist(free, body.upper_arm, body.forearm)
    wrist = (
        np.einsum("fij,fj->fi", head, wrists[:, Anchor.HEAD] + on_head * body.scale * EARS)
        + on_head * body.scale * NECK
        + wrists[:, Anchor.CHEST]
        + np.einsum("fij,fj->fi", level, wrists[:, Anchor.LEVEL])
        - anchored * (0, body.half_shoulders, 0)
        + (1 - anchored) * own_wrist
    )
    # On its way to the head, a hand swings out in front, and not through the chest.
    wrist[:, :1] += 0.6 * on_head * (1 - on_head) * body.scale
    own_elbow = unit(across(elbow, unit(own_wrist)))
    toward = goals[:, Anchor.HEAD :, 4:].sum(axis=1) + (1 - anchored) * own_elbow
    # An elbow that must change sides swings round, and does not snap.
    toward = gaussian_filter1d(unit(across(toward, unit(wrist))), 2, axis=0, mode="nearest")
    return reaching(wrist, toward, body.upper_arm, body.forearm)
