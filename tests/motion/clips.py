"""Motions and rigs for tests, made with SciPy and read with pybvh."""

import numpy as np
import pybvh
from scipy.spatial.transform import Rotation

from gambol.motion import body
from gambol.motion.motion import Motion
from gambol.motion.skeleton import HUMANML3D

CYCLE_S = 1.2


def posed(angles_deg, frames, skeleton=HUMANML3D):
    """Joints from the T-pose, given each joint's intrinsic XYZ angles."""
    offsets, turns, joints = body.standard_offsets(skeleton), [], []
    for name, parent, offset in zip(skeleton.joint_names, skeleton.parents, offsets, strict=True):
        angles = np.stack([np.zeros(frames) + a for a in angles_deg.get(name, (0, 0, 0))], -1)
        local = Rotation.from_euler("XYZ", angles, degrees=True)
        turns.append(turns[parent] * local if parent >= 0 else local)
        joints.append(joints[parent] + turns[parent].apply(offset) if turns[1:] else 0 * angles)
    return np.stack(joints, axis=1)


def walk(seconds=4.0, skeleton=HUMANML3D, speed_m_s=1.1):
    """A walk along +Z whose feet slide a little, as a model's do."""
    times = np.arange(round(seconds * skeleton.fps)) / skeleton.fps
    angles = {}
    for side, sign in body.SIDES.items():
        phase = 2 * np.pi * times / CYCLE_S + (sign < 0) * np.pi
        hip, knee = -10 - 20 * np.sin(phase), 15 + 45 * np.cos(phase).clip(0) ** 2
        angles[f"{side}_hip"], angles[f"{side}_knee"] = (hip, 0, 0), (knee, 0, 0)
        angles[f"{side}_ankle"] = (-0.8 * (hip + knee), 0, 0)
        angles[f"{side}_shoulder"] = (20 * np.sin(phase), 0, -75 * sign)
        angles[f"{side}_elbow"] = (0, -40 * sign, 0)
    joints = posed(angles, len(times), skeleton)
    joints[..., 0] += 0.02 * np.sin(2 * np.pi * times / CYCLE_S)[:, None]
    joints[..., 1] -= joints[..., 1].min(1, keepdims=True)
    joints[..., 2] += speed_m_s * times[:, None]
    return Motion(joints, skeleton.fps, skeleton)


def bvh_joints(path, names):
    bvh = pybvh.read_bvh_file(path)
    return bvh.joint_positions()[:, [bvh.joint_names.index(name) for name in names]]


def distances(a, b):
    return np.linalg.norm(a - b, axis=-1)


def degrees_between(a, b):
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b), axis=-1), (a * b).sum(-1)))
