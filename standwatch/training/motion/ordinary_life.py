"""Minutes on end of everyday life, in which nobody is in danger.

The mix is that of a home, office or workshop. It was set before any alert was counted on it.
"""

from collections.abc import Callable, Mapping
from typing import TypeVar

import numpy as np

from standwatch.training.motion import footwork
from standwatch.training.motion.body import HEADING
from standwatch.training.motion.motion import RATE, Act, Motion
from standwatch.training.motion.phrases import get_up
from standwatch.training.motion.script import Script

T = TypeVar("T")
ROOM_M = 2.0  # people keep within this of the room's middle, along both axes
# Not a class of any recogniser. It marks the time from going down until being up again.
LYING_DOWN = "lying_on_purpose"

# Handwork by how often it is taken up, and the most seconds that it goes on. None is idleness.
_ANYWHERE: dict[tuple[str | None, float], float] = {
    (None, 25): 22, ("look_around", 15): 8, ("talk", 20): 12, ("fold_arms", 40): 4,
    ("rest_hands", 40): 4, ("read", 40): 4, ("drink", 12): 4, ("scratch_head", 4): 3,
    ("rub_face", 4): 3, ("adjust_glasses", 4): 2, ("check_watch", 4): 1, ("stretch", 6): 1,
    ("sign", 20): 1, ("point", 4): 1, ("wave", 3): 0.5, ("radio", 7): 1,
}  # fmt: skip
_SEATED = _ANYWHERE | {
    ("type", 60): 16, ("eat", 40): 4, ("chin_on_hand", 25): 4, ("study_chart", 30): 4,
    ("hands_behind_head", 15): 1,
}  # fmt: skip
_STANDING = _ANYWHERE | {
    ("fetch", 30): 14, ("hold_something", 20): 4, ("wipe", 15): 3, ("study_chart", 25): 3,
    ("work_console", 30): 3, ("hammer", 12): 1.5, ("saw", 12): 1, ("overhead_work", 12): 1,
    ("binoculars", 15): 1,
}  # fmt: skip
_WALKING = {None: 12, "hold_something": 3, "carry": 2, "talk": 1, "look_around": 2, "rest_hands": 1}


def one_person(seed: int, seconds: float) -> list[Motion]:
    script = Script([seed, 4])
    while script.seconds < seconds:
        _cross_room(script)
        _weighted(script, _PASTIMES)(script)
    return [_first(script, seconds, seed)]


def two_people(seed: int, seconds: float) -> list[Motion]:
    """Each goes about their own business, and now and then they meet."""
    pair = Script([seed, 5], at=(-1.2, 0)), Script([seed, 6], at=(1.2, 0), heading=180)
    first = pair[0]
    while first.seconds < seconds:
        _meet(pair, _weighted(first, {"talk": 5, "shake_hands": 2, "hug": 1, "carry": 1}))
        until = first.seconds + first.rng.uniform(15, 50)
        for script, side in zip(pair, (-1, 1), strict=True):
            script.walk([(side * script.rng.uniform(1, ROOM_M), script.rng.uniform(-1.5, 1.5))])
            _weighted(script, {_stand: 1, _sit: 1})(script, until - script.seconds)
    _wait_for_each_other(pair)
    return [_first(script, seconds, seed) for script in pair]


def _first(script: Script, seconds: float, seed: int) -> Motion:
    script.poses = script.poses[: round(seconds * RATE) + 1]
    return script.motion("ordinary", f"ordinary-{seed}")


def _weighted(script: Script, weights: Mapping[T, float]) -> T:
    shares = np.array(list(weights.values()), float)
    return list(weights)[script.rng.choice(len(shares), p=shares / shares.sum())]


def _cross_room(script: Script) -> None:
    since, points = script.seconds, [script.now[:2]]
    for _ in range(script.pick(1, 1, 2, 3)):
        point = points[-1]
        while np.linalg.norm(point - points[-1]) < 1.2:
            point = script.rng.uniform(-ROOM_M, ROOM_M, 2)
        points.append(point)
    script.walk([(x, y) for x, y in points[1:]], script.rng.uniform(0.6, 1.4))
    if handwork := _weighted(script, _WALKING):
        script.meanwhile(handwork, since)


def _busy(script: Script, seconds: float, mix: Mapping[tuple[str | None, float], float]) -> None:
    end = script.seconds + seconds
    while script.seconds < end:
        name, longest = _weighted(script, mix)
        length = max(min(script.rng.uniform(0.4, 1) * longest, end - script.seconds), 2.5)
        sway = script.rng.uniform(0.1, 0.45)
        script.perform(name, length, sway) if name else script.hold(length, sway)


