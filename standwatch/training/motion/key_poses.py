"""Named postures, as the angles of `body.CHANNELS` that differ from standing.

A limb's angle without `l_` or `r_` sets both sides. An arm hangs straight down where `shoulder`
equals `pitch` plus `bend`.
"""

import numpy as np

from standwatch.training.motion.body import CHANNELS, INDEX, LIMB_HINGES


def _angles(text: str) -> dict[str, float]:
    return {name: float(value) for name, value in (pair.split("=") for pair in text.split())}


_POSES = {
    "stand": "arm_out=7 elbow=14 hip=2 knee=4 leg_out=3 leg_turn=6",
    "rest_on_leg": "lean=-3 side=5 l_hip=12 l_knee=22 l_leg_out=9 r_leg_out=-2",
    "dip": "pitch=14 bend=8 hip=42 knee=48 shoulder=25 elbow=30",
    "half_squat": "pitch=28 bend=12 nod=-15 hip=84 knee=84 leg_out=9 shoulder=50 elbow=35",
    "squat": "pitch=22 bend=22 nod=-15 hip=118 knee=135 leg_out=16 shoulder=65 elbow=50",
    "squat_reach": "pitch=38 bend=30 hip=126 knee=130 leg_out=18 shoulder=85 elbow=15",
    "lean_over": "pitch=30 bend=20 hip=42 knee=14 shoulder=65 elbow=35",
    "bend": "pitch=66 bend=36 nod=-15 hip=84 knee=22 leg_out=7 shoulder=105 elbow=10",
    "toe_touch": "pitch=85 bend=52 hip=95 knee=6 shoulder=125 elbow=5",
    "stoop": "pitch=56 bend=34 nod=-15 hip=114 knee=78 leg_out=12 r_shoulder=100 l_shoulder=50 "
    "l_elbow=60",
    "golfer_reach": "pitch=78 bend=22 l_hip=98 l_knee=28 r_hip=20 r_knee=25 r_shoulder=105",
    "reach_up": "bend=-6 nod=-25 shoulder=155 elbow=20",
    "lunge": "pitch=6 l_hip=85 l_knee=85 r_hip=-12 r_knee=70 shoulder=5 elbow=60",
    "half_kneel": "pitch=10 bend=10 l_hip=98 l_knee=92 r_hip=6 r_knee=92 shoulder=35 elbow=40",
    "tie_shoe": "pitch=42 bend=42 l_hip=128 l_knee=105 r_hip=75 r_knee=122 shoulder=85 elbow=25 "
    "arm_out=0",
    "kneel": "pitch=6 bend=6 hip=10 knee=94 shoulder=15 elbow=25",
    "heel_sit": "pitch=6 bend=14 hip=68 knee=152 shoulder=30 elbow=35",
    "kneel_work": "pitch=45 bend=30 hip=95 knee=140 shoulder=95 elbow=35",
    "all_fours": "pitch=72 bend=10 nod=-25 hip=78 knee=96 shoulder=88 elbow=8",
    "crawl_left": "pitch=72 bend=10 nod=-30 l_hip=98 l_knee=116 r_hip=55 r_knee=75 l_shoulder=68 "
    "r_shoulder=105",
    "crawl_right": "pitch=72 bend=10 nod=-30 r_hip=98 r_knee=116 l_hip=55 l_knee=75 r_shoulder=68 "
    "l_shoulder=105",
    "plank": "pitch=72 nod=-15 hip=4 knee=2 shoulder=72 elbow=4 arm_out=12",
    "plank_low": "pitch=85 nod=-15 hip=3 knee=2 shoulder=-5 elbow=100 arm_out=35",
    "front_on_elbows": "pitch=86 bend=-22 nod=-20 hip=0 knee=8 shoulder=70 elbow=85",
    "front": "pitch=90 look=55 hip=2 knee=6 shoulder=8 arm_out=20",
    "front_arms_up": "pitch=90 look=50 hip=2 knee=6 shoulder=5 arm_out=100 arm_turn=78 elbow=95",
    "side_sit": "pitch=64 spin=84 side=-28 twist=-15 bend=10 hip=80 knee=130 leg_out=0 "
    "r_shoulder=30 r_arm_out=35 l_shoulder=45 l_arm_out=-10",
    "side": "pitch=87 spin=84 bend=14 hip=42 knee=68 leg_out=-2 shoulder=62 elbow=75 "
    "l_arm_out=-20 r_arm_out=0",
    "hand_behind": "pitch=-10 bend=32 hip=106 knee=130 leg_out=10 r_shoulder=-15 l_shoulder=55",
    "floor_sit": "pitch=-25 bend=30 hip=108 knee=98 leg_out=10 shoulder=45 elbow=35",
    "long_sit": "pitch=-24 bend=32 hip=67 knee=6 leg_out=9 shoulder=22 elbow=35",
    "lean_on_hands": "pitch=-42 bend=16 nod=15 hip=56 knee=18 leg_out=8 shoulder=-45 elbow=8 "
    "arm_out=16",
    "cross_legged": "pitch=-12 bend=24 hip=92 knee=135 leg_out=42 leg_turn=72 shoulder=28 elbow=35",
    "back_on_elbows": "pitch=-72 bend=26 nod=22 hip=42 knee=50 shoulder=-42 elbow=85 arm_out=16",
    "back": "pitch=-90 hip=2 knee=6 leg_out=6 shoulder=-4 arm_out=18",
    "back_knees_up": "pitch=-90 hip=52 knee=104 shoulder=0 elbow=85 arm_turn=-65 arm_out=20",
    "back_arms_up": "pitch=-90 l_hip=45 l_knee=92 arm_out=110 arm_turn=80 elbow=115",
    "back_to_side": "pitch=-88 spin=82 bend=14 hip=45 knee=70 leg_out=-2 shoulder=60 elbow=75 "
    "r_arm_out=-20 l_arm_out=0",
    "crunch": "pitch=-38 bend=42 nod=15 hip=98 knee=102 shoulder=45 elbow=120 arm_turn=-40",
    "sit_down": "pitch=26 bend=14 nod=-15 hip=106 knee=94 leg_out=7 shoulder=35 elbow=40",
    "chair": "pitch=-6 bend=12 hip=82 knee=88 leg_out=8 shoulder=18 elbow=55 arm_turn=-20",
    "chair_forward": "pitch=18 bend=28 hip=106 knee=92 leg_out=14 shoulder=45 elbow=85",
    "desk_slump": "pitch=25 bend=42 nod=25 hip=112 knee=92 shoulder=135 elbow=105 arm_turn=-65 "
    "arm_out=25",
    "chair_reach": "pitch=38 bend=48 side=14 hip=124 knee=88 leg_out=18 r_shoulder=95 "
    "l_shoulder=45 l_elbow=80",
    "sofa": "pitch=-30 bend=16 nod=12 hip=70 knee=72 leg_out=10 shoulder=0 arm_out=22 elbow=50",
    "low_sofa": "pitch=-38 bend=20 nod=14 hip=78 knee=74 leg_out=12 shoulder=5 arm_out=25 elbow=50",
    "recline": "pitch=-52 bend=20 nod=18 hip=36 knee=42 leg_out=8 shoulder=-5 elbow=70 "
    "arm_turn=-45",
    "bed_elbow": "lean=48 side=-10 bend=12 hip=78 knee=86 r_arm_out=45 r_elbow=75 l_shoulder=35",
    "bed_side": "lean=88 bend=12 hip=55 knee=76 leg_out=-2 shoulder=55 elbow=85 l_arm_out=-18 "
    "r_arm_out=0",
    "bed_back": "lean=88 spin=86 nod=14 hip=8 knee=14 elbow=50 arm_turn=-50 arm_out=14",
    "lurch_left": "pitch=24 bend=16 nod=-20 l_hip=68 l_knee=48 r_hip=-2 r_knee=35 shoulder=50 "
    "arm_out=38 elbow=40",
    "lurch_right": "pitch=20 bend=14 nod=-20 r_hip=60 r_knee=45 l_hip=-4 l_knee=42 l_shoulder=65 "
    "r_shoulder=15 arm_out=42 elbow=40",
    "reel_left": "pitch=-8 bend=12 l_hip=18 l_knee=20 r_hip=-20 r_knee=22 shoulder=45 arm_out=35",
    "reel_right": "pitch=-8 bend=14 r_hip=20 r_knee=24 l_hip=-20 l_knee=22 shoulder=30 arm_out=50",
    "sway_wide": "lean=8 side=8 hip=16 knee=24 r_leg_out=26 l_leg_out=4 arm_out=38 elbow=35",
    "sway_narrow": "lean=11 side=5 hip=16 knee=26 r_leg_out=8 l_leg_out=-10 arm_out=28 elbow=35",
    "high_stool": "pitch=-2 bend=8 hip=58 knee=70 leg_out=12 shoulder=15 elbow=50 arm_turn=-20",
    "legs_crossed": "pitch=-12 bend=14 l_hip=98 l_knee=80 l_leg_out=-14 l_leg_turn=25 r_hip=76 "
    "r_knee=88 shoulder=15 elbow=60 arm_turn=-35",
    "feet_tucked": "pitch=2 bend=12 hip=80 knee=112 leg_out=8 shoulder=20 elbow=60 arm_turn=-20",
    "legs_out": "pitch=-18 bend=16 hip=52 knee=28 leg_out=5 shoulder=5 elbow=55 arm_turn=-30",
    "boxer": "pitch=6 bend=6 spin=-15 l_hip=32 l_knee=26 r_hip=-2 r_knee=22 leg_out=10",
    "knee_up": "pitch=-4 l_hip=72 l_knee=95 r_hip=6 r_knee=14 arm_out=22 elbow=60",
    "leg_back": "pitch=8 l_hip=-15 l_knee=70 r_hip=26 r_knee=22 arm_out=28 l_shoulder=30",
    "front_kick": "pitch=-16 bend=12 l_hip=72 l_knee=10 r_hip=-6 r_knee=14 arm_out=28 elbow=55 "
    "l_shoulder=-15 r_shoulder=30",
    "side_kick": "lean=32 side=-12 l_leg_out=44 l_hip=25 l_knee=10 r_leg_out=30 r_hip=12 "
    "r_knee=16 arm_out=28 elbow=75",
    # What a falling body aims for. Only their hinges count.
    "brace": "bend=5 nod=-25 hip=32 knee=45 shoulder=85 elbow=30 arm_out=18",
    "catch_step": "bend=12 nod=-25 l_hip=62 l_knee=58 r_hip=-5 r_knee=35 shoulder=75 elbow=30 "
    "arm_out=25",
    "reach_back": "bend=28 nod=28 hip=62 knee=62 shoulder=-38 elbow=20 arm_out=28",
    "flail": "bend=16 nod=25 l_hip=58 l_knee=15 r_hip=25 r_knee=45 shoulder=55 arm_out=60 elbow=40",
    "reach_aside": "bend=14 side=-14 hip=42 knee=66 r_arm_out=55 r_shoulder=20 l_shoulder=55 "
    "elbow=30",
    "buckle": "bend=25 nod=30 hip=62 knee=118 shoulder=15 elbow=20",
    "knees_first": "bend=8 hip=22 knee=108 shoulder=40 elbow=30",
}
KEY_POSES = {name: _angles(_POSES["stand"]) | _angles(text) for name, text in _POSES.items()}

