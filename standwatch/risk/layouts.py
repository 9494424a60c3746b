"""Skeleton layouts: which joint is which, how they connect, and how layouts convert."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from standwatch.configs.strict import suggest
from standwatch.errors import UsageError


@dataclass(frozen=True)
class Layout:
    name: str
    joints: tuple[str, ...]
    edges: tuple[tuple[int, int], ...]
    # The joint that a graph network measures nearness to the body's middle from.
    centre: int
    # Joint pairs a steady distance apart, with that distance as a share of the body's height.
    rulers: tuple[tuple[int, int, float], ...]

    @property
    def mirrored(self) -> list[int]:
        """For each joint, the one that it becomes in a mirror."""
        other = {"left": "right", "right": "left"}
        names = ["_".join(other.get(word, word) for word in j.split("_")) for j in self.joints]
        return [self.joints.index(name) for name in names]


_PAIRED = ("eye", "ear", "shoulder", "elbow", "wrist", "hip", "knee", "ankle")

# fmt: off
COCO17 = Layout(
    name="coco17",
    joints=("nose", *(f"{side}_{part}" for part in _PAIRED for side in ("left", "right"))),
    edges=(
        (0, 1), (0, 2), (1, 3), (2, 4), (0, 5), (0, 6), (5, 6), (5, 7), (7, 9), (6, 8), (8, 10),
        (5, 11), (6, 12), (11, 12), (11, 13), (13, 15), (12, 14), (14, 16),
    ),
    centre=0,
    rulers=(
        (5, 11, 0.30), (6, 12, 0.30), (11, 13, 0.245), (12, 14, 0.245), (13, 15, 0.245),
        (14, 16, 0.245), (5, 7, 0.18), (6, 8, 0.18), (5, 6, 0.22),
    ),
)
# fmt: on

HEAD, SHOULDERS, HIPS, KNEES, ANKLES = [0, 1, 2, 3, 4], [5, 6], [11, 12], [13, 14], [15, 16]
WRISTS = [9, 10]


def _layout(name: str, joints: str, chains: str, centre: str, rulers: dict[str, float]) -> Layout:
    """From names. Joints in a chain are linked in turn, and `*` is each side in a chain."""
    names = tuple(joints.split())

    def sides(chain: str) -> list[list[int]]:
        each = dict.fromkeys(chain.replace("*", side) for side in ("left", "right"))
        return [[names.index(joint) for joint in one.split()] for one in each]

    edges = (edge for chain in chains.split(",") for one in sides(chain) for edge in pairwise(one))
    lengths = ((a, b, share) for pair, share in rulers.items() for a, b in sides(pair))
    return Layout(name, names, tuple(edges), names.index(centre), tuple(lengths))


def _side(side: str, parts: str) -> str:
    return "".join(f" {side}_{part} " for part in parts.split())


def _left_right(parts: str) -> str:
    return _side("left", parts) + _side("right", parts)


def _right_left(parts: str) -> str:
    return _side("right", parts) + _side("left", parts)


_ARM, _LEG = "shoulder elbow wrist", "hip knee ankle"
_LIMBS = f"neck {_side('*', _ARM)}, pelvis {_side('*', _LEG)}"
_TRUNK_RULERS = {
    "*_shoulder *_hip": 0.30,
    "*_hip *_knee": 0.245,
    "*_shoulder *_elbow": 0.18,
    "left_shoulder right_shoulder": 0.22,
}
_RULERS = {**_TRUNK_RULERS, "*_knee *_ankle": 0.245}

# OpenPose's two orders.
COCO18 = _layout(
    "coco18",
    f"nose neck {_right_left(_ARM)} {_right_left(_LEG)} {_right_left('eye')} {_right_left('ear')}",
    f"neck nose, nose *_eye *_ear, neck {_side('*', _ARM)}, *_shoulder {_side('*', _LEG)}",
    "neck",
    _RULERS,
)
BODY25 = _layout(
    "body25",
    f"nose neck {_right_left(_ARM)} pelvis {_right_left(_LEG)} {_right_left('eye')}"
    f"{_right_left('ear')} {_left_right('foot small_toe heel')}",
    f"pelvis neck nose, nose *_eye *_ear, {_LIMBS}, *_heel *_ankle *_foot *_small_toe",
    "neck",
    _RULERS,
)
# In Kinect's two, `neck` is likewise the point between the shoulders.
KINECT20 = _layout(
    "kinect20",
    f"pelvis spine neck head {_left_right(f'{_ARM} hand')} {_left_right(f'{_LEG} foot')}",
    f"pelvis spine neck head, {_LIMBS}, *_wrist *_hand, *_ankle *_foot",
    "neck",
    _RULERS,
)
NTU25 = _layout(
    "ntu25",
    f"pelvis spine throat head {_left_right(f'{_ARM} hand')} {_left_right(f'{_LEG} foot')}"
    f"neck {_left_right('hand_tip thumb')}",
    f"pelvis spine neck throat head, {_LIMBS}, *_wrist *_hand *_hand_tip, *_hand *_thumb,"
    "*_ankle *_foot",
    "neck",
    _RULERS,
)
CML15 = _layout(
    "cml15",
    f"head neck spine {_left_right('shoulder elbow hand')} {_left_right('hip knee foot')}",
    "head neck spine, neck *_shoulder *_elbow *_hand, spine *_hip *_knee *_foot",
    "neck",
    _TRUNK_RULERS,
)


def _row(part: str, numbers: str) -> str:
    """Names such as right_jaw_2 from `r2`, left_jaw_2 from `l2`, and jaw_2 from `2`."""
    side = {"r": "right_", "l": "left_"}
    return " ".join(f"{side.get(n[0], '')}{part}_{n.lstrip('rl')}" for n in numbers.split())


# OpenPose's face. Five open regions are paths, and four closed ones are loops.
_OPEN = (
    _row("jaw", "r8 r7 r6 r5 r4 r3 r2 r1 0 l1 l2 l3 l4 l5 l6 l7 l8"),
    _row("brow", "r4 r3 r2 r1 r0"),
    _row("brow", "l0 l1 l2 l3 l4"),
    _row("bridge", "0 1 2 3"),
    _row("nose", "r2 r1 0 l1 l2"),
)
_EYES = _row("eye", "r0 r1 r2 r3 r4 r5"), _row("eye", "l3 l2 l1 l0 l5 l4")
_LIPS = _row("lip", "r3 r2 r1 0 l1 l2 l3 l4 l5 6 r5 r4"), _row("mouth", "r2 r1 0 l1 l2 l3 4 r3")
_CLOSED = f"{_EYES[0]} right_pupil", f"{_EYES[1]} left_pupil", *_LIPS
FACE70 = _layout(
    "face70",
    " ".join((*_OPEN, *_EYES, *_LIPS, "right_pupil left_pupil")),
    ",".join((*_OPEN, *(f"{loop} {loop.split()[0]}" for loop in _CLOSED))),
    "nose_0",
    # A face's height is from brow to chin, but the chin moves in a yawn.
    {"right_eye_0 left_eye_0": 0.75, "bridge_0 nose_0": 0.42},
)

LAYOUTS = {each.name: each for each in (COCO17, COCO18, BODY25, KINECT20, NTU25, CML15, FACE70)}

# A joint that a layout lacks is the mean of these. `*` is the joint's own side.
_STAND_INS = {
    "neck": "left_shoulder right_shoulder",
    "pelvis": "left_hip right_hip",
    "spine": "neck pelvis",
    "throat": "neck head",
    "head": "nose",
    "nose": "head",
    "*_eye": "nose",
    "*_ear": "nose",
    "*_hand": "*_wrist",
    "*_wrist": "*_hand",
    "*_hand_tip": "*_hand",
    "*_thumb": "*_hand",
    "*_foot": "*_ankle",
    "*_ankle": "*_foot",
    "*_small_toe": "*_foot",
    "*_heel": "*_ankle",
}


def layout_named(name: str) -> Layout:
    if name not in LAYOUTS:
        raise UsageError(f"no skeleton layout is called '{name}'; {suggest(name, list(LAYOUTS))}")
    return LAYOUTS[name]


def conversion(source: Layout, target: Layout) -> np.ndarray:
    """(target joints, source joints) weights: each target joint as a mean of source joints."""
    stand_ins = {
        joint.replace("*", side): others.replace("*", side).split()
        for joint, others in _STAND_INS.items()
        for side in ("left", "right")
    }

    def weights(joint: str) -> np.ndarray:
        if joint in source.joints:
            return np.array([name == joint for name in source.joints], np.float32)
        return np.mean([weights(other) for other in stand_ins[joint]], axis=0)

    if (source is FACE70) != (target is FACE70):
        raise UsageError(f"{source.name} cannot become {target.name}: only one of them is a face")
    return np.stack([weights(joint) for joint in target.joints])


def convert(skeletons: np.ndarray, source: Layout, target: Layout) -> np.ndarray:
    """Of (..., joints, coordinates + 1). A joint is as sure as the least sure that it is from."""
    weights = conversion(source, target)
    converted = weights @ skeletons
    converted[..., -1] = np.where(weights > 0, skeletons[..., None, :, -1], np.inf).min(axis=-1)
    return converted
