"""Handing a moving body to physics, with muscle tone, until it lies on the ground."""

from collections.abc import Sequence
from dataclasses import dataclass

import mujoco
import numpy as np

from standwatch.training.motion.body import (
    FIRST_HINGE,
    HEADING,
    HINGES,
    LIMITS,
    Prop,
    Z,
    from_qpos,
    to_qpos,
)
from standwatch.training.motion.key_poses import SPREAD
from standwatch.training.motion.motion import RATE, ease
from standwatch.training.motion.script import Script, wander

_STEPS_PER_FRAME = 6
_STIFFNESS = np.array([stiffness for _, _, stiffness in HINGES.values()], float)
# The centre of a pelvis or chest that rests on the ground is lower than this.
_DOWN = 0.24
_LONGEST_DESCENT = 2.6


@dataclass(frozen=True)
class Collapse:
    # The direction of the fall, in degrees to the left of straight ahead.
    bearing: float
    # The speed of the pelvis that way, in m/s, as the body starts to pivot on its feet.
    push: float
    # The postures that the muscles aim for on the way down, and the seconds to reach each.
    reactions: Sequence[str]
    reaction_time: float
    # From 0, limp, to 1, stiff: on the way down, and after landing.
    tone: float
    resting_tone: float
    resting_pose: str
    # From 0, a free fall, to 1. Drag on the pelvis stands in for the work of knees and hands.
    braking: float
    # How much the limbs move after landing.
    writhing: float
    slippery: bool
    props: Sequence[Prop]
    # The height of what the body lands on.
    ground: float


def collapse(script: Script, plan: Collapse, seconds_down: float) -> bool:
    """Add the fall to the script and mark it. False, with nothing added, if it did not end down."""
    model = script.body.model(plan.props)
    model.opt.timestep = 1 / (RATE * _STEPS_PER_FRAME)
    if plan.slippery:
        for foot in (model.geom("l_foot"), model.geom("r_foot")):
            foot.priority, foot.friction[0] = 2, 0.08
    data = mujoco.MjData(model)
    angle = np.radians(script.now[HEADING] + plan.bearing)
    direction = np.array([np.cos(angle), np.sin(angle), 0])
    _launch(script, model, data, direction, plan)

    size, weight = script.body.scale**4, 9.81 * model.body_mass.sum()
    targets = np.array([script.now, *map(script.pose, plan.reactions)])
    resting = script.pose(plan.resting_pose)
    resting += 2.5 * SPREAD * script.rng.normal(size=len(resting))
    frames_down = round(seconds_down * RATE)
    longest = round(_LONGEST_DESCENT * RATE)
    restless = plan.writhing * (SPREAD + 3) * wander(script.rng, longest + frames_down + 1)
    trunk, chest = model.body("trunk").id, model.site("chest").id
    states = []
    heights: list[tuple[float, float]] = []
    landed = None
    target = script.now
    for frame in range(longest + frames_down + 1):
        if landed is None:
            progress = min((frame + 1) / RATE / plan.reaction_time, len(targets) - 1)
            reached = min(int(progress), len(targets) - 2)
            target = targets[reached] + (progress - reached) * np.diff(targets, axis=0)[reached]
            aim, settled = target, 0.0
        else:
            settled = float(ease(np.array((frame - landed) / (0.8 * RATE))))
            aim = target + settled * (resting + restless[frame] - target)
        tone = plan.tone + settled * (plan.resting_tone - plan.tone)
        model.qpos_spring[7:] = np.radians(np.clip(aim[FIRST_HINGE:], *LIMITS))
        model.jnt_stiffness[1:] = size * tone * _STIFFNESS
        model.dof_damping[6:] = size * _STIFFNESS * (0.012 + 0.07 * tone + 0.05 * plan.braking)
        drag = weight * plan.braking * (1 - settled) * (data.qvel[2] < 0)
        model.dof_damping[2:6] = drag * np.array([1.3, 0.09, 0.09, 0.03])
        # A steady lean, so that the body does not balance on its knees or in a crouch.
        data.xfrc_applied[trunk, :3] = 0.09 * weight * (1 - settled) * direction
        mujoco.mj_step(model, data, _STEPS_PER_FRAME)
        states.append(data.qpos.copy())
        heights.append((data.qpos[2] - plan.ground, data.site_xpos[chest, 2] - plan.ground))
        # Hips alone on a thick mattress are only sitting.
        lowest = heights[-1][1] if plan.ground > 0.2 else min(heights[-1])
        if landed is None and lowest < _DOWN * script.body.scale:
            landed = frame
        if frame >= (longest if landed is None else landed + frames_down):
            break
    # Hips left high in the air are a pose that a ragdoll can hold and a person does not.
    if landed is None or heights[-1][0] > _DOWN * script.body.scale:
        return False
    middle = np.mean(heights, axis=1)
    lost = int(np.argmax(middle < middle[0] - 0.02))
    script.fall = (script.seconds + lost / RATE, script.seconds + (landed + 2) / RATE)
    script.poses = np.vstack([script.poses, from_qpos(np.array(states), plan.ground)])
    script.perch = 0
    return True


def _launch(
    script: Script,
    model: mujoco.MjModel,
    data: mujoco.MjData,
    direction: np.ndarray,
    plan: Collapse,
) -> None:
    """Carry the script's last pose and velocity over, and add the loss of balance."""
    before, data.qpos = to_qpos(script.poses[[max(len(script.poses) - 2, 0), -1]])
    mujoco.mj_differentiatePos(model, data.qvel, 1 / RATE, before, data.qpos)
    data.qvel[6:] *= 0.5
    if plan.slippery:
        tipping = 2 * plan.push
    else:
        data.qvel[:3] += plan.push * direction
        tipping = data.qvel[:3] @ direction / max(script.now[Z], 0.7)
    mujoco.mj_kinematics(model, data)
    data.qvel[3:6] += (
        tipping * np.cross([0, 0, 1], direction) @ data.body("pelvis").xmat.reshape(3, 3)
    )
