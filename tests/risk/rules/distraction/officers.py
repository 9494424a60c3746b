"""A drawn officer, 400 pixels tall, whose arms and belongings a timeline chooses."""

from dataclasses import dataclass, field

import numpy as np

from standwatch.risk.observations import Health, Objects, Observations, People

SIZE = (1280, 720)
# In hundredths of the height, across from the middle and down from the crown.
_BODY = [(0, 7), (2, 5), (-2, 5), (4.5, 6), (-4.5, 6), (11, 18), (-11, 18)]
_BODY += [(12, 36), (-12, 36), (12, 51), (-12, 51), (6, 48), (-6, 48)]
_BODY += [(6, 72), (-6, 72), (6, 96), (-6, 96)]
ARMS = {  # the left elbow and wrist
    "down": [(12, 36), (12, 51)],
    "ear": [(13, 29), (7, 14)],
    "cuff at ear": [(15, 31.5), (8.7, 20)],  # as measured on a real call
    "slipped": [(13, 29), (12, 27)],
    "chin": [(6, 33), (1, 19)],
    "chin, aslant": [(11, 33), (5.5, 20)],
    "mouth": [(9, 30), (3, 16)],
    "forward": [(12, 36), (6, 33)],
    "hidden": [(12, 36), (12, 51)],
}


def skeleton(arm, x=400, height=400, both=False):
    points = np.array(_BODY, np.float32)
    points[[7, 9]] = ARMS[arm]
    if both:
        points[[8, 10]] = points[[7, 9]] * (-1, 1)
    joints = np.column_stack([points * height / 100 + (x, 100), np.ones(17)]).astype(np.float32)
    joints[[9, 10], 2] = arm != "hidden"
    return joints


def grip(arm, x=400):
    elbow, wrist = skeleton(arm, x)[[7, 9], :2]
    return wrist + 0.45 * (wrist - elbow)


def people(skeletons, tracks):
    if not len(tracks):
        return People.none()
    joints = np.array(skeletons)
    boxes = np.hstack([joints[..., :2].min(axis=1) - 25, joints[..., :2].max(axis=1) + 25])
    return People(np.array(tracks), boxes, np.full(len(tracks), 0.9, np.float32), joints)


def thing(label, place, score):
    box = np.hstack([np.subtract(place, 14), np.add(place, 14)])
    return Objects(np.array([label]), box[None].astype(np.float32), np.array([score], np.float32))


@dataclass(frozen=True)
class Stretch:
    seconds: float
    arm: str = "down"
    scores: dict = field(default_factory=dict)  # the recogniser's
    things: Objects = field(default_factory=Objects.none)
    places: dict = field(default_factory=lambda: {1: 400})  # by track
    health: Health = Health.OK
    both_arms: bool = False


def frames(stretches, rate, camera="bridge"):
    """Each frame with its stretch. Joints jitter, as a pose network's do."""
    rng, count = np.random.default_rng(5), 0
    for stretch in stretches:
        for _ in range(round(stretch.seconds * rate)):
            joints = [
                skeleton(stretch.arm, x, both=stretch.both_arms) for x in stretch.places.values()
            ]
            for each in joints:
                each[:, :2] += rng.normal(0, 1, (17, 2))
            t, count = count / rate, count + 1
            in_view = people(joints, list(stretch.places))
            yield Observations(camera, t, t, SIZE, in_view, stretch.things, stretch.health), stretch
