"""Short stretches of movement that activities and falls are put together from."""

from standwatch.training.motion.body import PITCH, SPIN
from standwatch.training.motion.script import Script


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
    through(script, [*route, "stand"], seconds)


def through(script: Script, names: list[str], seconds: float) -> None:
    shares = script.rng.uniform(0.75, 1.25, len(names))
    script.move(*zip(names, seconds * shares / shares.sum(), strict=True))


def approach(script: Script) -> None:
    be_upright(script, script.rng.uniform(1, 2.5))
