"""Everyday movement, above all the kinds that resemble a fall."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from standwatch.errors import UsageError
from standwatch.training.motion.body import FLOOR, PITCH, SPIN, Z
from standwatch.training.motion.motion import RATE, Motion
from standwatch.training.motion.script import Script

_BACKS = ("back", "back_knees_up", "back_arms_up", "back_to_side")
_FRONTS = ("front", "front_arms_up", "front_on_elbows")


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


def stroll(script: Script, seconds: float, speed: float, stop: bool = True) -> None:
    leg = max(seconds - 0.4, 0.4) * speed / 2
    turn = script.rng.normal(0, 15)
    script.walk([script.ahead(leg), script.ahead(2 * leg, turn)], speed, stop)


def be_upright(script: Script, seconds: float) -> None:
    """Stand, gesture, work or walk up, ending on both feet."""
    match script.pick("stand", "gesture", "work", "walk", "walk"):
        case "stand":
            script.move((script.pick("stand", "rest_on_leg"), seconds), sway=0.5)
        case "gesture":
            script.gesture(seconds)
        case "work":
            script.work(seconds)
        case _:
            stroll(script, seconds, script.rng.uniform(0.5, 1.4))


def get_up(script: Script, seconds: float) -> None:
    """Rise from lying or sitting on the floor."""
    if script.now[PITCH] < 0:
        route = ["floor_sit", "hand_behind", "squat", "half_squat"]
        if script.now[PITCH] < -60:
            route.insert(0, "back_on_elbows")
    else:
        first = "side_sit" if script.now[SPIN] * (-1) ** script.mirrored > 45 else "all_fours"
        route = [
            first,
            "all_fours",
            *script.pick(("kneel", "half_kneel"), ("squat_reach", "stoop")),
        ]
    _through(script, [*route, "stand"], seconds)


def _through(script: Script, names: list[str], seconds: float) -> None:
    shares = script.rng.uniform(0.75, 1.25, len(names))
    script.move(*zip(names, seconds * shares / shares.sum(), strict=True))


def _approach(script: Script) -> None:
    be_upright(script, script.rng.uniform(1, 2.5))


def _lie_on_floor(script: Script) -> None:
    _approach(script)
    to_fours = script.pick(["half_kneel", "kneel"], ["half_squat", "squat_reach"], ["stoop"])
    seated = script.pick("floor_sit", "lean_on_hands")
    route = script.pick(
        ["squat", "hand_behind", seated, "back_on_elbows", script.pick(*_BACKS)],
        [*to_fours, "all_fours", "front_on_elbows", script.pick(*_FRONTS)],
        [*to_fours, script.pick("all_fours", "kneel_work"), "side_sit", "side"],
    )
    _through(script, route, script.rng.uniform(2.5, 6))


def _sit_and_lie_back(script: Script) -> None:
    """As the young and supple do: each stage is brisk, but it is a stage."""
    rng = script.rng
    _approach(script)
    crouch = script.pick("squat", "squat_reach")
    _through(script, [script.pick("half_squat", "stoop", "bend"), crouch], rng.uniform(0.9, 1.8))
    script.hold(rng.uniform(0.1, 1.2))
    _through(script, ["hand_behind", script.pick("floor_sit", "crunch")], rng.uniform(0.6, 1.2))
    script.hold(rng.uniform(0.1, 0.8))
    route = script.pick([], ["back_on_elbows"])
    _through(script, [*route, script.pick(*_BACKS)], rng.uniform(0.8, 1.6))
    script.hold(2)


def _start_lying(script: Script) -> tuple[str, ...]:
    postures = script.pick(_BACKS, (*_FRONTS, "side"))
    script.begin(script.pick(*postures))
    return postures


def _lie_still(script: Script) -> None:
    script.perch = script.pick(0, script.rng.uniform(0.45, 0.7))
    _start_lying(script)


def _turn_over(script: Script) -> None:
    script.perch = script.pick(0, script.rng.uniform(0.45, 0.7))
    postures = _start_lying(script)
    for _ in range(3):
        script.hold(script.rng.uniform(0.5, 1.5))
        script.move((script.pick(*postures), script.rng.uniform(1, 2)), sway=0.7)


def _sit_up_and_lie_back(script: Script) -> None:
    script.perch = script.pick(0, script.rng.uniform(0.45, 0.7))
    script.begin(script.pick(*_BACKS))
    seated = script.pick("long_sit", "floor_sit")
    for end in (seated, script.pick(*_BACKS)):
        script.hold(script.rng.uniform(0.7, 2))
        _through(script, ["back_on_elbows", end], script.rng.uniform(1.4, 3))


def _get_up_from_floor(script: Script) -> None:
    _start_lying(script)
    script.hold(script.rng.uniform(0.5, 2))
    get_up(script, script.rng.uniform(3, 6))
    _approach(script)


def _sit_on_floor(script: Script) -> None:
    _approach(script)
    end = script.pick("cross_legged", "long_sit", "floor_sit", "lean_on_hands")
    route = script.pick(
        ["half_squat", "squat", "hand_behind", end],
        ["stoop", "hand_behind", "floor_sit", end],
        ["half_kneel", "kneel", "heel_sit", script.pick("heel_sit", "side_sit")],
    )
    _through(script, route, script.rng.uniform(1.6, 3.6))
    script.gesture(2, ("talk", "face", "work"))


def _bed_route(script: Script) -> list[tuple[str, float]]:
    """Postures from sitting on the edge to lying, each with the turn since sitting."""
    script.perch = script.rng.uniform(0.5, 0.7)
    turn = script.pick(-1, 1) * script.rng.uniform(60, 90)
    return script.pick(
        [("bed_elbow", 0.0), ("bed_side", 0.0), (script.pick("bed_side", "bed_back"), 0.0)],
        [("lean_on_hands", turn), ("back_on_elbows", turn), (script.pick(*_BACKS), turn)],
    )


def _lie_on_bed(script: Script) -> None:
    route = _bed_route(script)
    _approach(script)
    _through(script, ["sit_down", "chair"], script.rng.uniform(1, 2))
    script.hold(script.rng.uniform(0.1, 1.2))
    each = script.rng.uniform(0.5, 1.3)
    script.move(*((script.pose(name, heading=turn), each) for name, turn in route))


def _get_out_of_bed(script: Script) -> None:
    *route, (lying, turned) = _bed_route(script)
    script.begin(lying)
    script.hold(script.rng.uniform(0.5, 2))
    each = script.rng.uniform(0.6, 1.2)
    route = [*reversed(route), ("chair", 0)]
    script.move(*((script.pose(name, heading=turn - turned), each) for name, turn in route))
    script.hold(script.rng.uniform(0.2, 1.5))
    _through(script, ["sit_down", "stand"], script.rng.uniform(1.2, 2.2))
    _approach(script)


def _sit(script: Script, seats: tuple[str, ...], seconds: tuple[float, float]) -> None:
    _approach(script)
    _through(script, ["sit_down", script.pick(*seats)], script.rng.uniform(*seconds))
    script.gesture(script.rng.uniform(1.5, 4), ("talk", "face", "work", "fold", "head"))
    if script.rng.random() < 0.5:
        _through(script, ["sit_down", "stand"], script.rng.uniform(1, 2.2))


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
    _approach(script)
    route = script.pick(*routes)
    _through(script, list(route), script.rng.uniform(*seconds))
    script.hold(script.rng.uniform(0.5, 4), sway=1)
    _through(script, [*route[-2::-1], "stand"], 1.2 * script.rng.uniform(*seconds))


def _repeat(
    script: Script, pairs: tuple[tuple[str, str], ...], seconds: tuple[float, float]
) -> None:
    rest, effort = script.pick(*pairs)
    script.begin(rest)
    each = script.rng.uniform(*seconds)
    while script.seconds < 7:
        script.hold(script.rng.uniform(0.05, 0.8))
        _through(script, [effort, rest], 2 * each)


def _pick_up(script: Script) -> None:
    while script.seconds < 6:
        _approach(script)
        script.pick_up(script.rng.uniform(1.3, 3.5))


def _crawl(script: Script) -> None:
    if script.rng.random() < 0.6:
        _approach(script)
        _through(script, ["half_kneel", "kneel", "all_fours"], script.rng.uniform(1.8, 3.5))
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
    _through(script, [script.pick("dip", "lean_over", "half_squat"), "stand"], 1.3)
    _approach(script)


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
    _approach(script)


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
    "lie_on_floor": _lie_on_floor,
    "sit_and_lie_back": _sit_and_lie_back,
    "lie_on_bed": _lie_on_bed,
    "lie_still": _lie_still,
    "turn_over": _turn_over,
    "sit_up_and_lie_back": _sit_up_and_lie_back,
    "get_up_from_floor": _get_up_from_floor,
    "get_out_of_bed": _get_out_of_bed,
    "sit_on_floor": _sit_on_floor,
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
