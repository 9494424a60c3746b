"""The site's demo clip: a worker who walks, and then runs, along a slab's open edge.

`python -m standwatch.training.scenes.site` renders it again, with the zones that go with it.
"""

import numpy as np
import yaml

from standwatch import configs
from standwatch.risk.skeleton_file import Label
from standwatch.training.camera import Camera
from standwatch.training.motion.script import Script
from standwatch.training.scenes import props
from standwatch.training.scenes.filming import film
from standwatch.training.scenes.mesh import Mesh, box, cylinder, joined, turned
from standwatch.training.scenes.scene import Actor, Scene
from standwatch.training.scenes.wardrobe import Look

CLIP = configs.SHIPPED / "demo" / "site.mp4"
SEED = 9_000_100  # higher than any that training draws
EDGE_Y, STOREY = 2.0, 3.2
CAMERA = Camera.looking_at((0, -6.2, 3.4), (0, 1.2, 0.55), 66, (960, 540))
CONCRETE, ORANGE = (186, 184, 178), (240, 112, 28)


def slab() -> Mesh:
    """An upper floor that ends at EDGE_Y, over a yard."""
    rng = np.random.default_rng(SEED)
    cone = joined(
        [
            props.block(0, 0, 0, (0.34, 0.34, 0.03), (44, 44, 48)),
            turned([(0.13, 0.03), (0.025, 0.6), (0, 0.6)], ORANGE),
            turned([(0.087, 0.28), (0.063, 0.41)], props.PAPER),
        ]
    )
    bars = [
        cylinder(0.012, 0.7, (120, 72, 48)).placed((x, y, 1.5))
        for x in (-0.13, 0.13)
        for y in (-0.13, 0.13)
    ]
    column = joined([props.block(0, 0, 0, (0.42, 0.42, 1.5), CONCRETE), *bars])
    planks = [
        props.block(0, 0.2 * row, 0.06 * layer, (2.4, 0.18, 0.05), props.PINE).placed(
            (rng.uniform(-0.08, 0.08), 0, 0)
        )
        for row, layer in np.ndindex(3, 4)
    ]
    deck = [
        box((-8, -3, -0.3), (16, 3 + EDGE_Y, 0.3), CONCRETE),
        *(box((x, -3, 0), (0.015, 3 + EDGE_Y, 0.001), (150, 148, 144)) for x in range(-6, 7, 2)),
        *(
            box(
                (x / 2, EDGE_Y - 0.12, 0),
                (0.5, 0.12, 0.003),
                (236, 196, 44) if x % 2 else (40,) * 3,
            )
            for x in range(-16, 16)
        ),
        *(column.placed((x, EDGE_Y - 0.4, 0)) for x in (-5.2, 5.2)),
        *(cone.placed((x, -0.9, 0)) for x in (-0.9, 3.3)),
        joined(planks).placed((-2.7, -1.6, 0), 6),
        props.drum((44, 96, 160)).placed((-4.2, -0.1, 0)),
        props.tote(0.5, (58, 112, 170)).placed((1.9, -1.6, 0), -12),
    ]
    yard = [
        box((-30, EDGE_Y - 2, -STOREY - 0.1), (60, 24, 0.1), (150, 128, 100)),
        box((-30, 24, -STOREY), (60, 0.2, 9), (150, 176, 196)),
        props.block(-7.5, 16, -STOREY, (6, 2.4, 2.6), (52, 110, 96)),
        props.block(8.5, 17, -STOREY, (5, 2.4, 2.6), (176, 72, 52)),
        *(props.pallet_of_cartons(3, rng).placed((x, 13, -STOREY), 9 * x) for x in (0, 1.6, 3.4)),
    ]
    return joined(deck + yard)


def site_scene() -> Scene:
    script = Script(SEED, at=(-3.6, EDGE_Y - 0.8), heading=0, height=1.78)
    script.hold(0.8)
    script.walk([(0, EDGE_Y - 0.75), (3.7, EDGE_Y - 0.8)], speed=1.25)
    script.walk([(3.9, EDGE_Y - 1.05), (3.6, EDGE_Y - 1.2)], speed=0.6)
    script.hold(0.6)
    sets_off = script.seconds
    script.walk([(0, EDGE_Y - 0.8), (-3.8, EDGE_Y - 0.7)], speed=2.9)
    labels = (
        Label(name="walk", start=0.8, end=sets_off - 0.6),
        Label(name="run", start=sets_off, end=script.seconds),
    )
    script.hold(1.5)
    look = Look(
        shirt=(48, 70, 112), vest=(250, 120, 30), hard_hat=(244, 206, 40), long_sleeves=True
    )
    worker = Actor(look, script.motion("worker"))
    return Scene(slab(), CAMERA, (worker,), script.seconds, labels=labels, raises=("edge_risk",))


def markings() -> dict[str, object]:
    """The `site` section that an installer would write for this camera."""

    def shares(metres: list[list[float]]) -> list[list[float]]:
        pixels = CAMERA.project([[x, y, 0] for x, y in metres])[:, :2]
        return (pixels / CAMERA.size).clip(0, 1).round(3).tolist()

    marks = [[-2, EDGE_Y], [2, EDGE_Y], [2, -1.0], [-2, -1.0]]
    drop = shares([[-9, EDGE_Y], [9, EDGE_Y], [9, EDGE_Y + 1.5], [-9, EDGE_Y + 1.5]])
    return {
        "zones": {"slab edge": {"kind": "edge", "points": drop}},
        "floor": {"points": shares(marks), "metres": marks},
    }


if __name__ == "__main__":
    text = yaml.safe_dump({"site": markings()}, default_flow_style=None, sort_keys=False)
    CLIP.with_suffix(".yaml").write_text(text)
    film(site_scene(), CLIP, kbit_per_s=350)