def _stand(script: Script, seconds: float | None = None) -> None:
    footwork.stand(script, 1)
    _busy(script, seconds or script.rng.uniform(5, 60), _STANDING)


def _sit(script: Script, seconds: float | None = None) -> None:
    script.sit(script.pick(*footwork.SEATS), script.rng.uniform(1.1, 2.4))
    _busy(script, seconds or script.rng.uniform(30, 180), _SEATED)
    footwork.rise(script)


def _pick_up(script: Script) -> None:
    script.pick_up(script.rng.uniform(1.6, 3.5))


def _squat(script: Script) -> None:
    rng = script.rng
    footwork.squat(script, rng.uniform(0.9, 2), rng.uniform(2, 15), rng.uniform(0.9, 2))


def _low(script: Script, route: tuple[str, ...], seconds: float) -> None:
    each = script.rng.uniform(0.7, 1.3)
    script.move(*((name, each) for name in route))
    script.hold(script.rng.uniform(0.4, 1) * seconds, sway=0.9)
    script.move(*((name, each) for name in (*route[-2::-1], "stand")))


def _tie_shoe(script: Script) -> None:
    _low(script, script.pick(("half_kneel", "tie_shoe"), ("bend",)), 15)


def _kneel(script: Script) -> None:
    _low(script, ("half_kneel", "kneel", script.pick("kneel_work", "heel_sit")), 40)


def _sit_on_floor(script: Script) -> None:
    _low(script, ("squat", "hand_behind", script.pick("cross_legged", "long_sit")), 60)


def _exercise(script: Script) -> None:
    effort, each = script.pick("squat", "toe_touch", "lunge"), script.rng.uniform(0.7, 1.4)
    for _ in range(script.rng.integers(5, 12)):
        script.move((effort, each), ("stand", each))


def _lie_down(script: Script) -> None:
    start, each = script.seconds, script.rng.uniform(0.7, 1.3)
    end = script.pick("back", "back_knees_up", "back_to_side")
    script.move(*((n, each) for n in ("squat", "hand_behind", "floor_sit", "back_on_elbows", end)))
    script.hold(script.rng.uniform(10, 90), script.rng.uniform(0.05, 0.4))
    get_up(script, script.rng.uniform(4, 7))
    script.acts.append(Act(LYING_DOWN, start, script.seconds))


# By how often each is taken up. Sitting lasts longest, so it fills about half of the time.
_PASTIMES: dict[Callable[[Script], None], float] = {
    _stand: 46, _sit: 22, _pick_up: 12, _cross_room: 8, _squat: 4, _tie_shoe: 2, _kneel: 2,
    _exercise: 1.5, _sit_on_floor: 1.5, _lie_down: 1,
}  # fmt: skip
# Metres between two people, and the range of seconds.
_MEETINGS = {
    "talk": (1.0, (10, 40)),
    "shake_hands": (0.9, (3, 4.5)),
    "hug": (0.33, (3.5, 7)),
    "carry": (1.3, (2, 3)),
}


def _meet(pair: tuple[Script, Script], kind: str) -> None:
    rng = pair[0].rng
    apart, lengths = _MEETINGS[kind]
    middle, seconds = rng.uniform(-0.4, 0.4, 2), rng.uniform(*lengths)
    _wait_for_each_other(pair)
    for script, side in zip(pair, (-1, 1), strict=True):
        script.walk([(middle[0] + side * apart / 2, middle[1])], script.rng.uniform(0.7, 1.2))
        _face(script, 90 + 90 * side)
    _wait_for_each_other(pair)
    way = rng.choice([-1.8, 1.8])
    for script in pair:
        since = script.seconds
        if kind == "carry":
            _face(script, 90 * np.sign(way))
            script.walk([(script.now[0], script.now[1] + way)], 0.6)
        script.hold(seconds)
        script.meanwhile(kind, since)


def _face(script: Script, heading: float) -> None:
    turn = (heading - script.now[HEADING] + 180) % 360 - 180
    script.move((script.pose("stand", heading=turn), 0.9))


def _wait_for_each_other(pair: tuple[Script, Script]) -> None:
    latest = max(script.seconds for script in pair) + 0.2
    for script in pair:
        script.hold(latest - script.seconds)
