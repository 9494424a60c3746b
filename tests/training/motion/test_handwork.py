import numpy as np
import pytest

from standwatch.errors import UsageError
from standwatch.training.motion.arm import elbow_and_wrist, reaching
from standwatch.training.motion.episodes import EPISODES, episode
from standwatch.training.motion.motion import RATE
from standwatch.training.motion.ordinary_life import ROOM_M, one_person, two_people
from standwatch.training.motion.script import Script


def during(motion, name):
    act = next(act for act in motion.acts if act.name == name)
    return motion.joints[round(act.start * RATE) : round(act.end * RATE)]


def test_an_arm_reaches_what_it_can_and_points_at_the_rest():
    targets = np.array([[0.3, 0.1, -0.2], [-0.1, 0.3, 0.3], [0.1, -0.1, 0.1], [2, 0, 0]])
    elbows, wrists = elbow_and_wrist(
        reaching(targets, np.array([0, 0.2, -1]), 0.3, 0.25), 0.3, 0.25
    )
    assert np.allclose(wrists, [*targets[:3], [0.55, 0, 0]], atol=1e-3)
    assert elbows[0, 2] < -0.2


@pytest.mark.parametrize("stance", ["stand", "sit", "walk"])
def test_a_call_keeps_either_hand_at_its_ear_in_any_stance(stance):
    hands = set()
    for seed in range(8):
        script = Script(seed)
        if stance == "walk":
            script.walk([(3, 0), (3, 3)])
            script.meanwhile("phone_call", 0)
        else:
            script.begin("chair" if stance == "sit" else "stand")
            script.perform("phone_call", 5)
        joints = during(script.motion("call"), "phone_ear")
        gaps = np.linalg.norm(joints[:, [9, 10]] - joints[:, [3, 4]], axis=-1).max(axis=0)
        assert gaps.min() < 0.32  # from the wrist, a hand and a phone away
        hands.add(gaps.argmin())
    assert hands == {0, 1}


def test_someone_who_nods_off_hangs_their_head_keeps_still_and_wakes():
    script = Script(1)
    script.sit()
    awake = script.motion("officer").joints[-1, 0]
    script.perform("nod_off", 10, sway=0.04)
    motion = script.motion("officer")
    nose = during(motion, "slumped")[:, 0]
    assert nose[:, 2].max() < awake[2] - 0.1
    assert np.ptp(nose, axis=0).max() < 0.03
    assert np.linalg.norm(motion.joints[-1, 0] - awake) < 0.01


def test_unknown_handwork_is_refused_with_a_suggestion():
    with pytest.raises(UsageError, match="phone_call"):
        Script(0).perform("phone_cal", 3)


def test_every_episode_is_smooth_and_has_its_acts_within_it():
    for seed, kind in enumerate(EPISODES):
        motion = episode(seed, kind)
        assert np.linalg.norm(np.diff(motion.joints, axis=0), axis=-1).max() * RATE < 20, kind
        assert all(0 <= a.start <= a.end <= motion.times[-1] + 1e-6 for a in motion.acts), kind


def test_parts_of_a_take_keep_their_acts_in_step():
    motion = episode(0, "smoke")
    first, second = motion.parts(len(motion.joints) // 2 + 1)
    last = motion.acts[-1]
    assert second.acts[-1].end == pytest.approx(last.end - len(first.joints) / RATE)


def test_ordinary_life_stays_in_the_room_and_holds_no_danger():
    people = [*one_person(1, 90), *two_people(4, 90)]
    for motion in people:
        assert len(motion.joints) == 90 * RATE + 1
        assert np.abs(motion.joints[..., :2]).max() < ROOM_M + 1.5
        assert not {act.name for act in motion.acts} & {"punch", "stagger", "slumped", "smoking"}
    assert np.linalg.norm(people[1].joints[:, 11] - people[2].joints[:, 11], axis=1).min() < 1.5
