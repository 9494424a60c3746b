"""Biovision hierarchy (BVH) files."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from standwatch.training.motion.formats.take import Take, check_size, reading


@dataclass
class _Joint:
    name: str
    parent: int | None
    offset: list[float] = field(default_factory=lambda: [0, 0, 0])
    channels: list[str] = field(default_factory=list)


def read_bvh(path: Path) -> Take:
    """An end site takes its parent's name with `_end` added."""
    with reading(path, "BVH"):
        hierarchy, marker, motion = path.read_text(encoding="utf-8-sig").partition("Frames:")
        if not marker:
            raise ValueError("it has no MOTION section")
        joints = _hierarchy(hierarchy)
        count, _, _, frame_time, *numbers = motion.split()
        frames, width = int(count), sum(len(joint.channels) for joint in joints)
        rate = 1 / float(frame_time)
        check_size(frames, len(joints), rate)
        if not width:
            raise ValueError("no joint has a channel")
        if len(numbers) != frames * width:
            raise ValueError(f"{len(numbers)} values do not make {frames} frames of {width}")
        columns = iter(np.array(numbers, float).reshape(frames, width).T)
        positions = np.empty((frames, len(joints), 3))
        rotations = np.empty((frames, len(joints), 3, 3))
        for index, joint in enumerate(joints):
            offset = np.tile(np.array(joint.offset, float), (frames, 1))
            turn = np.eye(3)
            for channel in joint.channels:
                axis, values = channel[0].lower(), next(columns)
                if channel.lower().endswith("position"):
                    offset[:, "xyz".index(axis)] = values
                else:
                    turn = turn @ Rotation.from_euler(axis, values[:, None], True).as_matrix()
            if joint.parent is not None:
                above = rotations[:, joint.parent]
                offset = positions[:, joint.parent] + np.einsum("fij,fj->fi", above, offset)
                turn = above @ turn
            positions[:, index], rotations[:, index] = offset, turn
        names = tuple(joint.name for joint in joints)
        return Take(names, positions, rate, rotations)


def _hierarchy(text: str) -> list[_Joint]:
    joints: list[_Joint] = []
    open_joints: list[int] = []
    words = iter(text.split())
    for word in words:
        if word in ("ROOT", "JOINT", "End"):
            parent = open_joints[-1] if open_joints else None
            name = f"{joints[open_joints[-1]].name}_end" if word == "End" else next(words)
            open_joints.append(len(joints))
            joints.append(_Joint(name, parent))
        elif word == "OFFSET":
            joints[-1].offset = [float(next(words)) for _ in range(3)]
        elif word == "CHANNELS":
            joints[-1].channels = [next(words) for _ in range(int(next(words)))]
        elif word == "}":
            open_joints.pop()
    if not joints:
        raise ValueError("it has no ROOT joint")
    return joints
