"""What the hands and head do in the actions that the recogniser names."""

from collections.abc import Callable
from functools import partial

import numpy as np

from standwatch.training.motion.hands import Hands
from standwatch.training.motion.places import Place


def idle_hand(hands: Hands) -> str:
    return hands.pick("free", "free", "free", "free", "pocket", "waist", "folded", "holding")


def _phone_call(hands: Hands) -> None:
    ear, other = (
        hands.pick("ear", "ear_elbow_down", "ear_elbow_down", "ear_elbow_out"),
        idle_hand(hands),
    )
    tilt, nod = hands.between(-16, 4), hands.between(-8, 18)
    head = {"tilt": tilt, "nod": nod, "look": hands.rng.normal(0, 14)}
    hands.go(hands.between(0.6, 1.1), ear, other, **head)
    talks_with_hand = hands.rng.random() < 0.35
    with hands.doing("phone_ear"):
        while hands.left > 0:
            spare = hands.place("talking", 0.07) if talks_with_hand else other
            hands.go(hands.between(0.5, 1), ear, spare, **head)
            hands.stay(hands.between(0.3, 2.5), 0.006, hands.between(2, 9))


def _use_phone(hands: Hands) -> None:
    other = hands.pick("screen", "screen", idle_hand(hands))
    head = {"nod": hands.between(14, 40), "bend": hands.between(0, 10)}
    hands.go(hands.between(0.6, 1.1), "screen", other, **head)
    with hands.doing("phone_hand"):
        hands.stay(hands.left, 0.008, 2)


def _smoke(hands: Hands) -> None:
    other, rest = idle_hand(hands), hands.pick("free", "free", "holding", "talking", "table")
    while hands.left > 0:
        hands.go(hands.between(0.6, 1.1), "lips", other, nod=hands.between(-5, 8))
        with hands.doing("smoking"):
            hands.stay(hands.between(1.1, 2.6), 0.004, 1.5)
        hands.go(hands.between(0.6, 1.1), rest, other, nod=-6, look=hands.between(-25, 25))
        hands.stay(hands.between(0.8, 3))


def _steer(hands: Hands) -> None:
    wheel, rake = hands.place("wheel"), hands.between(0, 1.2)
    both, effort = hands.rng.random() < 0.85, hands.between(0.03, 0.1)
    rim = np.array([np.sin(rake), 0, np.cos(rake)])
    hands.go(hands.between(0.6, 1), wheel, wheel if both else "free")
    with hands.doing("controls"):
        while hands.left > 0:
            turn = hands.rng.normal(0, effort) * rim
            other = wheel.moved(-turn) if both else hands.place("free")
            hands.go(hands.between(0.5, 1.6), wheel.moved(turn), other, look=hands.between(-18, 18))


def _work_console(hands: Hands) -> None:
    bend, other = hands.between(0, 14), hands.pick("console", "console", "wheel", "free")
    hands.go(hands.between(0.6, 1), "console", other, bend=bend)
    with hands.doing("controls"):
        while hands.left > 0:
            knob = hands.place("console").moved(hands.rng.normal((0.04, 0, 0), (0.05, 0.11, 0.05)))
            head = {"nod": hands.between(-10, 14), "look": hands.between(-20, 20)}
            hands.go(hands.between(0.4, 0.9), knob, other, bend=bend, **head)
            hands.stay(hands.between(0.2, 1.4))


def _sleep(hands: Hands, ranges: dict[str, tuple[float, float]], rests: tuple[str, ...]) -> None:
    head = {name: hands.between(*limits) for name, limits in ranges.items()}
    rest = hands.pick(*rests)
    hands.go(hands.between(0.8, 2), rest, rest, **head)
    with hands.doing("slumped"):
        hands.stay(hands.left, 0.001, 0.4)


def _clutch(hands: Hands, name: str, places: tuple[str, ...], both: float, bend: float) -> None:
    place = hands.pick(*places)
    other = place if hands.rng.random() < both else hands.pick("free", "free", "waist", "belly")
    trunk = {"bend": hands.between(0.25, 1) * bend, "nod": hands.between(5, 32)}
    hands.go(hands.between(0.4, 1), place, other, **trunk)
    with hands.doing(name):
        hands.stay(hands.left, 0.008, hands.between(3, 9))


def _vomit(hands: Hands) -> None:
    lead, other = hands.pick(
        ("lips", "belly"), ("lips", "free"), ("belly", "belly"), ("hanging", "belly")
    )
    bend = hands.between(28, 48)
    hands.go(hands.between(0.5, 0.9), lead, other, bend=bend, nod=10)
    with hands.doing("vomit"):
        while hands.left > 0:
            heave = hands.between(10, 22)
            hands.go(hands.between(0.2, 0.35), lead, other, bend=bend + heave, nod=heave)
            hands.stay(hands.between(0.1, 0.5))
            hands.go(hands.between(0.4, 0.9), lead, other, bend=bend, nod=5)


def _punch(hands: Hands) -> None:
    rest, pace = hands.pick("guard", "guard", "talking", "free"), hands.between(0.8, 1.5)
    hands.go(0.4, rest, rest)
    while hands.left > 0.5:
        way = hands.pick(1, 1, -1)
        wind_up, target = hands.pick(
            (rest, "outstretched"),
            ("cocked", "outstretched"),
            ("cocked", "outstretched"),
            ("wide", "follow_through"),  # a hook or a slap
            ("wound_up", "follow_through"),
        )
        fist = hands.place(target, 0.06).moved((0, 0, hands.between(-0.15, 0.15)))
        back, twist = way * hands.between(0, 25), -way * hands.between(15, 45)
        hands.go(pace * hands.between(0.15, 0.35), *(wind_up, rest)[::way], twist=back)
        arms: tuple[str | Place, ...] = (fist, rest)[::way]
        with hands.doing("punch"):
            hands.go(pace * 0.16, *arms, twist=twist, look=-twist, bend=hands.between(3, 22))
        hands.go(pace * hands.between(0.2, 0.4), rest, rest)
        hands.stay(hands.pick(0.03, hands.between(0.2, 2)), 0.03)


