"""Ten seconds or so of one person, for the action recogniser to learn from."""

from collections.abc import Callable
from functools import partial

from standwatch.errors import UsageError
from standwatch.training.motion import footwork
from standwatch.training.motion.body import FLOOR
from standwatch.training.motion.hand_actions import HAND_ACTIONS
from standwatch.training.motion.harmless_hands import HARMLESS
from standwatch.training.motion.motion import Motion
from standwatch.training.motion.script import Script

_ASLEEP = ("nod_off", "loll_back", "loll_aside", "sleep_on_arms")
_ON_THE_SPOT = (
    "steer",
    "work_console",
    "type",
    "study_chart",
    "hammer",
    "saw",
    "wipe",
    "hug",
    "shake_hands",
    "vomit",
    "overhead_work",
    "chin_on_hand",
    "binoculars",
)
_ON_FOOT = ("carry", "hug", "touch_pocket", "throw", "drop", "saw", "overhead_work")
_FLOOR_SEATS = ("cross_legged", "floor_sit", "long_sit")


def episode(seed: int, kind: str) -> Motion:
    if kind not in EPISODES:
        raise UsageError(f"There is no episode '{kind}'. Choose from {', '.join(EPISODES)}.")
    script = Script([seed, 2])
    EPISODES[kind](script)
    return script.motion(f"{kind}-{seed}", f"episode-{seed}")


def _handwork(script: Script, name: str) -> None:
    """Standing, seated or walking, as far as each makes sense, and after some other handwork."""
    rng = script.rng
    seconds = rng.uniform(8, 11)
    stances = ["stand"] * 3 + ["sit"] * 3 * (name not in _ON_FOOT)
    stances += ["walk"] * (3 if name in ("use_phone", "carry") else 1) * (name not in _ON_THE_SPOT)
    match script.pick(*stances):
        case "stand":
            footwork.stand(script, seconds)
        case "walk":
            footwork.roam(script, seconds, rng.uniform(0.45, 1.3), turn=70)
            footwork.loosen(script, 0, rng.uniform(0, 0.35))
        case _:
            script.begin(script.pick(*footwork.SEATS * 3, *_FLOOR_SEATS))
            footwork.stay_seated(script, seconds)
    _overlay(script, name)


def _overlay(script: Script, name: str) -> None:
    begins, ends = script.rng.uniform(0, 3), script.seconds - script.pick(0, 0.5, 1.5)
    if begins > 2:
        script.meanwhile(script.pick(*HARMLESS), 0, begins)
    script.meanwhile(name, begins, ends)


def _sleep(script: Script, name: str) -> None:
    seat = script.pick(*footwork.SEATS, *["stand"] * (name == "nod_off"))
    script.begin("chair" if name == "sleep_on_arms" else seat)
    keep = Script.hold if seat == "stand" else footwork.stay_seated
    keep(script, script.rng.uniform(8, 11), script.rng.uniform(0.01, 0.1))
    _overlay(script, name)


def _strike(script: Script, name: str) -> None:
    script.pick(footwork.spar, footwork.spar, footwork.stand)(script, 9)
    script.meanwhile(name, script.rng.uniform(0, 2))


def _ordinarily(script: Script, seconds: float) -> None:
    since = script.seconds
    if script.rng.random() < 0.5:
        footwork.stand(script, seconds)
    else:
        footwork.roam(script, seconds, script.rng.uniform(0.5, 1.5))
    if script.rng.random() < 0.3 and script.seconds - since > 1.5:
        script.meanwhile(script.pick("talk", "look_around", "hold_something", "rest_hands"), since)


def _between_ordinary(script: Script, act: Callable[[Script, float], None]) -> None:
    _ordinarily(script, script.rng.uniform(0.6, 2.5))
    since = script.seconds
    act(script, script.rng.uniform(3, 6))
    if script.rng.random() < 0.15:
        script.meanwhile(script.pick("clutch_head", "clutch_chest", "hold_something"), since)
    _ordinarily(script, script.rng.uniform(1, 2))


def _run(script: Script, seconds: float) -> None:
    footwork.roam(script, seconds, script.rng.uniform(1.5, 3.8), jog=True, turn=70)


def _walk(script: Script, seconds: float) -> None:
    """With the halts and sharp turns that must not pass for a stagger."""
    first = len(script.poses)
    for _ in range(2):
        footwork.roam(script, seconds / 2, script.rng.uniform(0.35, 1.85), turn=90)
    footwork.loosen(script, first, script.rng.uniform(0, 0.45))


def _potter(script: Script) -> None:
    footwork.potter(script, 9)
    footwork.loosen(script, 0, script.rng.uniform(0, 0.35))
    if script.rng.random() < 0.6:
        script.meanwhile(script.pick("fetch", "dress", "carry", "talk", "look_around"), 0)


def _repeatedly(script: Script, act: Callable[[Script], None], hands: str | None = None) -> None:
    _ordinarily(script, script.rng.uniform(1, 2.5))
    since = script.seconds
    while script.seconds < 8:
        for _ in range(script.pick(1, 1, 1, 3)):
            act(script)
        script.now[FLOOR] = 0
        script.move(("stand", 0.4))
        script.hold(script.rng.uniform(0.2, 2))
    if hands and script.rng.random() < 0.4:
        script.meanwhile(hands, since)


def _squat(script: Script) -> None:
    rng = script.rng
    down_s, up_s = (script.pick(rng.uniform(0.4, 0.75), rng.uniform(1.2, 2.4)) for _ in range(2))
    since, seconds = script.seconds, script.pick(0.1, rng.uniform(0.5, 6))
    footwork.squat(script, down_s, seconds, up_s)
    if seconds > 2.5 and rng.random() < 0.6:
        work = script.pick("fetch", "hammer", "use_phone", "smoke", "talk", "wipe", "phone_call")
        script.meanwhile(work, since + down_s, since + down_s + seconds)


def _sit_and_rise(script: Script) -> None:
    while script.seconds < 8:
        _ordinarily(script, script.rng.uniform(1, 2))
        script.sit(script.pick(*footwork.SEATS), script.rng.uniform(0.9, 2.4))
        footwork.stay_seated(script, script.rng.uniform(1, 3))
        footwork.rise(script)
    _ordinarily(script, 1.5)


def _keep_still(script: Script) -> None:
    """Awake and motionless, so that stillness alone is not taken for sleep."""
    posture = script.pick("stand", "rest_on_leg", *footwork.CHAIRS)
    script.begin(posture, nod=script.rng.uniform(-10, 12))
    if posture in footwork.CHAIRS:
        footwork.stay_seated(script, 6, 0.03)
    else:
        script.hold(6, 0.03)


EPISODES: dict[str, Callable[[Script], None]] = {
    **{name: partial(_handwork, name=name) for name in (*HAND_ACTIONS, *HARMLESS)},
    **{name: partial(_sleep, name=name) for name in _ASLEEP},
    **{name: partial(_strike, name=name) for name in ("punch", "push")},
    "run": partial(_between_ordinary, act=_run),
    "walk": partial(_between_ordinary, act=_walk),
    "potter": _potter,
    "reel": partial(_between_ordinary, act=footwork.reel),
    "lurch": partial(_between_ordinary, act=footwork.lurch),
    "limp": partial(_between_ordinary, act=footwork.limp),
    "jump": partial(_repeatedly, act=footwork.jump),
    "kick": partial(_repeatedly, act=footwork.kick, hands="hold_something"),
    "squat": partial(_repeatedly, act=_squat),
    "sit_and_rise": _sit_and_rise,
    "keep_still": _keep_still,
}
