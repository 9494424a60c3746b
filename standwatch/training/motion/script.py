"""Directing one person, step by step."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TypeVar

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import gaussian_filter1d

from standwatch.configs.strict import suggest
from standwatch.errors import UsageError
from standwatch.training.motion.body import (
    FIRST_HINGE,
    FLOOR,
    HEADING,
    INDEX,
    LIMITS,
    PITCH,
    Body,
    Z,
)
from standwatch.training.motion.gait import RUNNING_SPEED, gait
from standwatch.training.motion.hand_actions import HAND_ACTIONS
from standwatch.training.motion.hands import Hands
from standwatch.training.motion.harmless_hands import HARMLESS
from standwatch.training.motion.key_poses import GESTURES, KEY_POSES, SPREAD, channels
from standwatch.training.motion.motion import RATE, Act, Motion, ease

T = TypeVar("T")
Key = tuple[str | np.ndarray, float]
HANDWORK = HAND_ACTIONS | HARMLESS


class Script:
    """A person who starts at a point on the floor. Each call adds to their motion.

    Headings are in degrees from +X towards +Y.
    """

    def __init__(
        self,
        seed: int | Sequence[int],
        at: tuple[float, float] = (0, 0),
        heading: float = 0,
        height: float | None = None,
    ) -> None:
        self.rng = np.random.default_rng(seed)
        self.body = Body(self.rng, height)
        self.mirrored = bool(self.rng.integers(2))
        # The pelvis sinks no lower than this, as on a bed.
        self.perch = 0.0
        self.fall: tuple[float, float] | None = None
        stoop = self.rng.exponential(3)
        self._habit = channels({"bend": stoop, "nod": -stoop / 2, "shoulder": stoop})
        self.poses = np.zeros((1, len(INDEX)))
        self.poses[0, [0, 1, HEADING]] = *at, heading
        self.begin("stand")

    @property
    def now(self) -> np.ndarray:
        return self.poses[-1]

    @property
    def seconds(self) -> float:
        return (len(self.poses) - 1) / RATE

    def pick(self, *options: T) -> T:
        return options[self.rng.integers(len(options))]

    def pose(self, name: str, **changes: float) -> np.ndarray:
        """A fresh performance of a key pose, here. `changes` are added to its channels."""
        pose = channels(KEY_POSES[name], self.mirrored) + channels(changes, self.mirrored)
        pose += self._habit + SPREAD * self.rng.normal(size=len(pose))
        pose[:PITCH] += self.now[:PITCH]
        return pose

    def ahead(self, distance: float, bearing: float = 0) -> tuple[float, float]:
        """The floor point at a distance, and at an angle to the left of straight ahead."""
        angle = np.radians(self.now[HEADING] + bearing)
        return self.now[0] + distance * np.cos(angle), self.now[1] + distance * np.sin(angle)

    def begin(self, name: str, **changes: float) -> None:
        """Start over, already in a posture."""
        self.poses = self.pose(name, **changes)[None]
        self.acts: list[Act] = []
        self._ground(self.poses)

    @contextmanager
    def doing(self, name: str, certain: bool = True) -> Iterator[None]:
        """Label whatever is added meanwhile."""
        start = self.seconds
        yield
        self.acts.append(Act(name, start, self.seconds, certain))

    def move(self, *keys: Key, to: tuple[float, float] | None = None, sway: float = 0.25) -> None:
        """Flow through postures, each reached so many seconds after the one before.

        What touches the floor stays planted, unless the body steps `to` a floor point.
        """
        rows = [self.now] + [self.pose(key) if isinstance(key, str) else key for key, _ in keys]
        knots = np.cumsum([0, *(seconds for _, seconds in keys)])
        # Repeating the first and last posture makes the curve start and end at rest.
        curve = PchipInterpolator([-1, *knots, knots[-1] + 1], [rows[0], *rows, rows[-1]])
        times = np.arange(1, max(round(knots[-1] * RATE), 1) + 1) / RATE
        poses = curve(times)
        if to is not None:
            poses[:, :2] = self.now[:2] + np.outer(times / times[-1], to - self.now[:2])
        self._append(poses, sway, planted=to is None)

    def hold(self, seconds: float, sway: float = 0.25) -> None:
        self.move((self.now, seconds), sway=sway)

    def walk(
        self,
        waypoints: Sequence[tuple[float, float]],
        speed: float = 1.2,
        stop: bool = True,
        jog: bool = False,
    ) -> None:
        """Walk through floor points, or run if told to `jog` or above `RUNNING_SPEED` m/s."""
        path = np.vstack([self.now[:2], waypoints])
        running = jog or speed > RUNNING_SPEED
        poses = gait(self.rng, self.pose("stand"), path, speed, self.body.leg, stop, running)
        if running:
            self.acts.append(Act("run", self.seconds, self.seconds + len(poses) / RATE))
        leftover = 1 - ease(np.arange(1, len(poses) + 1) / min(0.6 * RATE, len(poses)))
        poses[:, FLOOR:] += np.outer(leftover, (self.now - poses[0])[FLOOR:])
        self._append(poses, 0.2, planted=False)

    def gesture(self, seconds: float, gestures: Sequence[str] = tuple(GESTURES)) -> None:
        """Keep the posture, and move the arms and the head."""
        count = max(round(seconds / self.rng.uniform(0.6, 1.3)), 1)
        keys, pose = [], self.now
        for _ in range(count):
            pose = pose.copy()
            for side in self.pick("l", "r", "lr"):
                for name, angle in GESTURES[self.pick(*gestures)].items():
                    pose[INDEX[f"{side}_{name}"]] = angle + self.rng.normal(0, 8)
            pose[[INDEX["look"], INDEX["nod"], INDEX["twist"]]] = self.rng.normal(0, [18, 9, 7])
            keys.append((pose, seconds / count))
        self.move(*keys)

    def work(self, seconds: float) -> None:
        """Stand and work with both hands, as at a bench."""
        count = max(round(seconds / 0.7), 1)
        bench = {"bend": 8, "nod": 18, "shoulder": 36, "elbow": 56, "arm_turn": -20}
        self.move(*((self.pose("stand", **bench), seconds / count) for _ in range(count)))

    def pick_up(self, seconds: float = 2.4) -> None:
        """Take something from the floor and straighten up."""
        low = self.pose(self.pick("stoop", "stoop", "bend", "squat_reach", "golfer_reach"))
        self.move((low, 0.4 * seconds), (low, 0.15 * seconds), ("stand", 0.45 * seconds))

    def stagger(self, bearing: float, steps: int) -> None:
        """Take quick, unbalanced steps: ahead (0), back (180) or to a side (90 or -90)."""
        if abs(bearing) == 90:
            self.mirrored = bearing > 0
        names = {0: ("lurch_left", "lurch_right"), 180: ("reel_left", "reel_right")}.get(
            round(bearing), ("sway_wide", "sway_narrow")
        )
        keys = [(names[step % 2], self.rng.uniform(0.28, 0.42)) for step in range(steps)]
        end = self.ahead(steps * (0.4 if bearing == 0 else 0.22), bearing)
        with self.doing("stagger"):
            self.move(*keys, to=end, sway=0.8)

    def sit(self, seat: str = "chair", seconds: float = 1.6) -> None:
        """Sit down into a key pose, on a seat that is just behind the legs."""
        high = seat == "high_stool"
        self.move(("dip" if high else "sit_down", 0.6 * seconds), (seat, 0.4 * seconds))

    def perform(self, name: str, seconds: float, sway: float = 0.25) -> None:
        """Keep the posture, standing or seated, and do one of HANDWORK."""
        since = self.seconds
        self.hold(seconds, sway)
        self.meanwhile(name, since)

    def meanwhile(self, name: str, since: float, until: float | None = None) -> None:
        """Lay one of HANDWORK over what is already scripted, such as a walk."""
        if name not in HANDWORK:
            raise UsageError(f"There is no handwork '{name}'; {suggest(name, list(HANDWORK))}")
        frames = slice(round(since * RATE), None if until is None else round(until * RATE) + 1)
        hands = Hands(self.rng, (len(self.poses[frames]) - 1) / RATE)
        HANDWORK[name](hands)
        self.poses[frames] = hands.over(self.poses[frames], self.body)
        self.acts += [replace(a, start=a.start + since, end=a.end + since) for a in hands.acts]

    def vary(self, change: np.ndarray) -> None:
        """Add (frames, channels) to the latest poses, fading in and out, and ground them again."""
        frames = np.arange(len(change))
        poses = self.poses[-len(change) :]
        poses += change * ease(np.minimum(frames, frames[::-1]) / 10)[:, None]
        self._ground(poses)

    def motion(self, name: str, group: str | None = None) -> Motion:
        joints = self.body.joints(self.poses)
        # Arms carry no weight in a key pose, so one that reaches too far stops at the floor.
        joints[..., 2] = np.maximum(joints[..., 2], 0.03)
        return Motion(name, group or name, joints.astype(np.float32), self.fall, tuple(self.acts))

    def _append(self, poses: np.ndarray, sway: float, planted: bool) -> None:
        frames = np.arange(1, len(poses) + 1)
        fade = ease(np.minimum(frames, len(poses) - frames) / 12)[:, None]
        poses += sway * fade * SPREAD * wander(self.rng, len(poses))
        poses = np.vstack([self.now, poses])
        supports, perched = self._ground(poses)
        # A simulated body rests a little differently from a posed one.
        poses[1:, Z] += (self.now[Z] - poses[0, Z]) * (1 - ease(frames / min(15, len(frames))))
        if planted:
            clearance = supports[..., 2] - supports[..., 2].min(axis=1, keepdims=True)
            load = np.exp(-clearance[1:] / 0.025)
            load[:, 0] += 100 * perched[1:]
            slide = np.einsum("fp,fpc->fc", load, np.diff(supports[..., :2], axis=0))
            poses[1:, :2] -= np.cumsum(slide / load.sum(axis=1, keepdims=True), axis=0)
        self.poses = np.vstack([self.poses, poses[1:]])

    def _ground(self, poses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Rest the poses on the floor or the perch. Gives their supports and which are perched."""
        for side in "lr":
            # The sole stays flat as far as the ankle allows, and the toes point when kneeling.
            hip, knee = poses[:, INDEX[f"{side}_hip"]], poses[:, INDEX[f"{side}_knee"]]
            poses[:, INDEX[f"{side}_ankle"]] = np.interp(
                poses[:, PITCH] - hip + knee, [-90, -25, 32, 60, 90], [-15, -20, 32, 10, -60]
            )
        poses[:, FIRST_HINGE:] = np.clip(poses[:, FIRST_HINGE:], *LIMITS)
        supports = self.body.supports(poses)
        grounded = poses[:, Z] + poses[:, FLOOR] - supports[..., 2].min(axis=1)
        poses[:, Z] = gaussian_filter1d(np.maximum(grounded, self.perch), 0.8, mode="nearest")
        return supports, grounded < self.perch


def wander(rng: np.random.Generator, frames: int) -> np.ndarray:
    """Slow noise of unit variance on every channel."""
    hertz = rng.uniform(0.1, 0.8, (2, 1, len(INDEX)))
    cycles = hertz * np.arange(frames)[:, None] / RATE + rng.random(hertz.shape)
    return np.sin(2 * np.pi * cycles).sum(axis=0)
