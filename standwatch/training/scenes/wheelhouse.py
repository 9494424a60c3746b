"""A ship's bridge. The bow is towards -Y, where the windows that light it are left out."""

import numpy as np

from standwatch.training.scenes import props
from standwatch.training.scenes.mesh import Colour, Mesh, box, cylinder, joined, turned
from standwatch.training.scenes.props import PAPER, STEEL, block

CHAIR_AT, HELM_AT = (0.75, 0.0), (-0.75, 0.0)
_AFT, _SIDE = 2.0, 2.1
_PANEL, _CABINET, _BLACK = (226, 224, 214), (116, 138, 140), (36, 38, 42)
_SKY, _SEA = (206, 230, 252), (58, 112, 158)
_LAMPS: tuple[Colour, ...] = ((70, 200, 110), (240, 180, 50), (220, 70, 60), PAPER, PAPER)


def wheelhouse() -> Mesh:
    rng = np.random.default_rng(0)
    side = _glazed_wall(4)
    return joined(
        [
            box((-_SIDE, -1.6, -0.1), (2 * _SIDE, 3.7, 0.1), (84, 104, 112)),
            _glazed_wall(4).placed((-_SIDE, _AFT, 0)),
            side.placed((-_SIDE, _AFT - 4.2, 0), 90),
            side.placed((_SIDE, _AFT, 0), -90),
            _console(1.3, rng).placed((-1.35, _AFT - 0.35, 0)),
            _radar().placed((-1.6, _AFT - 0.25, 0.98)),
            _chart_table().placed((0.05, _AFT - 0.4, 0)),
            _console(1.1, rng).placed((1.45, _AFT - 0.35, 0)),
            _radar().placed((1.65, _AFT - 0.25, 0.98)),
            props.extinguisher().placed((-_SIDE + 0.12, 0.9, 0.3)),
            _chair().placed((*CHAIR_AT, 0)),
            _helm().placed((HELM_AT[0], HELM_AT[1] - 0.5, 0)),
        ]
    )


def _glazed_wall(panes: int) -> Mesh:
    """Along +X, with the sea painted on its windows."""
    pane = 1.05
    parts = [box((0, 0, 0), (panes * pane, 0.06, 2.5), _PANEL)]
    parts.append(box((0, -0.07, 1.03), (panes * pane, 0.03, 0.035), props.PINE))
    for x in np.arange(panes) * pane:
        parts.append(box((x + 0.06, -0.006, 1.13), (pane - 0.12, 0.01, 0.99), _BLACK))
        parts.append(box((x + 0.08, -0.012, 1.15), (pane - 0.16, 0.01, 0.33), _SEA))
        parts.append(box((x + 0.08, -0.012, 1.48), (pane - 0.16, 0.01, 0.62), _SKY))
    return joined(parts)


def _console(width: float, rng: np.random.Generator) -> Mesh:
    desk = [block(0, 0, 0, (width, 0.5, 0.03), STEEL)]
    for x in np.arange(-width / 2 + 0.1, width / 2 - 0.05, 0.07):
        for y in (-0.16, -0.06):
            desk.append(block(x, y, 0.03, (0.035, 0.04, 0.01), _LAMPS[rng.integers(len(_LAMPS))]))
    cabinet = block(0, 0.02, 0, (width - 0.04, 0.5, 0.84), _CABINET)
    return joined([cabinet, joined(desk).placed((0, 0, 0.92), 20, "x")])


def _radar() -> Mesh:
    green = (70, 210, 120)
    face = [cylinder(0.15, 0.002, (14, 56, 44)), box((0, -0.003, 0), (0.15, 0.006, 0.004), green)]
    face += [_ring(radius, 0.003, green) for radius in (0.05, 0.1, 0.15)]
    case = block(0, 0, 0, (0.48, 0.06, 0.38), _BLACK)
    return joined([case, joined(face).placed((0, -0.031, 0.19), 90, "x")])


def _chart_table() -> Mesh:
    chart = block(0, 0, 0.92, (0.8, 0.52, 0.004), (196, 222, 232))
    coast = block(-0.25, 0.1, 0.924, (0.28, 0.3, 0.002), (232, 214, 150))
    drawers = [block(0, -0.33, z, (1.0, 0.01, 0.012), _BLACK) for z in (0.5, 0.64, 0.78)]
    return joined([block(0, 0, 0, (1.15, 0.66, 0.92), (150, 108, 70)), chart, coast, *drawers])


def _chair() -> Mesh:
    leather = (52, 60, 78)
    return joined(
        [
            cylinder(0.24, 0.02, STEEL),
            cylinder(0.05, 0.34, STEEL),
            block(0, -0.05, 0.32, (0.52, 0.48, 0.08), leather),
            block(0, 0, 0, (0.5, 0.08, 0.66), leather).placed((0, 0.19, 0.38), -10, "x"),
            *(block(x, 0, 0.38, (0.05, 0.36, 0.2), _BLACK) for x in (-0.31, 0.31)),
        ]
    )


def _helm() -> Mesh:
    """The wheel faces aft."""
    spoke = box((-0.19, -0.01, -0.008), (0.38, 0.02, 0.016), (190, 194, 198))
    wheel = [_ring(0.19, 0.016, (120, 76, 44)), *(spoke.placed((0, 0, 0), a) for a in (0, 60, 120))]
    return joined(
        [
            block(0, -0.12, 0, (0.2, 0.2, 0.95), _CABINET),
            cylinder(0.09, 0.06, _BLACK).placed((0, -0.12, 0.95)),
            joined(wheel).placed((0, 0.05, 1.02), -60, "x"),
        ]
    )


def _ring(radius: float, thickness: float, colour: Colour) -> Mesh:
    around = np.linspace(0, 2 * np.pi, 9)
    profile = [radius + thickness * np.cos(around), thickness * np.sin(around)]
    return turned(np.stack(profile, axis=1), colour)
