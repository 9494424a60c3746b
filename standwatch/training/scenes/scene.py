"""A scripted scene: a room, a camera and people who move."""

from dataclasses import dataclass

import numpy as np

from standwatch.risk.skeleton_file import Label
from standwatch.training.camera import Camera
from standwatch.training.motion.motion import RATE, Motion
from standwatch.training.scenes.acting import FaceScript
from standwatch.training.scenes.mesh import Mesh
from standwatch.training.scenes.wardrobe import Look


@dataclass(frozen=True)
class Actor:
    look: Look
    motion: Motion
    face: FaceScript | None = None

    def joints_at(self, t: float) -> np.ndarray:
        """(17, 3). After its motion ends, the actor holds the last pose."""
        joints = self.motion.joints
        frame = float(np.clip(t * RATE, 0, len(joints) - 1))
        before, after = joints[int(frame)], joints[int(np.ceil(frame))]
        return before + (after - before) * (frame % 1)


@dataclass(frozen=True)
class Scene:
    # Floor, walls and props. Light comes from outside, so leave out the ceiling and unseen walls.
    room: Mesh
    camera: Camera
    actors: tuple[Actor, ...]
    seconds: float
    towards_key_light: tuple[float, float, float] = (-0.45, -0.6, 1.0)
    # What happens, beyond falls and what faces do. A label's `track` is an index into `actors`.
    labels: tuple[Label, ...] = ()
    raises: tuple[str, ...] = ()  # the kinds of alert that it must raise