# What one arm does while the rest of the body holds its posture.
_GESTURES = {
    "hang": "shoulder=0 arm_out=7 arm_turn=0 elbow=14",
    "talk": "shoulder=18 arm_out=16 arm_turn=15 elbow=88",
    "point": "shoulder=82 arm_out=20 arm_turn=0 elbow=12",
    "wave": "shoulder=35 arm_out=65 arm_turn=70 elbow=100",
    "face": "shoulder=45 arm_out=8 arm_turn=-32 elbow=138",
    "head": "shoulder=115 arm_out=35 arm_turn=-30 elbow=125",
    "hip": "shoulder=-25 arm_out=38 arm_turn=-55 elbow=90",
    "fold": "shoulder=20 arm_out=6 arm_turn=-68 elbow=105",
    "work": "shoulder=32 arm_out=10 arm_turn=-20 elbow=68",
    "shelf": "shoulder=135 arm_out=12 arm_turn=0 elbow=28",
}
GESTURES = {name: _angles(text) for name, text in _GESTURES.items()}

_SIDEWAYS = ("lean", "spin", "side", "twist", "tilt", "look")
_TRUNK_SPREAD = {"bend": 4, "side": 2.5, "twist": 5, "nod": 7, "tilt": 4, "look": 12}
_LIMB_SPREAD = {"shoulder": 8, "arm_out": 5, "arm_turn": 10, "elbow": 11, "hip": 2, "leg_out": 2.5}
_LIMB_SPREAD |= {"leg_turn": 5, "knee": 2.5}


def channels(angles: dict[str, float], mirrored: bool = False) -> np.ndarray:
    row = np.zeros(len(CHANNELS))
    sides = {"l_": "r_", "r_": "l_"} if mirrored else {}
    for name, value in angles.items():
        if name in LIMB_HINGES:
            row[[INDEX[f"l_{name}"], INDEX[f"r_{name}"]]] = value
        else:
            row[INDEX[sides.get(name[:2], name[:2]) + name[2:]]] = (
                -value if mirrored and name in _SIDEWAYS else value
            )
    return row


# How far each angle differs from one performance of a posture to the next: a standard deviation.
SPREAD = channels({**_TRUNK_SPREAD, **_LIMB_SPREAD})
