"""Falls: a scripted lead-in, a simulated collapse, and what the person does on the ground."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from standwatch.errors import StandwatchError, UsageError
from standwatch.training.motion.body import FLOOR, HEADING, PITCH, SPIN, Prop, Z
from standwatch.training.motion.motion import RATE, Motion
from standwatch.training.motion.phrases import be_upright, get_up, stroll
from standwatch.training.motion.ragdoll import Collapse, collapse
from standwatch.training.motion.script import Script

_ATTEMPTS = 40
Range = tuple[float, float]


@dataclass(frozen=True)
class _Kind:
    """The ranges from which a `Collapse` is drawn."""

    # Acts for so many seconds before a fall towards a bearing, and gives the furniture.
    lead_in: Callable[[Script, float, float], list[Prop]]
    bearing: Range
    push: Range
    # None: whatever protects the body in the direction of the fall.
    reactions: tuple[str, ...] | None = None
    tone: Range = (0.15, 0.8)
    # The share of falls that are slow and braked.
    soft: float = 0.4
    # The posture held after landing, by one who stays propped up.
    propped: tuple[str, ...] = ()
    slippery: bool = False
    mattress: bool = False


def simulated_fall(seed: int, kind: str | None = None) -> Motion:
    """One of FALLS, with a lead-in and 2.5 to 4 seconds after the landing."""
    for attempt in range(_ATTEMPTS):
        script = Script([seed, 1, attempt])
        kind = kind or script.pick(*FALLS)
        recipe = _recipe(kind)
        bearing = _bearing(script, recipe)
        props = recipe.lead_in(script, script.rng.uniform(1.7, 3.3), bearing)
        plan = _plan(script, recipe, bearing, props)
        seconds = script.rng.uniform(2.6, 4)
        afterwards = script.pick("still", "still", "still", "writhe", "writhe", "recover")
        if afterwards == "writhe":
            plan = replace(plan, writhing=1.4, resting_tone=max(plan.resting_tone, 0.15))
        down = script.rng.uniform(1, 1.8) if afterwards == "recover" else seconds
        if collapse(script, plan, 0.25 if recipe.propped else down):
            if recipe.propped:
                _prop_up(script, script.pick(*recipe.propped), seconds - 0.25)
            elif afterwards == "recover":
                _recover(script, seconds - down)
            return script.motion(f"{kind}-{seed}", f"fall-{seed}")
    raise StandwatchError(f"No '{kind}' fall from seed {seed} ended on the ground. Try another.")


def fall_and_lie_still(script: Script, kind: str, seconds: float) -> None:
    """End a script with a fall from where it stands, and so many seconds of lying still.

    Before a trip or a slip, walk with `stop=False`.
    """
    recipe = replace(_recipe(kind), soft=0, propped=())
    simulated = min(seconds, 2.5)
    for _ in range(_ATTEMPTS):
        if collapse(script, _plan(script, recipe, _bearing(script, recipe), []), simulated):
            still = np.tile(script.now, (round((seconds - simulated) * RATE), 1))
            script.poses = np.vstack([script.poses, still])
            return
    raise StandwatchError(f"No '{kind}' fall from this pose ended on the ground. Try another kind.")


def _recipe(kind: str) -> _Kind:
    if kind not in FALLS:
        raise UsageError(f"There is no fall '{kind}'. Choose from {', '.join(FALLS)}.")
    return FALLS[kind]


def _bearing(script: Script, recipe: _Kind) -> float:
    # Key poses lean to the right unless they are mirrored.
    return script.rng.uniform(*recipe.bearing) * (1 if script.mirrored else -1)


def _plan(script: Script, recipe: _Kind, bearing: float, props: list[Prop]) -> Collapse:
    rng = script.rng
    braking = rng.uniform(0.35, 1) if rng.random() < recipe.soft else rng.uniform(0, 0.12)
    protective: tuple[str, ...]
    if abs(bearing) < 55:
        protective = script.pick(("brace",), ("catch_step", "brace"), ("knees_first", "brace"))
        rests = ("front", "front_arms_up", "front_on_elbows", "side")
    elif abs(bearing) < 125:
        protective = script.pick(("reach_aside",), ("sway_wide", "reach_aside"), ("side_sit",))
        rests = ("side", "side", "back", "front_arms_up")
    else:
        protective = script.pick(("reach_back",), ("flail",), ("reel_left", "reach_back"))
        rests = ("back", "back", "back_knees_up", "back_arms_up")
    ground = rng.uniform(0.1, 0.4) if recipe.mattress else 0
    if recipe.mattress:
        centre = script.ahead(1.5 + rng.uniform(0.25, 0.4), bearing)
        props = [*props, Prop(centre, script.now[HEADING] + bearing, (3, 3, ground))]
    return Collapse(
        bearing=bearing,
        push=rng.uniform(*recipe.push) * (1 - 0.5 * braking),
        reactions=recipe.reactions or protective,
        reaction_time=rng.uniform(0.25, 0.45) + 0.4 * braking,
        tone=rng.uniform(*recipe.tone),
        resting_tone=rng.uniform(0.015, 0.1),
        resting_pose=script.pick(*rests),
        braking=braking,
        writhing=0.05,
        slippery=recipe.slippery,
        props=props,
        ground=ground,
    )


def _prop_up(script: Script, posture: str, seconds: float) -> None:
    script.mirrored = script.now[SPIN] < 0
    if posture in _SITTING and script.now[PITCH] > 45:
        posture = "side_sit"
    elif posture not in _SITTING and script.now[PITCH] < 0:
        posture = "back_on_elbows"
    pose = script.pose(posture)
    if posture in _SITTING and abs(script.now[PITCH]) < 45:
        # In an upright body, spin and heading are the same turn.
        pose[HEADING] += script.now[SPIN]
    settling = script.rng.uniform(0.5, 1)
    script.move((pose, settling))
    script.hold(seconds - settling, sway=0.7)


def _recover(script: Script, seconds: float) -> None:
    """Roll over, prop up or start to rise."""
    face_up = script.now[PITCH] < 0
    script.mirrored = script.now[SPIN] < 0
    if script.rng.random() < 0.3:
        get_up(script, max(seconds, 3))
    elif face_up:
        ends = ("back_on_elbows", "lean_on_hands", "floor_sit", "back_to_side")
        script.move((script.pick(*ends), seconds), sway=0.7)
    else:
        script.move((script.pick("side", "side_sit", "front_on_elbows", "all_fours"), seconds))


def _walking(script: Script, seconds: float, bearing: float) -> list[Prop]:
    stroll(script, seconds, script.rng.uniform(0.6, 1.6), stop=False)
    return []


def _running(script: Script, seconds: float, bearing: float) -> list[Prop]:
    stroll(script, seconds, script.rng.uniform(2.2, 3.6), stop=False)
    return []


def _standing(script: Script, seconds: float, bearing: float) -> list[Prop]:
    be_upright(script, seconds)
    return []


def _staggering(script: Script, seconds: float, bearing: float) -> list[Prop]:
    be_upright(script, seconds - 0.7)
    nearest = 90 * round(bearing / 90)
    script.stagger(180 if nearest == -180 else nearest, script.pick(2, 3, 4))
    return []


def _bending(script: Script, seconds: float, bearing: float) -> list[Prop]:
    be_upright(script, seconds - 1)
    script.move((script.pick("bend", "lean_over", "stoop", "half_squat"), 1.3))
    return []


def _sitting_down(script: Script, seconds: float, bearing: float) -> list[Prop]:
    be_upright(script, seconds - 0.5)
    script.move(("half_squat", script.rng.uniform(0.7, 1.1)))
    return []


def _at_wall(script: Script, seconds: float, bearing: float) -> list[Prop]:
    script.gesture(seconds - 0.6, ("face", "head", "hang", "fold"))
    script.move((script.pose("stand", pitch=-4, hip=14, knee=14), 0.6))
    return [Prop(script.ahead(-0.42), script.now[HEADING], (0.5, 4, 2.4), friction=0.1)]


def _seated(script: Script, seconds: float, bearing: float) -> list[Prop]:
    script.begin("chair")
    script.perch = script.now[Z]
    seat = Prop(script.ahead(-0.06), script.now[HEADING], (0.36, 0.36, script.perch - 0.11), 0.3)
    script.gesture(seconds - 0.6, ("talk", "face", "work", "fold", "hang"))
    tipped = (
        script.pose("chair_forward")
        if abs(bearing) < 50
        else script.pose("chair", lean=14, side=18)
    )
    script.move((tipped, 0.6))
    return [seat]


def _rising(script: Script, seconds: float, bearing: float) -> list[Prop]:
    script.begin("chair")
    script.gesture(max(seconds - 1.5, 0.5), ("talk", "face", "work", "hang"))
    script.move(("sit_down", 0.7), (script.pick("dip", "stand", "lean_over"), 0.9))
    return []


def _in_bed(script: Script, seconds: float, bearing: float) -> list[Prop]:
    top = script.rng.uniform(0.4, 0.65)
    script.perch = top + 0.15
    script.begin(script.pick("back", "back_knees_up"))
    script.hold(seconds - 1, sway=0.6)
    # The edge lies under the pelvis, on the side that the body rolls to.
    script.move((script.pose("back_to_side", spin=15, hip=-15, knee=-20), 1))
    return [Prop(script.ahead(-0.52, bearing), script.now[HEADING], (2.4, 1.1, top), 0.4)]


def _on_step(script: Script, seconds: float, bearing: float) -> list[Prop]:
    script.begin("stand", floor=script.rng.uniform(0.2, 1.1))
    script.gesture(seconds, ("shelf", "shelf", "work"))
    return [Prop(script.ahead(0.05), script.now[HEADING], (0.3, 0.45, script.now[FLOOR]))]


_SITTING = ("long_sit", "lean_on_hands", "floor_sit", "back_on_elbows")
FALLS = {
    "trip": _Kind(_walking, (0, 25), (0.2, 0.7), soft=0.25),
    "trip_running": _Kind(_running, (0, 15), (0, 0.2), soft=0),
    "slip": _Kind(
        _walking, (150, 180), (0.7, 1.4), ("flail", "reach_back"), soft=0.1, slippery=True
    ),
    "topple_forward": _Kind(_standing, (0, 55), (0.2, 0.7)),
    "topple_sideways": _Kind(_standing, (55, 125), (0.3, 0.8)),
    "topple_backward": _Kind(_standing, (125, 180), (0.2, 0.7)),
    "stagger": _Kind(_staggering, (0, 180), (0.1, 0.4)),
    "from_bending": _Kind(_bending, (0, 150), (0.3, 0.7)),
    "faint": _Kind(_standing, (0, 180), (0.05, 0.4), ("buckle",), tone=(0.02, 0.15)),
    "faint_stiff": _Kind(_standing, (0, 180), (0.2, 0.5), ("stand",), tone=(0.5, 1), soft=0),
    "knees_then_front": _Kind(
        _standing, (0, 30), (0.1, 0.3), ("knees_first", "kneel", "brace"), (0.4, 0.9), soft=0.7
    ),
    "buttocks_then_back": _Kind(
        _standing, (155, 180), (0.2, 0.5), ("half_squat", "hand_behind"), (0.3, 0.8), soft=0.6
    ),
    "ends_seated": _Kind(
        _standing, (160, 180), (0.2, 0.5), ("half_squat", "floor_sit"), (0.5, 1), propped=_SITTING
    ),
    "ends_propped": _Kind(
        _standing, (20, 110), (0.3, 0.7), tone=(0.4, 0.9), propped=("side_sit", "front_on_elbows")
    ),
    "down_wall": _Kind(
        _at_wall,
        (165, 180),
        (0, 0.05),
        ("chair", "floor_sit"),
        (0.2, 0.5),
        0.9,
        ("long_sit", "floor_sit"),
        slippery=True,
    ),
    "off_chair_sideways": _Kind(_seated, (70, 110), (0.4, 0.9), tone=(0.08, 0.5)),
    "off_chair_forward": _Kind(_seated, (0, 35), (0.6, 1.1), ("knees_first", "brace"), (0.05, 0.3)),
    "miss_chair": _Kind(_sitting_down, (155, 180), (0.4, 0.8), ("reach_back",), soft=0.2),
    "rise_and_collapse": _Kind(_rising, (0, 110), (0.1, 0.5), tone=(0.05, 0.4)),
    "off_bed": _Kind(_in_bed, (-95, -85), (0.3, 0.6), ("side",), (0.05, 0.3), soft=0.3),
    "off_ladder": _Kind(_on_step, (50, 180), (0.4, 1), soft=0),
    "onto_mattress": _Kind(_standing, (0, 180), (0.4, 0.9), soft=0.5, mattress=True),
}