def _push(hands: Hands) -> None:
    while hands.left > 0.8:
        ready = hands.pick("guard", "signing", "strap")
        palms = hands.place("outstretched", 0.03).moved((0, 0.05, hands.between(-0.15, 0)))
        hands.go(hands.between(0.3, 0.6), ready, ready, bend=-4)
        with hands.doing("push"):
            hands.go(hands.between(0.2, 0.42), palms, palms, bend=hands.between(10, 28), nod=-12)
        hands.stay(hands.between(0.05, 0.35))
        hands.go(hands.between(0.4, 0.8), "free")
        hands.stay(hands.between(0.2, 1.5))


def _throw(hands: Hands) -> None:
    while hands.left > 1.2:
        aim = hands.pick("free", "talking")
        hands.go(hands.between(0.5, 0.9), "wound_up", aim, twist=28, look=-25, bend=-8)
        hands.stay(hands.between(0.05, 0.4))
        release = hands.place("outstretched", 0.04).moved((-0.1, 0.05, 0.3))
        with hands.doing("throw"):
            hands.go(hands.between(0.15, 0.3), release, twist=-15, bend=8)
            hands.go(hands.between(0.2, 0.35), "their_pocket", twist=-25, bend=15)
        hands.go(0.6, "free")
        hands.stay(hands.between(0.5, 1.5))


def _point(hands: Hands) -> None:
    while hands.left > 1:
        there = hands.place("outstretched", 0.05).moved((0, hands.between(0, 0.3), 0.03))
        hands.go(hands.between(0.5, 0.9), there, twist=-8)
        with hands.doing("point"):
            hands.stay(hands.between(0.8, 2.5), 0.015)
        hands.go(0.8, "free")
        hands.stay(hands.between(0.3, 1.5))


def _touch_pocket(hands: Hands) -> None:
    while hands.left > 1.5:
        hands.go(hands.between(0.9, 1.5), "their_pocket", bend=hands.between(12, 25), nod=15)
        with hands.doing("touch_pocket"):
            hands.stay(hands.between(0.5, 1.2), 0.01)
            hands.go(hands.between(0.3, 0.5), "belly", twist=15)
        hands.go(0.7, "pocket", look=40)
        hands.stay(hands.between(0.5, 1.5), glance=12)


def _drop(hands: Hands) -> None:
    while hands.left > 1.5:
        hands.go(0.7, "holding")
        hands.stay(hands.between(0.6, 1.5))
        hands.go(hands.between(0.3, 0.6), hands.place("holding").moved((0.1, 0.08, -0.03)))
        with hands.doing("drop"):
            hands.go(hands.between(0.35, 0.6), "hanging", nod=hands.between(20, 40), bend=8)
        hands.stay(hands.between(0.6, 1.5))


def _beat(hands: Hands, name: str, place: str, both: float, pace: tuple[float, float]) -> None:
    """Swing the hands from side to side about a place."""
    two, each = hands.rng.random() < both, hands.between(*pace)
    inner = hands.place(place)
    outer = inner.moved((0, hands.between(0.08, 0.2), 0))
    hands.go(0.6, outer, outer if two else "free")
    with hands.doing(name):
        while hands.left > 0:
            for end in (inner, outer):
                hands.go(each * hands.between(0.9, 1.1), end, end if two else "free")


_RESTS = ("free", "free", "folded", "hanging", "clasped")
HAND_ACTIONS: dict[str, Callable[[Hands], None]] = {
    "phone_call": _phone_call,
    "use_phone": _use_phone,
    "smoke": _smoke,
    "steer": _steer,
    "work_console": _work_console,
    "nod_off": partial(
        _sleep, ranges={"nod": (42, 70), "bend": (4, 24), "tilt": (-20, 20)}, rests=_RESTS
    ),
    "loll_back": partial(
        _sleep, ranges={"nod": (-58, -36), "bend": (-20, -6), "tilt": (-25, 25)}, rests=_RESTS
    ),
    "loll_aside": partial(
        _sleep, ranges={"nod": (10, 40), "side": (6, 20), "tilt": (28, 45)}, rests=_RESTS
    ),
    "sleep_on_arms": partial(
        _sleep, ranges={"nod": (25, 50), "bend": (45, 60), "look": (0, 60)}, rests=("pillow",)
    ),
    "clutch_head": partial(
        _clutch, name="clutch_head", places=("forehead", "temple", "temple"), both=0.65, bend=28
    ),
    "clutch_chest": partial(_clutch, name="clutch_chest", places=("heart",), both=0.45, bend=36),
    "clutch_neck": partial(_clutch, name="clutch_neck", places=("neck",), both=0.25, bend=8),
    "clutch_back": partial(
        _clutch, name="clutch_back", places=("small_of_back",), both=0.5, bend=30
    ),
    "vomit": _vomit,
    "punch": _punch,
    "push": _push,
    "throw": _throw,
    "point": _point,
    "touch_pocket": _touch_pocket,
    "drop": _drop,
    "wave": partial(_beat, name="wave", place="waving", both=0.2, pace=(0.2, 0.4)),
    "clap": partial(_beat, name="clap", place="clapping", both=1, pace=(0.14, 0.26)),
}
