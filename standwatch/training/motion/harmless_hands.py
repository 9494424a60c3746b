"""What hands do all day, above all where it resembles one of HAND_ACTIONS."""

from collections.abc import Callable
from functools import partial

from standwatch.training.motion.hand_actions import idle_hand
from standwatch.training.motion.hands import Hands
from standwatch.training.motion.places import Vector

Range = tuple[float, float]
_SIGNS_AT_FACE = ("chin", "lips", "eye", "forehead", "temple", "ear", "radio", "heart", "guard")


def _keep(
    hands: Hands, places: tuple[str, ...], both: float = 1, nod: Range = (-10, 12), bend: float = 6
) -> None:
    place = hands.pick(*places)
    other = place if hands.rng.random() < both else "free"
    trunk = {"nod": hands.between(*nod), "bend": hands.between(0, bend)}
    hands.go(hands.between(0.6, 1.2), place, other, **trunk)
    hands.stay(hands.left, hands.between(0.002, 0.012), hands.between(1, 9))


def _visit(
    hands: Hands,
    places: tuple[str, ...],
    rests: tuple[str, ...],
    dwell: Range,
    nod: Range = (-5, 10),
    both: float = 0,
) -> None:
    """Go to a place and back, again and again."""
    rest, idle = hands.pick(*rests), idle_hand(hands)
    while hands.left > 0:
        place = hands.pick(*places)
        other = place if hands.rng.random() < both else idle
        hands.go(hands.between(0.5, 1.1), place, other, nod=hands.between(*nod))
        hands.stay(hands.between(*dwell), 0.012)
        hands.go(hands.between(0.5, 1.1), rest, idle, nod=hands.between(0, 18))
        hands.stay(hands.between(0.5, 2.5), 0.02)


def _rub(hands: Hands, places: tuple[str, ...], stroke: float, dwell: Range) -> None:
    while hands.left > 0:
        place, each = hands.pick(*places), hands.between(0.14, 0.3)
        head = {"nod": hands.between(-8, 15), "tilt": hands.between(-10, 10)}
        hands.go(hands.between(0.5, 0.9), place, "free", **head)
        for _ in range(round(hands.between(*dwell) / each)):
            hands.go(each, hands.place(place, stroke), "free", **head)
        hands.go(hands.between(0.5, 0.9), "free")
        hands.stay(hands.between(0.5, 2))


def _converse(hands: Hands, home: str, pace: Range, to_face: float) -> None:
    """Talking hands, or sign language, which is quicker and touches the face and chest."""
    size, other = hands.between(0.04, 0.11), hands.place("free")
    one_handed = hands.rng.random() < 0.25
    while hands.left > 0:
        name = hands.pick(*_SIGNS_AT_FACE) if hands.rng.random() < to_face else home
        if not one_handed:
            other = hands.pick(other, hands.place(home, size), hands.place(name, 0.03))
        nod, tilt, look, bend = hands.rng.normal(0, (8, 5, 10, 3))
        for _ in range(hands.pick(1, 1, 2, 4)):
            lead = hands.place(name, size if name == home else 0.025)
            hands.go(hands.between(*pace), lead, other, nod=nod, tilt=tilt, look=look, bend=bend)
        if hands.rng.random() < 0.25:
            hands.stay(hands.between(0.1, 0.7))


def _stroke(hands: Hands, place: str, swing: Vector, out: Range, back: Range, other: str) -> None:
    """Repeated work, with the eyes on it."""
    near, size = hands.place(place, 0.03), hands.between(0.5, 1.2)
    far = near.moved((size * swing[0], size * swing[1], size * swing[2]))
    trunk = {"bend": hands.between(3, 28), "nod": hands.between(5, 25)}
    hands.go(0.7, near, other, **trunk)
    while hands.left > 0:
        hands.go(hands.between(*out), far, other, **trunk)
        hands.go(hands.between(*back), near, other, **trunk)


def _study_chart(hands: Hands) -> None:
    bend, nod = hands.between(5, 36), hands.between(15, 38)
    while hands.left > 0:
        head = {"nod": nod + hands.between(-9, 6), "look": hands.between(-22, 22)}
        hands.go(hands.between(0.5, 1.1), hands.place("table", 0.07), "table", bend=bend, **head)
        hands.stay(hands.between(0.2, 1.3), 0.015, 4)


def _type(hands: Hands) -> None:
    with hands.doing("controls", certain=False):  # a keyboard is a console
        _keep(hands, ("table",), nod=(0, 20), bend=14)


def _drink(hands: Hands) -> None:
    vessel, rest = hands.pick("cup", "cup", "bottle"), hands.pick("holding", "table")
    while hands.left > 0:
        hands.go(hands.between(0.7, 1.2), vessel, nod=hands.between(-4, 8))
        tipped = hands.place(vessel).moved((0, 0, 0.03))
        hands.go(hands.between(0.4, 0.9), tipped, nod=hands.between(-32, -8))
        hands.stay(hands.between(0.2, 1.8))
        hands.go(hands.between(0.7, 1.2), rest, nod=5)
        hands.stay(hands.between(0.8, 3))


