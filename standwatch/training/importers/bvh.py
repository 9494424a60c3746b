"""BVH motion capture of the usual rigs, as COCO's joints in 3D."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from standwatch.risk.skeleton_file import Header, Recording
from standwatch.training.importers.people import of_z_up
from standwatch.training.motion import rigs
from standwatch.training.motion.formats.bvh import read_bvh
from standwatch.training.motion.formats.take import Take, reading
from standwatch.training.motion.motion import RATE

_RIGS = (
    replace(rigs.ACCAD, head="Head"),  # MotionBuilder's names, which Mixamo uses too
    rigs.Rig("{}Shoulder {}Elbow {}Wrist {}Hip {}Knee {}Ankle", ("Left", "Right"), "Neck", "Head"),
    rigs.Rig("{}Shldr {}ForeArm {}Hand {}Thigh {}Shin {}Foot", ("l", "r"), "neck", "head"),
    replace(rigs.UNREAL, head="head"),
)


def read(path: Path) -> Recording:
    take = read_bvh(path)
    take = replace(take, names=tuple(name.rpartition(":")[2] for name in take.names))
    with reading(path, "BVH of a known rig"):
        return of_z_up(Header(), rigs.coco_joints(take, _rig_of(take)), RATE)


def _rig_of(take: Take) -> rigs.Rig:
    for rig in _RIGS:
        limbs = {limb.format(side) for limb in rig.limbs.split() for side in rig.sides}
        if {*limbs, rig.neck, rig.head} <= set(take.names):
            break
    else:
        raise ValueError("name its joints as in LeftArm, LeftForeArm, LeftHand and LeftUpLeg")
    assert take.rotations is not None
    # With the root's rotation undone, the body stands along the file's up axis.
    trunk = np.einsum(
        "fji,fj->i", take.rotations[:, 0], take.joint(rig.neck) - take.positions[:, 0]
    )
    # Some rigs put the head's joint on the neck's, so its far end tells better where it points.
    ends = (name for name in (f"{rig.head}_end", "HeadTop_End") if name in take.names)
    return replace(rig, head=next(ends, rig.head), y_up=bool(abs(trunk[2]) < abs(trunk[:2]).max()))
