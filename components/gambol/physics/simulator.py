"""The black box that training sees, and MuJoCo behind it."""

import logging
import os
from typing import Protocol

import mujoco
import numpy as np
from mujoco.rollout import Rollout
from scipy.spatial.transform import Rotation

from gambol.motion.rotations import (
    length,
    to_quaternions,
    turn,
    unit,
)
from gambol.motion.skeleton import Floats
from gambol.physics.humanoid import (
    ANGLES,
    ASSIST_CAP,
    CONTROL_HZ,
    HINGES,
    SKELETON,
    Humanoid,
    Poses,
)
from gambol.physics.mjcf import SUBSTEPS, TO_MUJOCO, mjcf
from gambol.physics.poses import facing, heading_of

log = logging.getLogger(__name__)

_FASTEST = 200.0
"""In m/s or rad/s. Only a simulation that has blown up moves faster."""


class Simulator(Protocol):
    """Steps any number of separate bodies. A body's state is one row, which callers never read."""

    def start(self, poses: Poses, later: Poses) -> Floats:
        """Bodies in these poses, moving so as to reach `later` in one control step."""

    def step(self, states: Floats, actions: Floats) -> Floats:
        """The states one control step on. That of a body whose simulation diverged is NaN."""

    def read(self, states: Floats) -> tuple[Poses, Floats]:
        """Each body's pose, and its [VELOCITY_WIDTH] velocities in its heading's axes."""


class MujocoSimulator:
    """A state is MuJoCo's time, `qpos` and `qvel`."""

    def __init__(self, humanoid: Humanoid) -> None:
        self.mjcf = mjcf(humanoid)
        self.model = model = mujoco.MjModel.from_xml_string(self.mjcf)
        self.qpos, self.qvel = slice(1, 1 + model.nq), slice(1 + model.nq, None)
        threads = _threads()
        self.data = [mujoco.MjData(model) for _ in range(threads)]
        self._pool, self._alone = Rollout(nthread=threads * (threads > 1)), Rollout(nthread=0)
        joints = [model.joint(SKELETON.joint_names[joint]) for joint, _ in ANGLES]
        starts = np.array([joint.qposadr[0] for joint in joints])
        self._is_hinge = np.array([joint in HINGES for joint, _ in ANGLES])
        self._hinges = starts[self._is_hinge]
        self._balls = starts[~self._is_hinge][::3, None] + np.arange(4)
        self._rates = [j.dofadr[0] + axis for j, (_, axis) in zip(joints, ANGLES, strict=True)]
        # MuJoCo would print to standard output, and leave a log in the current folder.
        mujoco.set_mju_user_warning(log.debug)

    def start(self, poses: Poses, later: Poses) -> Floats:
        first, second = self._positions(poses), self._positions(later)
        velocities = np.empty((len(first), self.model.nv))
        for velocity, here, there in zip(velocities, first, second, strict=True):
            mujoco.mj_differentiatePos(self.model, velocity, 1 / CONTROL_HZ, here, there)
        return np.concatenate([np.zeros((len(first), 1)), first, velocities], 1)

    def step(self, states: Floats, actions: Floats) -> Floats:
        controls = self.controls(states, actions)[:, None].repeat(SUBSTEPS, 1)
        pool, data = (self._pool, self.data) if len(states) > 1 else (self._alone, self.data[:1])
        after = pool.rollout(self.model, data, states, controls)[0][:, -1]
        # After a fault MuJoCo resets the body and stops it, which shows only in its clock.
        on_time = np.abs(after[:, 0] - states[:, 0] - 1 / CONTROL_HZ) < 1e-6
        sound = on_time & (np.abs(after[:, self.qvel]) < _FASTEST).all(1)
        sound &= np.isfinite(after).all(1) & np.isfinite(actions).all(1)
        return np.where(sound[:, None], after, np.nan)

    def read(self, states: Floats) -> tuple[Poses, Floats]:
        qpos, qvel = states[:, self.qpos], states[:, self.qvel]
        rotations, axes = self._pelvis_and_heading(states)
        balls = qpos[:, self._balls]
        balls *= np.where(balls[..., :1] < 0, -1, 1)
        sizes = 2 * np.arctan2(length(balls[..., 1:]), balls[..., 0])
        angles = np.empty((len(states), len(ANGLES)))
        angles[:, self._is_hinge] = qpos[:, self._hinges]
        angles[:, ~self._is_hinge] = (unit(balls[..., 1:]) * sizes[..., None]).reshape(
            len(qpos), -1
        )
        velocities = [
            turn(axes.mT, qvel[:, :3] @ TO_MUJOCO),
            turn(axes.mT @ rotations, qvel[:, 3:6]),
            qvel[:, self._rates],
        ]
        return Poses(qpos[:, :3] @ TO_MUJOCO, rotations, angles), np.concatenate(velocities, 1)

    def controls(self, states: Floats, actions: Floats) -> Floats:
        """MuJoCo's `ctrl`: the force in world axes, the torque in the pelvis's, the targets."""
        rotations, axes = self._pelvis_and_heading(states)
        assist = actions[:, :6].reshape(-1, 2, 3).astype(float)
        assist = ASSIST_CAP * assist / np.maximum(length(assist), 1)[..., None] @ axes.mT
        force, torque = assist[:, 0] @ TO_MUJOCO.T, turn(rotations.mT, assist[:, 1])
        return np.concatenate([force, torque, actions[:, 6:]], 1)

    def _pelvis_and_heading(self, states: Floats) -> tuple[Floats, Floats]:
        pelvis = Rotation.from_quat(states[:, self.qpos][:, 3:7], scalar_first=True)
        rotations = TO_MUJOCO.T @ pelvis.as_matrix()
        return rotations, facing(heading_of(rotations))

    def _positions(self, poses: Poses) -> Floats:
        qpos = np.empty((len(poses.root), self.model.nq))
        qpos[:, :3] = poses.root @ TO_MUJOCO.T
        qpos[:, 3:7] = to_quaternions((TO_MUJOCO @ poses.turn)[None])[0]
        qpos[:, self._hinges] = poses.angles[:, self._is_hinge]
        vectors = poses.angles[:, ~self._is_hinge].reshape(len(qpos), -1, 3)
        halves = length(vectors)[..., None] / 2
        qpos[:, self._balls] = np.concatenate([np.cos(halves), unit(vectors) * np.sin(halves)], -1)
        return qpos


def _threads() -> int:
    """OMP_NUM_THREADS, which the pipeline sets to a stage's share of the cores, or else all."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, int(asked)) if asked.isdecimal() else os.cpu_count() or 1