def _shake_hands(hands: Hands) -> None:
    hands.go(hands.between(0.6, 0.9), "handshake", bend=7)
    while hands.left > 0:
        for lift in (0.035, -0.035):
            hands.go(
                hands.between(0.15, 0.25), hands.place("handshake").moved((0, 0, lift)), bend=7
            )


def _hug(hands: Hands) -> None:
    spread = hands.place("embrace").moved((-0.05, 0.3, 0))
    hands.go(hands.between(0.6, 0.9), spread, spread)
    low = hands.place("embrace").moved((0, 0, hands.between(-0.25, 0)))
    hands.go(hands.between(0.5, 0.9), "embrace", low, bend=hands.between(3, 14), look=25)
    hands.stay(hands.left, 0.015)


def _fetch(hands: Hands) -> None:
    """Handle things all around, as in a kitchen or when dressing."""
    spots = ("table", "holding", "holding", "load", "belly", "pocket", "strap", "overhead", "wide")
    while hands.left > 0:
        lead = hands.place(hands.pick(*spots, "outstretched", "handshake"), 0.06)
        other = hands.place(hands.pick(*spots, *["free"] * 9), 0.06)
        bend, twist, nod, look = hands.rng.normal((8, 0, 10, 0), (9, 12, 12, 18))
        hands.go(hands.between(0.55, 1.3), lead, other, bend=bend, twist=twist, nod=nod, look=look)
        hands.stay(hands.between(0.05, 0.5), 0.02)


def _dress(hands: Hands) -> None:
    """Arms go briskly into sleeves and over the head."""
    spots = ("overhead", "wide", "behind_head", "behind_back", "strap", "belly", "book", "waving")
    while hands.left > 0:
        lead = hands.place(hands.pick(*spots), 0.06)
        other = hands.pick(lead, hands.place(hands.pick(*spots, "free"), 0.06))
        bend, twist, nod, side = hands.rng.normal((4, 0, 10, 0), (7, 12, 12, 5))
        hands.go(hands.between(0.3, 0.9), lead, other, bend=bend, twist=twist, nod=nod, side=side)


def _look_around(hands: Hands) -> None:
    while hands.left > 0:
        nod, look, twist, tilt = hands.rng.normal((3, 0, 0, 0), (14, 30, 12, 6))
        hands.go(hands.between(0.4, 1), "free", nod=nod, look=look, twist=twist, tilt=tilt)
        hands.stay(hands.between(0.2, 1.8))


_AT_EASE = ("free", "free", "holding", "table")
HARMLESS: dict[str, Callable[[Hands], None]] = {
    "sign": partial(_converse, home="signing", pace=(0.18, 0.5), to_face=0.35),
    "talk": partial(_converse, home="talking", pace=(0.3, 0.8), to_face=0.08),
    "radio": partial(_visit, places=("radio",), rests=("holding", "strap"), dwell=(1.5, 4)),
    "drink": _drink,
    "eat": partial(
        _visit, places=("spoon", "lips"), rests=("table", "holding"), dwell=(0.1, 0.6), nod=(5, 22)
    ),
    "binoculars": partial(_keep, places=("binoculars",), nod=(-10, 4), bend=2),
    "scratch_head": partial(
        _rub, places=("crown", "behind_head", "temple"), stroke=0.02, dwell=(0.5, 2)
    ),
    "rub_face": partial(
        _rub, places=("eye", "chin", "lips", "ear"), stroke=0.015, dwell=(0.3, 1.2)
    ),
    "adjust_glasses": partial(
        _visit, places=("eye", "temple"), rests=_AT_EASE, dwell=(0.1, 0.7), both=0.3
    ),
    "stretch": partial(
        _visit, places=("overhead", "wide"), rests=("free",), dwell=(0.5, 2), nod=(-22, 0), both=1
    ),
    "check_watch": partial(
        _visit, places=("clapping",), rests=("free",), dwell=(0.3, 0.9), nod=(15, 30)
    ),
    "chin_on_hand": partial(_keep, places=("chin",), both=0.2, bend=20),
    "hands_behind_head": partial(_keep, places=("behind_head",), nod=(-15, 0), bend=0),
    "fold_arms": partial(_keep, places=("folded",)),
    "rest_hands": partial(_keep, places=("pocket", "waist", "behind_back", "clasped"), both=0.85),
    "hold_something": partial(_keep, places=("holding", "strap"), both=0.15),
    "carry": partial(_keep, places=("load",), bend=0),
    "overhead_work": partial(_keep, places=("overhead",), both=0.7, nod=(-35, -15), bend=0),
    "read": partial(_keep, places=("book",), nod=(12, 32)),
    "type": _type,
    "study_chart": _study_chart,
    "hammer": partial(
        _stroke,
        place="table",
        swing=(-0.1, 0.05, 0.35),
        out=(0.25, 0.5),
        back=(0.12, 0.2),
        other="table",
    ),
    "saw": partial(
        _stroke,
        place="load",
        swing=(0.25, 0, -0.06),
        out=(0.25, 0.5),
        back=(0.25, 0.5),
        other="table",
    ),
    "wipe": partial(
        _stroke, place="handshake", swing=(0, 0.3, 0), out=(0.3, 0.6), back=(0.3, 0.6), other="free"
    ),
    "shake_hands": _shake_hands,
    "hug": _hug,
    "fetch": _fetch,
    "dress": _dress,
    "look_around": _look_around,
}
