"""An articulated human body of random build, as a MuJoCo model.

The body faces +X with +Y to its left. A pose is a row of CHANNELS, in metres and degrees.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

# Each hinge's axis on the left side, its limits, and its stiffness in N m/rad when fully tensed.
TRUNK_HINGES = {
    "bend": ((0, 1, 0), (-28, 60), 260),
    "side": ((1, 0, 0), (-32, 32), 260),
    "twist": ((0, 0, 1), (-40, 40), 120),
    "nod": ((0, 1, 0), (-45, 50), 30),
    "tilt": ((1, 0, 0), (-30, 30), 30),
    "look": ((0, 0, 1), (-70, 70), 15),
}
_ARM_HINGES = {
    "shoulder": ((0, -1, 0), (-55, 175), 50),
    "arm_out": ((1, 0, 0), (-30, 120), 50),
    "arm_turn": ((0, 0, 1), (-80, 85), 20),
    "elbow": ((0, -1, 0), (0, 148), 40),
}
_LEG_HINGES = {
    "hip": ((0, -1, 0), (-22, 128), 220),
    "leg_out": ((1, 0, 0), (-18, 48), 200),
    "leg_turn": ((0, 0, 1), (-35, 75), 70),
    "knee": ((0, 1, 0), (0, 155), 200),
    "ankle": ((0, -1, 0), (-60, 38), 80),
}
LIMB_HINGES = _ARM_HINGES | _LEG_HINGES
# In the order of the model's joints.
HINGES = TRUNK_HINGES | {
    f"{side}_{name}": hinge
    for limb in (_ARM_HINGES, _LEG_HINGES)
    for side in "lr"
    for name, hinge in limb.items()
}
# The pelvis turns by heading about Z, pitch forward, lean to the right, then spin about the spine.
# `floor` is the height of what the body stands or lies on.
CHANNELS = ("x", "y", "z", "floor", "heading", "pitch", "lean", "spin", *HINGES)
INDEX = {name: index for index, name in enumerate(CHANNELS)}
Z, FLOOR, HEADING, PITCH, LEAN, SPIN, FIRST_HINGE = range(2, 9)
LIMITS = np.array([limits for _, limits, _ in HINGES.values()], float).T

# For a body of 1.75 m: from between the shoulders to the neck's pivot, and on to between the ears.
NECK, EARS = np.array([0, 0, 0.06]), np.array([0.015, 0, 0.13])
# Nose, eyes and ears in the head's frame, from the point between the ears, for a body of 1.75 m.
FACE = np.array(
    [
        [0.112, 0, -0.005],
        [0.088, 0.033, 0.03],
        [0.088, -0.033, 0.03],
        [0, 0.076, 0.005],
        [0, -0.076, 0.005],
    ]
)
_COCO_SITES = [f"face{index}" for index in range(len(FACE))] + [
    f"{side}_{name}"
    for name in ("shoulder", "elbow", "wrist", "hip", "knee", "ankle")
    for side in "lr"
]
_SUPPORT_SITES = ["pelvis", "chest", "head"] + [
    f"{side}_{name}" for name in ("hip", "knee", "heel", "toe") for side in "lr"
]


@dataclass(frozen=True)
class Prop:
    """A box in the room, from the floor up."""

    centre: tuple[float, float]
    heading: float
    size: tuple[float, float, float]
    friction: float = 0.6

    def xml(self) -> str:
        return (
            f'<geom type="box" pos="{_numbers(*self.centre, self.size[2] / 2)}" '
            f'size="{_numbers(*np.divide(self.size, 2))}" euler="0 0 {self.heading}" '
            f'friction="{self.friction}" priority="1" contype="0" conaffinity="15"/>'
        )


class Body:
    def __init__(self, rng: np.random.Generator, height: float | None = None) -> None:
        self.height = rng.uniform(1.45, 1.95) if height is None else height
        self.scale = self.height / 1.75
        legs, arms, shoulders, hips = self.scale * rng.uniform(
            [0.94, 0.93, 0.88, 0.88], [1.04, 1.05, 1.12, 1.2]
        )
        self._thigh, self._shank = 0.425 * legs, 0.415 * legs
        self.leg = self._thigh + self._shank
        self._trunk = 1.355 * self.scale - self.leg
        self.upper_arm, self.forearm = 0.295 * arms, 0.255 * arms
        self.half_shoulders, self._hip = 0.175 * shoulders, 0.1 * hips
        self._girth = self.scale * rng.uniform(0.9, 1.2)
        self._model = self.model()
        self._data = mujoco.MjData(self._model)
        self._coco = [self._model.site(name).id for name in _COCO_SITES]
        self._supports = [self._model.site(name).id for name in _SUPPORT_SITES]

    def model(self, props: Sequence[Prop] = ()) -> mujoco.MjModel:
        s, girth, chest = self.scale, self._girth, self._trunk - 0.13 * self.scale
        face = "".join(
            _site(f"face{index}", s * (point + EARS)) for index, point in enumerate(FACE)
        )
        return mujoco.MjModel.from_xml_string(f"""
