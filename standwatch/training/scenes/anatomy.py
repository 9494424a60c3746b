"""A bare body at rest, from the anny model, divided into the parts that COCO's joints can move."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache

import anny
import numpy as np
from scipy.spatial.transform import Rotation

from standwatch.risk.layouts import COCO17
from standwatch.training.scenes.acting import CONTROLS
from standwatch.training.scenes.mesh import unit

# Every body is built this tall, so that clothes can be cut in metres. Posing scales it.
REST_HEIGHT = 1.75
JOINT = {name: index for index, name in enumerate(COCO17.joints)}
SIDES = ("left", "right")

# Each part, with the beginnings of the names of anny's bones in it.
_TRUNK = {
    "pelvis": ("root", "pelvis", "spine05"),
    "belly": ("spine04", "spine03"),
    "chest": ("spine02", "spine01", "clavicle", "shoulder"),
    "neck": ("neck",),
    "head": ("head",),
    "eyes": ("eye",),
}
_LIMBS = {
    "arm": ("upperarm",),
    "forearm": ("lowerarm",),
    "hand": ("wrist", "metacarpal", "finger"),
    "thigh": ("upperleg",),
    "shin": ("lowerleg",),
    "foot": ("foot", "toe"),
}
PARTS = (*_TRUNK, *(f"{side}_{part}" for side in SIDES for part in _LIMBS))


@dataclass(frozen=True)
class Build:
    """Each runs from 0 to 1."""

    femininity: float = 0.0
    age: float = 0.75
    muscle: float = 0.5
    weight: float = 0.5


@dataclass(frozen=True, eq=False)
class Body:
    """It stands on the origin and faces -Y, so that its left is +X."""

    vertices: np.ndarray
    faces: np.ndarray
    # (vertices, PARTS): how far each vertex follows each part.
    weights: np.ndarray
    joints: np.ndarray
    # (CONTROLS, vertices, 3): how far each control moves each vertex.
    expressions: np.ndarray

    def showing(self, controls: Mapping[str, float]) -> "Body":
        amounts = dict(controls)
        # A lid that has followed the eye down has that much less way to go.
        amounts["gaze_down"] *= 1 - amounts["lids"]
        moved = np.tensordot([amounts[name] for name in CONTROLS], self.expressions, 1)
        return replace(self, vertices=self.vertices + moved)

    def share(self, *parts: str) -> np.ndarray:
        """How far each vertex belongs to these parts. A limb with no side means both."""
        named = [name in parts or name.split("_")[-1] in parts for name in PARTS]
        return self.weights[:, named].sum(axis=1)

    def joint(self, name: str) -> np.ndarray:
        return self.joints[JOINT[name]]


@cache
def _model() -> anny.Anny:
    # The default skinning would compile a kernel that we do not use.
    return anny.Anny(skinning_method="lbs", facial_actions="all")


@cache
def _expressions() -> np.ndarray:
    """They are the same for every build."""

    def vertices(blend: Mapping[str, float]) -> np.ndarray:
        sides = ("Left", "Right")
        actions = {name.replace("*", s): amount for name, amount in blend.items() for s in sides}
        return _model()(facial_actions=actions or None)["rest_vertices"][0].numpy()

    return np.stack([vertices(blend) for blend in CONTROLS.values()]) - vertices({})


def body_of(build: Build) -> Body:
    model = _model()
    phenotype = {"age": build.age, "muscle": build.muscle, "weight": build.weight}
    rest = model(phenotype_kwargs={"gender": build.femininity, **phenotype})
    regress = anny.KeypointsRegressor.coco(model, list(COCO17.joints))
    joints = regress({"vertices": rest["rest_vertices"]})[0].numpy()
    of_bones = dict(zip(model.bone_labels, model.dense_vertex_bone_weights.numpy().T, strict=True))
    bone_heads = dict(zip(model.bone_labels, rest["rest_bone_heads"][0].numpy(), strict=True))
    vertices = _with_relaxed_hands(rest["rest_vertices"][0].numpy(), of_bones, bone_heads)

    weights = np.zeros((len(vertices), len(PARTS)))
    for bone, weight in of_bones.items():
        weights[:, PARTS.index(_part_of(bone))] += weight
    floor = np.array([0, 0, vertices[:, 2].min()])
    scale = REST_HEIGHT / np.ptp(vertices[:, 2])
    vertices, joints = (vertices - floor) * scale, (joints - floor) * scale
    return Body(vertices, model.faces.numpy(), weights, joints, _expressions() * scale)


def _part_of(bone: str) -> str:
    part = next(part for part, names in (_TRUNK | _LIMBS).items() if bone.startswith(names))
    return part if part in _TRUNK else f"{SIDES[bone.endswith('.R')]}_{part}"


def _with_relaxed_hands(
    vertices: np.ndarray, weights: dict[str, np.ndarray], heads: dict[str, np.ndarray]
) -> np.ndarray:
    for side, radians in (("L", 0.45), ("R", -0.45)):
        knuckles = unit(heads[f"finger5-1.{side}"] - heads[f"finger2-1.{side}"])
        curl = Rotation.from_rotvec(knuckles * radians)
        for finger in range(2, 6):
            moved = np.zeros(len(vertices))
            # From the tip, so that each pivot is still where it rests.
            for bone in (f"finger{finger}-{link}.{side}" for link in (3, 2, 1)):
                moved += weights[bone]
                curled = curl.apply(vertices - heads[bone]) + heads[bone]
                vertices = vertices + moved[:, None] * (curled - vertices)
    return vertices
