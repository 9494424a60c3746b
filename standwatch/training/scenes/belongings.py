"""What a resting body wears on its nose or holds in its hand."""

from dataclasses import replace

import numpy as np

from standwatch.training.scenes.anatomy import Body
from standwatch.training.scenes.mesh import Mesh, box, ellipsoid, joined, turned, unit

_BLACK = (22, 22, 26)


def glasses(body: Body, dark: bool) -> Mesh:
    eye = body.joint("left_eye")
    around = np.linspace(0, 2 * np.pi, 7)
    rim = turned(np.stack([0.025 + 0.0016 * np.cos(around), 0.0016 * np.sin(around)], 1), _BLACK)
    lens = joined([rim, *[ellipsoid((0.025, 0.025, 0.003), (34, 36, 42))] * dark])
    lens = replace(lens, vertices=lens.vertices * (1.08, 0.8, 1))
    y, z = eye[1] - 0.02, eye[2]
    parts = [box((-0.008, y, z + 0.004), (0.016, 0.003, 0.003), _BLACK)]
    for side in (-1, 1):
        parts.append(lens.placed((side * (eye[0] + 0.004), y, z - 0.002), 90, "x"))
        parts.append(box((side * 0.066 - 0.0015, y, z + 0.003), (0.003, 0.1, 0.004), _BLACK))
    return joined(parts)


def phone(body: Body, side: str) -> Mesh:
    """In the palm, where the fingers leave most of it in sight."""
    hand = body.vertices[body.share(f"{side}_hand") > 0.5]
    centre = hand.mean(axis=0)
    along = unit(centre - body.joint(f"{side}_wrist"))
    inward = np.array([-np.sign(centre[0]), 0, 0])
    across = unit(np.cross(inward, along))
    axes = np.stack([across, np.cross(along, across), along])
    case = box((-0.038, -0.005, -0.08), (0.076, 0.01, 0.16), _BLACK)
    screen = box((-0.034, 0.005, -0.072), (0.068, 0.001, 0.144), (70, 110, 160))
    rim = box((-0.04, -0.002, -0.082), (0.08, 0.005, 0.164), (176, 180, 186))
    lens = box((-0.028, -0.007, 0.048), (0.022, 0.003, 0.022), (96, 100, 110))
    slab = joined([case, screen, rim, lens])
    held = slab.placed((0, -0.022, 0.05), 32, "x")
    return replace(held, vertices=held.vertices @ axes + centre)