<mujoco>
  <option iterations="8" ls_iterations="8" tolerance="1e-4"/>
  <default>
    <joint armature="0.06"/>
    <geom contype="1" conaffinity="0" solref="0.025 1.1"/>
  </default>
  <worldbody>
    <geom type="plane" size="0 0 1" friction="0.7" priority="1" contype="0" conaffinity="15"/>
    {"".join(prop.xml() for prop in props)}
    <body name="pelvis">
      <freejoint/>
      {_site("pelvis", (0, 0, 0), 0.1 * girth)}
      {_capsule((0, -0.06 * s, 0.01), (0, 0.06 * s, 0.01), 0.11 * girth, 14 * s**3)}
      <body name="trunk" pos="0 0 {0.13 * s}">
        {_hinges("", "bend", "side", "twist")}
        {_site("chest", (0, 0, chest - 0.09 * s), 0.11 * girth)}
        {_capsule((0, -0.04 * s, 0.07 * s), (0, 0.04 * s, 0.07 * s), 0.1 * girth, 9 * s**3)}
        <geom type="capsule" size="{0.11 * girth}" mass="{15 * s**3}" conaffinity="8"
          fromto="0 {-0.07 * s} {chest - 0.09 * s} 0 {0.07 * s} {chest - 0.09 * s}"/>
        <body pos="0 0 {chest + NECK[2] * s}">
          {_hinges("", "nod", "tilt", "look")}{face}
          {_site("head", (0.015 * s, 0, 0.14 * s), 0.1 * s)}
          <geom size="{0.105 * s}" pos="{0.02 * s} 0 {0.14 * s}" mass="{5 * s**3}"/>
        </body>
        {self._arm_xml("l", chest)}{self._arm_xml("r", chest)}
      </body>
      {self._leg_xml("l")}{self._leg_xml("r")}
    </body>
  </worldbody>
