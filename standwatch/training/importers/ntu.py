"""NTU RGB+D 60 and 120, as Kinect's .skeleton text files."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from standwatch.risk.layouts import NTU25
from standwatch.risk.skeleton_file import Header, Recording, check_crowd
from standwatch.training.importers.people import RATE, of_tracks, with_confidence
from standwatch.training.labels import labelled
from standwatch.training.motion.formats.take import reading

NAME = re.compile(r"S(\d{3})C(\d{3})P(\d{3})R\d{3}A(\d{3})")

ACTIONS = """
drink eat brush_teeth brush_hair drop pick_up throw sit_down stand_up clap
read write tear_paper put_on_jacket take_off_jacket put_on_shoe take_off_shoe put_on_glasses
take_off_glasses put_on_hat
take_off_hat cheer wave kick_something reach_into_pocket hop jump phone_call play_with_phone type
point_at_something selfie check_time rub_hands bow shake_head wipe_face salute palms_together
cross_hands
sneeze stagger fall headache chest_pain back_pain neck_pain nausea fan_self punch
kick push pat_on_back point_at_someone hug give touch_pocket shake_hands walk_towards walk_apart
put_on_headphones take_off_headphones shoot_at_basket bounce_ball swing_bat juggle hush flick_hair
thumb_up thumb_down
ok_sign victory_sign staple count_money cut_nails cut_paper snap_fingers open_bottle sniff squat
toss_coin fold_paper ball_up_paper play_magic_cube cream_face cream_hand put_on_bag take_off_bag
put_into_bag take_out_of_bag
open_box move_heavy_object shake_fist throw_up_hat hands_up cross_arms arm_circles arm_swings
run_on_spot butt_kicks
cross_toe_touch side_kick yawn stretch blow_nose hit_with_object wield_knife knock_over grab
shoot_with_gun
step_on_foot high_five toast carry_together take_photo follow whisper exchange support
rock_paper_scissors
""".split()  # noqa: SIM905

# fmt: off
_TRAINING_PEOPLE = frozenset({
    1, 2, 4, 5, 8, 9, 13, 14, 15, 16, 17, 18, 19, 25, 27, 28, 31, 34, 35, 38, 45, 46, 47, 49, 50,
    52, 53, 54, 55, 56, 57, 58, 59, 70, 74, 78, 80, 81, 82, 83, 84, 85, 86, 89, 91, 92, 93, 94, 95,
    97, 98, 100, 103,
})
# fmt: on


def described(name: str, layout: str) -> tuple[Header, str]:
    """The header and the action that a clip's name implies. Its tags are the standard splits."""
    if not (match := NAME.match(name)) or not 1 <= int(match[4]) <= len(ACTIONS):
        raise ValueError("its name is not of the form S001C001P001R001A001")
    setup, camera, person, action = map(int, match.groups())
    trains = {"xsub": person in _TRAINING_PEOPLE, "xview": camera != 1, "xset": setup % 2 == 0}
    tags = {protocol: "train" if it else "test" for protocol, it in trains.items()}
    return Header(layout=layout, group=f"P{person:03}", tags=tags), ACTIONS[action - 1]


def read(path: Path) -> Recording:
    with reading(path, "NTU skeleton text"):
        header, action = described(path.name, NTU25.name)
        lines = iter(path.read_text(encoding="utf-8-sig").splitlines())
        frames = [_bodies(lines) for _ in range(int(next(lines)))]
        bodies = list(dict.fromkeys(body for frame in frames for body in frame))
        check_crowd(len(bodies))
        absent = np.zeros((len(NTU25.joints), 3), np.float32)
        positions = np.array([[frame.get(body, absent) for body in bodies] for frame in frames])
        skeletons = with_confidence(positions.reshape(len(frames), len(bodies), *absent.shape))
        # The sensor also finds bodies in chairs. The authors take the liveliest for the actor.
        order = sorted(range(len(bodies)), key=lambda body: -_liveliness(skeletons[:, body]))
        recording = of_tracks(header, np.arange(len(frames)) / RATE, skeletons[:, order[:2]])
    return labelled(recording, action, track=0)


def _bodies(lines: Iterator[str]) -> dict[str, np.ndarray]:
    """The next frame's, by their ids."""
    bodies = {}
    for _ in range(int(next(lines))):
        identity = next(lines).split()[0]
        joints = [next(lines).split()[:3] for _ in range(int(next(lines)))]
        if len(joints) != len(NTU25.joints):
            raise ValueError(f"a body has {len(joints)} joints")
        bodies[identity] = np.array(joints, np.float32)
    return bodies


def _liveliness(skeletons: np.ndarray) -> float:
    """How far the joints stray over time, summed, so that a brief ghost counts for little."""
    present = skeletons[skeletons[..., -1].any(axis=1), :, :-1]
    return float(present.std(axis=0).sum()) * len(present) if len(present) else 0
