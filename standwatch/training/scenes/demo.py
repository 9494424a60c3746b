"""The demo clip: three people in a workshop, one of whom trips over a cable.

`python -m standwatch.training.scenes.demo` renders it again.
"""

import numpy as np

from standwatch import configs
from standwatch.training.camera import Camera
from standwatch.training.motion.falls import fall_and_lie_still
from standwatch.training.motion.script import Script
from standwatch.training.scenes import props
from standwatch.training.scenes.anatomy import Build
from standwatch.training.scenes.filming import film
from standwatch.training.scenes.mesh import Mesh, box, joined
from standwatch.training.scenes.scene import Actor, Scene
from standwatch.training.scenes.wardrobe import Look

CLIP = configs.SHIPPED / "demo" / "indoor.mp4"
SECONDS = 12
# Training never draws seeds this high, so the demo's motion is new to the network.
SEED = 9_000_000
BACK_WALL = 3.0


def workshop() -> Mesh:
    rng = np.random.default_rng(SEED)
    yellow = (232, 190, 52)
    shell = [
        box((-5.2, -1.8, -0.1), (10.4, 4.9, 0.1), (172, 174, 174)),
        box((-5.2, BACK_WALL, 0), (10.4, 0.1, 3.2), (232, 230, 222)),
        box((-5.2, BACK_WALL - 0.005, 0), (10.4, 0.1, 1.05), (104, 138, 152)),
        box((-5.2, BACK_WALL - 0.02, 0), (10.4, 0.1, 0.1), props.STEEL),
        *(box((x, -1.8, -0.01), (0.012, 4.8, 0.011), (146, 148, 148)) for x in (-3, -1, 1, 3)),
        box((-5.2, 0.62, 0), (4.0, 0.07, 0.002), yellow),
        box((-1.27, 0.62, 0), (0.07, 2.38, 0.002), yellow),
        box((0.3, 1.95, 0), (4.9, 0.07, 0.002), yellow),
        box((0.3, 1.95, 0), (0.07, 1.05, 0.002), yellow),
        box((-5.2, -0.95, 0), (10.4, 0.07, 0.002), yellow),
    ]
    furniture = [
        props.door((66, 104, 128)).placed((-0.5, BACK_WALL, 0)),
        props.first_aid_box().placed((-1.45, BACK_WALL - 0.06, 1.45)),
        props.extinguisher().placed((0.27, BACK_WALL - 0.09, 0.6)),
        props.tool_board(rng).placed((-2.7, BACK_WALL - 0.02, 1.5)),
        props.tool_chest((184, 48, 44)).placed((-3.5, BACK_WALL - 0.3, 0)),
        props.rack(3, rng).placed((0.62, BACK_WALL - 0.36, 0)),
        props.bench(1.6, 0.55, 0.88).placed((-2.4, 1.05, 0)),
        props.carton(0.32, 0.24, 0.17).placed((-2.25, 1.16, 0.88), 6),
        props.tote(0.32, (58, 112, 170)).placed((-2.95, 1.05, 0.88), 4),
        props.block(0, 0, 0, (0.21, 0.3, 0.006), props.PAPER).placed((-1.82, 1.0, 0.88), -14),
        props.pallet_of_cartons(1, rng).placed((2.75, 0.62, 0), 4),
        props.drum((44, 96, 160)).placed((-3.95, 1.9, 0)),
        props.cable(
            [(-1.68, 0.83), (-1.1, 0.6), (-0.7, 0.1), (-1.1, -0.45), (-2.2, -0.4), (-3.2, -0.6)],
            (226, 98, 30),
        ),
    ]
    return joined(shell + furniture)


def packer() -> Actor:
    script = Script(SEED + 1, at=(-2.3, 1.58), heading=-80, height=1.66)
    script.work(SECONDS)
    look = Look(
        Build(femininity=1, age=0.7, muscle=0.35, weight=0.4),
        skin=(226, 178, 150),
        hair=(92, 54, 32),
        bun=True,
        shirt=(40, 132, 128),
    )
    return Actor(look, script.motion("packer"))


def storeman() -> Actor:
    script = Script(SEED + 2, at=(1.15, 2.0), heading=-10, height=1.8)
    script.walk([(1.9, 1.9), (2.3, 1.7), (2.35, 1.3)], speed=0.8)
    script.move(("lean_over", 1.1), ("lean_over", 0.6), ("stand", 1.1))
    script.walk([(2.5, 1.35), (2.6, 1.6), (2.75, 1.95)], speed=0.6)
    script.work(SECONDS - script.seconds)
    look = Look(
        Build(weight=0.65),
        skin=(150, 104, 76),
        hair=(30, 26, 24),
        shirt=(84, 90, 100),
        vest=(206, 226, 48),
        hard_hat=(240, 240, 236),
        trousers=(44, 46, 52),
    )
    return Actor(look, script.motion("storeman"))


def faller() -> Actor:
    script = Script(SEED + 20, at=(-0.35, 2.55), heading=-100, height=1.78)
    script.gesture(1.4, ("hang", "talk"))
    script.walk([(-0.85, 1.4), (-1.25, 0.5), (-1.2, 0.1), (-0.85, -0.02)], speed=0.95, stop=False)
    fall_and_lie_still(script, "trip", SECONDS - script.seconds)
    look = Look(
        beard=True,
        shirt=(48, 70, 112),
        vest=(250, 120, 30),
        trousers=(58, 76, 108),
    )
    return Actor(look, script.motion("faller"))


def indoor_scene() -> Scene:
    camera = Camera.looking_at((0, -4.5, 2.6), (0, 0.7, 0.82), 60, (1280, 720))
    return Scene(workshop(), camera, (packer(), storeman(), faller()), SECONDS, raises=("fall",))


if __name__ == "__main__":
    film(indoor_scene(), CLIP, kbit_per_s=700)