</mujoco>""")

    def joints(self, poses: np.ndarray) -> np.ndarray:
        """COCO's joints for each pose: (frames, 17, 3)."""
        return self._sites(poses)[:, self._coco]

    def supports(self, poses: np.ndarray) -> np.ndarray:
        """The undersides of the parts that can carry weight, the pelvis first. Arms are not."""
        points = self._sites(poses)[:, self._supports]
        points[..., 2] -= self._model.site_size[self._supports, 0]
        return points

    def _sites(self, poses: np.ndarray) -> np.ndarray:
        sites = np.empty((len(poses), self._model.nsite, 3))
        for frame, qpos in enumerate(to_qpos(poses)):
            self._data.qpos = qpos
            mujoco.mj_kinematics(self._model, self._data)
            sites[frame] = self._data.site_xpos
        return sites

    def _arm_xml(self, side: str, chest: float) -> str:
        s, upper, fore = self.scale, self.upper_arm, self.forearm
        return f"""
<body pos="0 {self.half_shoulders * _sign(side)} {chest}">
  {_hinges(f"{side}_", "shoulder", "arm_out", "arm_turn")}{_site(f"{side}_shoulder", (0, 0, 0))}
  {_capsule((0, 0, 0), (0, 0, -upper), 0.043 * s, 2.1 * s**3)}
  <body pos="0 0 {-upper}">
    {_hinges(f"{side}_", "elbow")}
    {_site(f"{side}_elbow", (0, 0, 0))}{_site(f"{side}_wrist", (0, 0, -fore))}
    {_capsule((0, 0, 0), (0, 0, -fore - 0.03), 0.035 * s, 1.7 * s**3, 'contype="8"')}
  </body>
</body>"""

    def _leg_xml(self, side: str) -> str:
        s, thigh, shank = self.scale, self._thigh, self._shank
        # The legs collide with each other, so that they stack when the body lies on its side.
        collides = 'contype="2" conaffinity="4"' if side == "l" else 'contype="4" conaffinity="2"'
        return f"""
<body pos="0 {self._hip * _sign(side)} 0">
  {_hinges(f"{side}_", "hip", "leg_out", "leg_turn")}{_site(f"{side}_hip", (0, 0, 0), 0.08 * s)}
  {_capsule((0, 0, -0.04), (0, 0, -thigh), 0.062 * s, 8 * s**3, collides)}
  <body pos="0 0 {-thigh}">
    {_hinges(f"{side}_", "knee")}{_site(f"{side}_knee", (0, 0, 0), 0.062 * s)}
    {_capsule((0, 0, 0), (0, 0, 0.02 - shank), 0.046 * s, 3.4 * s**3, collides)}
    <body pos="0 0 {-shank}">
      {_hinges(f"{side}_", "ankle")}{_site(f"{side}_ankle", (0, 0, 0))}
      {_site(f"{side}_heel", (-0.03 * s, 0, -0.04 * s), 0.035 * s)}
      {_site(f"{side}_toe", (0.14 * s, 0, -0.04 * s), 0.035 * s)}
      <geom name="{side}_foot" type="capsule" size="{0.035 * s}" mass="{s**3}"
        fromto="{-0.03 * s} 0 {-0.04 * s} {0.14 * s} 0 {-0.04 * s}"/>
    </body>
  </body>
</body>"""


def to_qpos(poses: np.ndarray) -> np.ndarray:
    pelvis = Rotation.from_euler("ZYX", poses[:, HEADING:SPIN], degrees=True)
    pelvis *= Rotation.from_euler("Z", poses[:, [SPIN]], degrees=True)
    quaternions = np.roll(pelvis.as_quat(), 1, axis=1)
    return np.hstack([poses[:, :3], quaternions, np.radians(poses[:, FIRST_HINGE:])])


def from_qpos(qpos: np.ndarray, floor: float) -> np.ndarray:
    """Poses without lean, whose pitch is positive face down and negative face up."""
    pelvis = Rotation.from_quat(np.roll(qpos[:, 3:7], -1, axis=1))
    heading, pitch, spin = pelvis.as_euler("ZYZ", degrees=True).T
    face_up = np.abs(spin) > 90
    heading[face_up] += 180
    pitch[face_up] *= -1
    spin[face_up] -= 180 * np.sign(spin[face_up])
    root = [np.full(len(qpos), floor), heading, pitch, np.zeros(len(qpos)), spin]
    return np.column_stack([qpos[:, :3], *root, np.degrees(qpos[:, 7:])])


def _sign(side: str) -> int:
    return -1 if side.startswith("r") else 1


def _numbers(*values: float) -> str:
    return " ".join(f"{value:.4f}" for value in values)


def _hinges(side: str, *names: str) -> str:
    xml = ""
    for name in names:
        (x, y, z), limits, _ = HINGES[side + name]
        axis = _numbers(x * _sign(side), y, z * _sign(side))
        xml += f'<joint name="{side}{name}" axis="{axis}" range="{_numbers(*limits)}"/>'
    return xml


def _site(name: str, position: Sequence[float] | np.ndarray, radius: float = 0.01) -> str:
    return f'<site name="{name}" pos="{_numbers(*position)}" size="{radius}"/>'


def _capsule(
    start: Sequence[float], end: Sequence[float], radius: float, mass: float, extra: str = ""
) -> str:
    ends = _numbers(*start, *end)
    return f'<geom type="capsule" fromto="{ends}" size="{radius}" mass="{mass}" {extra}/>'
