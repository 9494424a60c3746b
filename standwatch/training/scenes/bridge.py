"""The bridge demos: an officer who yawns, nods off and wakes, and a phone call at the helm.

`python -m standwatch.training.scenes.bridge` renders them again.
"""

from dataclasses import replace

import numpy as np

from standwatch import configs
from standwatch.risk.skeleton_file import Label
from standwatch.training.camera import Camera
from standwatch.training.motion.body import INDEX
from standwatch.training.motion.hands import Hands
from standwatch.training.motion.key_poses import channels
from standwatch.training.motion.script import Script
from standwatch.training.scenes.acting import FaceScript
from standwatch.training.scenes.anatomy import JOINT, Build
from standwatch.training.scenes.filming import film
from standwatch.training.scenes.scene import Actor, Scene
from standwatch.training.scenes.wardrobe import Look
from standwatch.training.scenes.wheelhouse import CHAIR_AT, HELM_AT, wheelhouse

WATCH_CLIP = configs.SHIPPED / "demo" / "bridge.mp4"
PHONE_CLIP = WATCH_CLIP.with_stem("bridge-phone")
# Training never draws seeds this high.
SEED = 9_200_000
_AHEAD, _DAYLIGHT = -90, (-0.3, -1.0, 0.6)
_UNIFORM = Look(Build(age=0.8, weight=0.55), shirt=(150, 182, 214), trousers=(30, 36, 56))


def watch_scene() -> Scene:
    nods_off, wakes, seconds = 17.0, 65.0, 74.0
    script = Script(SEED, at=CHAIR_AT, heading=_AHEAD, height=1.72)
    script.begin("chair", elbow=18)
    script.poses[0, [INDEX[name] for name in ("nod", "look", "tilt", "twist")]] = -8, 0, 0, 0
    seated = script.now
    script.hold(nods_off, sway=0.3)
    script.move((seated + channels({"nod": 12, "tilt": 16, "side": 3}), 3), sway=0.05)
    script.hold(wakes - script.seconds, sway=0.12)
    script.move((seated, 0.5), (seated, 1))
    rises = script.seconds
    script.move(("sit_down", 0.7), ("stand", 1.0))
    script.hold(seconds - script.seconds)

    face = FaceScript(np.random.default_rng(SEED), seconds)
    face.yawn(2, 7)
    face.shut_eyes(8, 11)
    face.yawn(11.5, 16.5)
    face.shut_eyes(nods_off - 3, wakes)
    camera = Camera.looking_at((0.5, -1.85, 1.42), (0.6, 0, 1.13), 56, (896, 672))
    labels = (
        Label(name="sit", start=0, end=rises, track=0),
        Label(name="stand", start=rises + 1.7, end=seconds, track=0),
    )
    officer = Actor(_UNIFORM, script.motion("officer"), face)
    return Scene(wheelhouse(), camera, (officer,), seconds, _DAYLIGHT, labels, ("drowsy", "asleep"))


def phone_scene() -> Scene:
    seconds = 22.0
    script = Script(SEED + 1, at=HELM_AT, heading=_AHEAD, height=1.7)
    script.poses[0, [INDEX["look"], INDEX["twist"]]] = 0
    script.hold(seconds)
    hands = Hands(script.rng, seconds)
    hands.go(0.8, "free", "wheel")
    hands.stay(1.2)
    hands.go(1, hands.place("ear").moved((0.045, 0.08, 0.02)), "wheel", tilt=-6)
    with hands.doing("phone_ear"), hands.doing("controls"):
        hands.stay(15, 0.002, 1)
    hands.go(1, "free", "wheel")
    script.poses = hands.over(script.poses, script.body)
    script.acts += hands.acts
    motion = script.motion("helmsman")

    face = FaceScript(np.random.default_rng(SEED + 1), seconds)
    face.talk(3.5, 17.5)
    left, right = motion.joints[:, [JOINT["left_wrist"], JOINT["right_wrist"]], 2].max(axis=0)
    look = replace(
        _UNIFORM,
        build=Build(femininity=1, age=0.7, muscle=0.4),
        skin=(196, 146, 112),
        bun=True,
        hair=(120, 84, 50),
        phone_in="left" if left > right else "right",
    )
    x = HELM_AT[0] + (1.2 if left > right else -1.2)  # on the side of the phone
    camera = Camera.looking_at((x, -1.55, 1.7), (HELM_AT[0], 0, 1.15), 54, (896, 672))
    return Scene(
        wheelhouse(), camera, (Actor(look, motion, face),), seconds, _DAYLIGHT, (), ("phone",)
    )


if __name__ == "__main__":
    film(phone_scene(), PHONE_CLIP, fps=5, kbit_per_s=400)
    film(watch_scene(), WATCH_CLIP, fps=5, kbit_per_s=450)
