"""Actions of the whole body: sitting, walking in many manners, jumping, kicking, squatting."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from standwatch.training.motion.body import INDEX
from standwatch.training.motion.key_poses import channels
from standwatch.training.motion.motion import RATE
from standwatch.training.motion.script import Script

CHAIRS = ("chair", "chair", "chair_forward", "feet_tucked", "legs_crossed", "legs_out")
SEATS = (*CHAIRS, "sofa", "low_sofa", "high_stool")


def stand(script: Script, seconds: float) -> None:
    end = script.seconds + seconds
    while (left := end - script.seconds) > 0.1:
        posture = script.pose(
            script.pick("stand", "stand", "rest_on_leg"), leg_out=script.rng.exponential(2)
        )
        script.move((posture, script.rng.uniform(0.6, 1.4)))
        script.hold(min(left, script.rng.uniform(1, 8)), script.rng.uniform(0.03, 0.5))


def stay_seated(script: Script, seconds: float, sway: float | None = None) -> None:
    with script.doing("sit"):
        script.hold(seconds, script.rng.uniform(0.03, 0.5) if sway is None else sway)


def rise(script: Script) -> None:
    seconds = script.rng.uniform(1, 2.4)
    high = script.now[INDEX["l_hip"]] + script.now[INDEX["r_hip"]] < 130
    script.move(("dip" if high else "sit_down", 0.45 * seconds), ("stand", 0.55 * seconds))


def roam(script: Script, seconds: float, speed: float, jog: bool = False, turn: float = 45) -> None:
    """Along a path that bends about every two seconds, by about `turn` degrees."""
    legs = max(round(seconds / 2), 1)
    bearings = np.radians(script.now[INDEX["heading"]] + script.rng.normal(0, turn, legs).cumsum())
    steps = np.column_stack([np.cos(bearings), np.sin(bearings)]) * speed * seconds / legs
    script.walk([(x, y) for x, y in script.now[:2] + steps.cumsum(axis=0)], speed, jog=jog)


def reel(script: Script, seconds: float) -> None:
    """Walk as the dizzy or drunk do: weaving, wide-legged, with the trunk swaying."""
    first = len(script.poses)
    with script.doing("stagger"):
        roam(script, seconds, script.rng.uniform(0.35, 0.9), turn=25)
    loosen(script, first, script.rng.uniform(1.1, 1.9))


def loosen(script: Script, first: int, severity: float) -> None:
    """Sway the poses from a frame on. Up to about 0.4, that is how anyone moves."""
    rng, count = script.rng, len(script.poses) - first
    noise = gaussian_filter1d(rng.normal(size=(count + 60, 4)), rng.uniform(6, 11), axis=0)
    aside, ahead, arms, knees = (severity * noise / noise.std(axis=0))[30:-30].T[..., None]
    change = (
        severity * channels({"leg_out": 4, "arm_out": rng.uniform(0, 14)})
        + channels({"bend": rng.uniform(0, 16)})
        + aside * channels({"lean": 7, "side": 6, "tilt": 5, "l_leg_out": -7, "r_leg_out": 7})
        + ahead * channels({"pitch": 6, "bend": 6, "hip": 6, "nod": 6})
        + arms * channels({"l_arm_out": 12, "r_shoulder": 14, "elbow": 10, "heading": 12})
        + np.abs(knees) * channels({"hip": 9, "knee": 16})
    )
    heading = np.radians(script.poses[first:, INDEX["heading"]])
    change[:, :2] = 0.13 * aside * np.column_stack([np.sin(heading), -np.cos(heading)])
    change[:, :2] += 0.1 * ahead * np.column_stack([np.cos(heading), np.sin(heading)])
    script.vary(change)


def lurch(script: Script, seconds: float) -> None:
    end = script.seconds + seconds
    with script.doing("stagger"):
        while script.seconds < end:
            script.stagger(script.pick(0, 180, 90, -90), script.pick(2, 3, 4))
            script.move((script.pick("dip", "stand", "lean_over"), script.rng.uniform(0.3, 0.6)))


def limp(script: Script, seconds: float) -> None:
    """One knee stays stiff, and the trunk heaves over to swing that leg."""
    rng, first, side = script.rng, len(script.poses), script.pick("l", "r")
    with script.doing("limp"):
        roam(script, seconds, rng.uniform(0.4, 0.9), turn=20)
        knee = script.poses[first:, [INDEX[f"{side}_knee"]]]
        heave = {"side": 9.0, "lean": 4, "bend": 8, "l_leg_out": 10}
        change = knee / 50 * rng.uniform(0.8, 1.5) * channels(heave, side == "r")
        script.vary(change - rng.uniform(0.65, 0.95) * knee * channels({f"{side}_knee": 1}))


def jump(script: Script) -> None:
    rng = script.rng
    height, reach = rng.uniform(0.12, 0.5), script.pick(0, 0, rng.uniform(0.3, 1.4))
    rising, tuck = float(np.sqrt(2 * height / 9.81)), rng.exponential(10)
    script.move((script.pose("dip", shoulder=-rng.uniform(0, 55)), rng.uniform(0.2, 0.5)))
    arms = script.pick(0, rng.uniform(20, 140))
    with script.doing("jump"):
        script.move(
            (script.pose("stand", floor=0.06, shoulder=0.6 * arms), 0.16),
            (script.pose("stand", floor=0.06 + height, shoulder=arms, hip=tuck, knee=tuck), rising),
            (script.pose("stand", floor=0.03, hip=10, knee=12), rising),
            (script.pose("dip"), 0.15),
            to=script.ahead(reach),
        )


def kick(script: Script) -> None:
    rng = script.rng
    script.mirrored = bool(rng.integers(2))
    pace, lower = rng.uniform(0.8, 1.4), rng.uniform(-15, 38)
    blow = script.pick(
        script.pose("front_kick", l_hip=-lower),
        script.pose("front_kick", l_hip=-lower, spin=-30, lean=14),
        script.pose("side_kick"),
    )
    wind_up, back = script.pick("knee_up", "leg_back"), script.pick("stand", "boxer")
    with script.doing("kick"):
        script.move((wind_up, 0.3 * pace), (blow, 0.18 * pace))
    script.move((script.pose("knee_up", l_hip=-30, l_knee=-30), 0.2 * pace), (back, 0.3 * pace))


def squat(script: Script, down_s: float, seconds: float, up_s: float) -> None:
    rng = script.rng
    shallow, stoop = rng.uniform(-6, 22), rng.uniform(-10, 8)
    changes = {
        "hip": stoop - shallow,
        "knee": -shallow,
        "pitch": stoop,
        "leg_out": rng.normal(0, 6),
    }
    changes |= {"shoulder": rng.uniform(-35, 35), "elbow": rng.uniform(-30, 30)}
    changes["bend"] = rng.uniform(-22, 4)
    script.move((script.pose(script.pick("squat", "squat", "squat_reach"), **changes), down_s))
    script.hold(seconds, rng.uniform(0.1, 0.6))
    script.move(("stand", up_s))


def spar(script: Script, seconds: float) -> None:
    """The shuffling feet of someone in a quarrel."""
    end, rng = script.seconds + seconds, script.rng
    while script.seconds < end:
        script.mirrored = bool(rng.integers(2))
        posture = script.pose(script.pick("boxer", "boxer", "stand"), heading=rng.normal(0, 14))
        step = script.ahead(rng.uniform(0, 0.45), script.pick(0, 0, 180, 90, -90))
        script.move((posture, rng.uniform(0.4, 0.9)), to=step, sway=0.6)
        script.hold(rng.uniform(2 / RATE, 0.8))


def potter(script: Script, seconds: float) -> None:
    """Short steps any way, turns on the spot and stoops, as in a small room."""
    end, rng = script.seconds + seconds, script.rng
    while script.seconds < end:
        step, turn = script.ahead(rng.uniform(0.2, 0.7), rng.uniform(-180, 180)), rng.normal(0, 60)
        match script.pick("walk", "walk", "step", "step", "stoop", "pick_up"):
            case "walk":
                roam(script, rng.uniform(0.8, 2), rng.uniform(0.4, 1.1), turn=100)
            case "step":
                apart = script.pose(script.pick("rest_on_leg", "boxer"), heading=turn / 2)
                each = rng.uniform(0.45, 0.8)
                script.move((apart, each), (script.pose("stand", heading=turn), each), to=step)
            case "stoop":
                low = script.pose(script.pick("lean_over", "dip", "bend"), heading=turn / 2)
                script.move((low, rng.uniform(0.7, 1.3)), to=step)
                script.move((script.pose("stand", heading=turn / 2), rng.uniform(0.7, 1.3)))
            case _:
                script.pick_up(rng.uniform(1.5, 2.8))
