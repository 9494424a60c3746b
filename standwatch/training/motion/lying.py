"""Going down to a floor or a bed on purpose, staying there, and getting up again."""

from standwatch.training.motion.phrases import approach, get_up, through
from standwatch.training.motion.script import Script

_BACKS = ("back", "back_knees_up", "back_arms_up", "back_to_side")
_FRONTS = ("front", "front_arms_up", "front_on_elbows")


def lie_on_floor(script: Script) -> None:
    approach(script)
    to_fours = script.pick(["half_kneel", "kneel"], ["half_squat", "squat_reach"], ["stoop"])
    seated = script.pick("floor_sit", "lean_on_hands")
    route = script.pick(
        ["squat", "hand_behind", seated, "back_on_elbows", script.pick(*_BACKS)],
        [*to_fours, "all_fours", "front_on_elbows", script.pick(*_FRONTS)],
        [*to_fours, script.pick("all_fours", "kneel_work"), "side_sit", "side"],
    )
    through(script, route, script.rng.uniform(2.5, 6))


def sit_and_lie_back(script: Script) -> None:
    """As the young and supple do: each stage is brisk, but it is a stage."""
    rng = script.rng
    approach(script)
    crouch = script.pick("squat", "squat_reach")
    through(script, [script.pick("half_squat", "stoop", "bend"), crouch], rng.uniform(0.9, 1.8))
    script.hold(rng.uniform(0.1, 1.2))
    through(script, ["hand_behind", script.pick("floor_sit", "crunch")], rng.uniform(0.6, 1.2))
    script.hold(rng.uniform(0.1, 0.8))
    route = script.pick([], ["back_on_elbows"])
    through(script, [*route, script.pick(*_BACKS)], rng.uniform(0.8, 1.6))
    script.hold(2)


def _start_lying(script: Script) -> tuple[str, ...]:
    postures = script.pick(_BACKS, (*_FRONTS, "side"))
    script.begin(script.pick(*postures))
    return postures


def lie_still(script: Script) -> None:
    script.perch = script.pick(0, script.rng.uniform(0.45, 0.7))
    _start_lying(script)


def turn_over(script: Script) -> None:
    script.perch = script.pick(0, script.rng.uniform(0.45, 0.7))
    postures = _start_lying(script)
    for _ in range(3):
        script.hold(script.rng.uniform(0.5, 1.5))
        script.move((script.pick(*postures), script.rng.uniform(1, 2)), sway=0.7)


def sit_up_and_lie_back(script: Script) -> None:
    script.perch = script.pick(0, script.rng.uniform(0.45, 0.7))
    script.begin(script.pick(*_BACKS))
    seated = script.pick("long_sit", "floor_sit")
    for end in (seated, script.pick(*_BACKS)):
        script.hold(script.rng.uniform(0.7, 2))
        through(script, ["back_on_elbows", end], script.rng.uniform(1.4, 3))


def get_up_from_floor(script: Script) -> None:
    _start_lying(script)
    script.hold(script.rng.uniform(0.5, 2))
    get_up(script, script.rng.uniform(3, 6))
    approach(script)


def sit_on_floor(script: Script) -> None:
    approach(script)
    end = script.pick("cross_legged", "long_sit", "floor_sit", "lean_on_hands")
    route = script.pick(
        ["half_squat", "squat", "hand_behind", end],
        ["stoop", "hand_behind", "floor_sit", end],
        ["half_kneel", "kneel", "heel_sit", script.pick("heel_sit", "side_sit")],
    )
    through(script, route, script.rng.uniform(1.6, 3.6))
    script.gesture(2, ("talk", "face", "work"))


def _bed_route(script: Script) -> list[tuple[str, float]]:
    """Postures from sitting on the edge to lying, each with the turn since sitting."""
    script.perch = script.rng.uniform(0.5, 0.7)
    turn = script.pick(-1, 1) * script.rng.uniform(60, 90)
    return script.pick(
        [("bed_elbow", 0.0), ("bed_side", 0.0), (script.pick("bed_side", "bed_back"), 0.0)],
        [("lean_on_hands", turn), ("back_on_elbows", turn), (script.pick(*_BACKS), turn)],
    )


def lie_on_bed(script: Script) -> None:
    route = _bed_route(script)
    approach(script)
    through(script, ["sit_down", "chair"], script.rng.uniform(1, 2))
    script.hold(script.rng.uniform(0.1, 1.2))
    each = script.rng.uniform(0.5, 1.3)
    script.move(*((script.pose(name, heading=turn), each) for name, turn in route))


def get_out_of_bed(script: Script) -> None:
    *route, (lying, turned) = _bed_route(script)
    script.begin(lying)
    script.hold(script.rng.uniform(0.5, 2))
    each = script.rng.uniform(0.6, 1.2)
    route = [*reversed(route), ("chair", 0)]
    script.move(*((script.pose(name, heading=turn - turned), each) for name, turn in route))
    script.hold(script.rng.uniform(0.2, 1.5))
    through(script, ["sit_down", "stand"], script.rng.uniform(1.2, 2.2))
    approach(script)
