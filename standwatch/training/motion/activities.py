"""Everyday movement, above all the kinds that resemble a fall."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from standwatch.errors import UsageError
from standwatch.training.motion import lying
from standwatch.training.motion.body import FLOOR, Z
from standwatch.training.motion.motion import RATE, Motion
from standwatch.training.motion.phrases import approach, stroll, through
from standwatch.training.motion.script import Script


def everyday_activity(seed: int, kind: str | None = None) -> Motion:
    """6 to 10 seconds of one of ACTIVITIES, in which nobody falls."""
    script = Script([seed, 0])
    kind = kind or script.pick(*ACTIVITIES)
    if kind not in ACTIVITIES:
        raise UsageError(f"There is no activity '{kind}'. Choose from {', '.join(ACTIVITIES)}.")
    ACTIVITIES[kind](script)
    script.hold(max(script.rng.uniform(6.1, 8) - script.seconds, 1))
    motion = script.motion(f"{kind}-{seed}", f"activity-{seed}")
    return replace(motion, joints=motion.joints[: 10 * RATE])


def _sit(script: Script, seats: tuple[str, ...], seconds: tuple[float, float]) -> None:
    approach(script)
    through(script, ["sit_down", script.pick(*seats)], script.rng.uniform(*seconds))
    script.gesture(script.rng.uniform(1.5, 4), ("talk", "face", "work", "fold", "head"))
    if script.rng.random() < 0.5:
        through(script, ["sit_down", "stand"], script.rng.uniform(1, 2.2))


def _turn_and_sit(script: Script) -> None:
    """Walk up to a seat, and go down while still turning round."""
    rng = script.rng
    stroll(script, rng.uniform(1.5, 3), rng.uniform(0.6, 1.3))
    turn, seconds = rng.uniform(-170, 170), rng.uniform(1.1, 2.4)
    seat = script.pick("chair", "chair_forward", "sofa", "low_sofa", "low_sofa", "recline")
    script.move(
        (script.pose(script.pick("dip", "lean_over"), heading=0.6 * turn), 0.35 * seconds),
        (script.pose(script.pick("sit_down", "stoop"), heading=turn), 0.3 * seconds),
        (script.pose(seat, heading=turn), 0.35 * seconds),
        to=script.ahead(rng.uniform(0.1, 0.7), rng.uniform(-90, 90)),
    )
    script.gesture(2.5, ("talk", "face", "work", "fold", "head"))


def _from_chair(script: Script, postures: tuple[str, ...]) -> None:
    script.begin("chair")
    script.perch = script.now[Z]
    script.gesture(script.rng.uniform(1, 3))
    script.move((script.pick(*postures), script.rng.uniform(0.7, 2)))
    script.hold(script.rng.uniform(0.4, 4), sway=0.5)
    script.move(("chair", script.rng.uniform(0.9, 2)))


def _go_low(
    script: Script, routes: tuple[tuple[str, ...], ...], seconds: tuple[float, float]
) -> None:
    """Go down by one of the routes, keep the hands busy there, and come back the same way."""
    approach(script)
    route = script.pick(*routes)
    through(script, list(route), script.rng.uniform(*seconds))
    script.hold(script.rng.uniform(0.5, 4), sway=1)
    through(script, [*route[-2::-1], "stand"], 1.2 * script.rng.uniform(*seconds))


def _repeat(
    script: Script, pairs: tuple[tuple[str, str], ...], seconds: tuple[float, float]
) -> None:
    rest, effort = script.pick(*pairs)
    script.begin(rest)
    each = script.rng.uniform(*seconds)
    while script.seconds < 7:
        script.hold(script.rng.uniform(0.05, 0.8))
        through(script, [effort, rest], 2 * each)


def _pick_up(script: Script) -> None:
    while script.seconds < 6:
        approach(script)
        script.pick_up(script.rng.uniform(1.3, 3.5))


def _crawl(script: Script) -> None:
    if script.rng.random() < 0.6:
        approach(script)
        through(script, ["half_kneel", "kneel", "all_fours"], script.rng.uniform(1.8, 3.5))
    else:
        script.begin("all_fours")
    each = script.rng.uniform(0.45, 0.8)
    script.move(*[("crawl_left", each), ("crawl_right", each)] * 4, to=script.ahead(2.2))


def _sweep(script: Script) -> None:
    depth, each = script.rng.uniform(-12, 25), script.rng.uniform(0.45, 0.9)
    strokes = [
        script.pose("lean_over", pitch=depth, hip=depth, twist=20 * way, shoulder=14 * way)
        for way in (1, -1) * 5
    ]
    script.move(*((stroke, each) for stroke in strokes))


def _stumble(script: Script) -> None:
    bearing = script.pick(0, 0, 180, 90, -90)
    stroll(script, script.rng.uniform(1.5, 3), script.rng.uniform(0.7, 1.5), stop=bearing != 0)
    script.stagger(bearing, script.pick(2, 3, 4))
    through(script, [script.pick("dip", "lean_over", "half_squat"), "stand"], 1.3)
    approach(script)


def _jump_down(script: Script) -> None:
    script.begin("stand", floor=script.rng.uniform(0.15, 0.8))
    script.gesture(script.rng.uniform(1, 3))
    script.move(("dip", 0.45))
    step = script.now[FLOOR]
    drop = float(np.sqrt(2 * (step + 0.06) / 9.81))
    with script.doing("jump"):
        script.move(
            (script.pose("stand", floor=0.06, shoulder=40), 0.2),
            (script.pose("dip", floor=-step), drop),
            (script.pose(script.pick("half_squat", "squat_reach"), floor=-step), 0.25),
            to=script.ahead(0.7),
        )
    script.move(("stand", script.rng.uniform(0.5, 1.2)))
    approach(script)


def _roam(script: Script, speeds: tuple[float, float]) -> None:
    speed = script.rng.uniform(*speeds)
    while script.seconds < 6:
        reach = speed * script.rng.uniform(1, 2)
        bearing = script.rng.uniform(-150, 150)
        turn = script.rng.normal(0, 25)
        script.walk([script.ahead(reach, bearing), script.ahead(2 * reach, bearing + turn)], speed)


_KNEELING = (
    ("half_kneel", "kneel", "kneel_work"),
    ("half_kneel", "kneel", "heel_sit"),
    ("squat_reach", "all_fours"),
    ("dip", "half_kneel"),
)
_SQUATS = (("stand", "squat"), ("stand", "half_squat"))
ACTIVITIES: dict[str, Callable[[Script], None]] = {
    "lie_on_floor": lying.lie_on_floor,
    "sit_and_lie_back": lying.sit_and_lie_back,
    "lie_on_bed": lying.lie_on_bed,
    "lie_still": lying.lie_still,
    "turn_over": lying.turn_over,
    "sit_up_and_lie_back": lying.sit_up_and_lie_back,
    "get_up_from_floor": lying.get_up_from_floor,
    "get_out_of_bed": lying.get_out_of_bed,
    "sit_on_floor": lying.sit_on_floor,
    "sit_on_chair": partial(_sit, seats=("chair", "chair_forward", "sofa"), seconds=(1.2, 2.6)),
    "drop_into_seat": partial(_sit, seats=("chair", "sofa", "recline"), seconds=(0.7, 1.2)),
    "turn_and_sit": _turn_and_sit,
    "recline": partial(_from_chair, postures=("recline", "sofa")),
    "slump_over_desk": partial(_from_chair, postures=("desk_slump", "chair_forward")),
    "reach_from_chair": partial(_from_chair, postures=("chair_reach",)),
    "quick_squats": partial(_repeat, pairs=_SQUATS, seconds=(0.45, 0.8)),
    "slow_squat": partial(_go_low, routes=(("squat",), ("squat_reach",)), seconds=(1, 2.5)),
    "kneel_at_work": partial(_go_low, routes=_KNEELING, seconds=(1.4, 3)),
    "tie_shoe": partial(
        _go_low, routes=(("half_kneel", "tie_shoe"), ("bend",), ("stoop",)), seconds=(0.9, 2.2)
    ),
    "crawl": _crawl,
    "pick_up": _pick_up,
    "sweep": _sweep,
    "push_ups": partial(_repeat, pairs=(("plank", "plank_low"),), seconds=(0.55, 1.3)),
    "sit_ups": partial(_repeat, pairs=(("back_knees_up", "crunch"),), seconds=(0.7, 1.4)),
    "toe_touches": partial(
        _repeat, pairs=(("stand", "toe_touch"), ("reach_up", "toe_touch")), seconds=(0.8, 1.6)
    ),
    "lunges": partial(_repeat, pairs=(("stand", "lunge"),), seconds=(0.7, 1.4)),
    "stumble": _stumble,
    "jump_down": _jump_down,
    "walk": partial(_roam, speeds=(0.45, 1.7)),
    "run": partial(_roam, speeds=(2.2, 4)),
    "gesture": lambda script: script.gesture(7),
    "hands_at_face": lambda script: script.gesture(7, ("face", "face", "head", "hang")),
    "work": lambda script: script.work(7),
}
