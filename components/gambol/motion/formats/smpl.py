"""SMPL, SMPL-H and SMPL-X poses: a rotation vector for each joint, the body's 22 first.

No body model is needed, since the poses go on a skeleton of average shape.
"""

from pathlib import Path

import numpy as np

from gambol.errors import InputError
from gambol.motion import body
from gambol.motion.formats.npz import Archive
from gambol.motion.motion import Motion
from gambol.motion.rig import to_local
from gambol.motion.rotations import arc, from_rotation_vectors, to_rotation_vectors
from gambol.motion.skeleton import HUMANML3D, Floats

# SMPL's limbs are not straight at rest. These are the left bones that end at each joint.
_REST_BONES_M = {
    "knee": (0.04, -0.38, 0.0),
    "ankle": (-0.015, -0.41, -0.04),
    "foot": (0.03, -0.055, 0.125),
    "shoulder": (0.105, 0.038, -0.011),
    "elbow": (0.257, -0.014, -0.026),
    "wrist": (0.26, 0.009, -0.005),
}
_REST_PELVIS_M = (0, -0.223, 0.028)
# SMPL-X has its own rest pose, in which the arms slope down.
_SMPL_X_BONES_M = {
    "hip": (0.06, -0.1, -0.025),
    "knee": (0.05, -0.37, -0.01),
    "ankle": (-0.03, -0.405, -0.025),
    "foot": (0.045, -0.06, 0.12),
    "spine1": (0, 0.11, -0.03),
    "spine2": (0, 0.13, -0.005),
    "spine3": (0, 0.05, 0.03),
    "neck": (0, 0.165, -0.03),
    "head": (0, 0.16, 0.02),
    "collar": (0.045, 0.085, -0.01),
    "shoulder": (0.11, 0.055, -0.015),
    "elbow": (0.26, -0.055, -0.035),
    "wrist": (0.25, 0.01, -0.01),
}
_SMPL_X_PELVIS_M = (0, -0.35, 0.01)

_BODY = 3 * HUMANML3D.joint_count
_SMPL_X_WIDTH = 165
_POSE_WIDTHS = (_BODY, 72, 156, _SMPL_X_WIDTH)
_SMPL_X_KEYS = {"pose_jaw", "jaw_pose", "expression", "expressions"}
_AMASS_KEYS = {"dmpls", "marker_data", "surface_model_type"}
_MOTION_X_TRAVEL = slice(309, 312)
_BLOCK_FRAMES = 5000


def write_npz(motion: Motion, path: Path) -> None:
    skeleton = motion.skeleton
    if skeleton != HUMANML3D:
        raise InputError("SMPL poses need the 22-joint skeleton, not KIT's. Write a .bvh or .glb.")
    animation = motion.animation()
    world = animation.world_rotations.copy()
    for joint, name in enumerate(skeleton.joint_names):
        if bone := _REST_BONES_M.get(body.part(name)):
            theirs = _sided(bone, name)
            world[:, skeleton.parents[joint]] @= arc(theirs, animation.rig.offsets[joint])
    poses = np.zeros((len(motion), 24, 3), np.float32)
    poses[:, :22] = to_rotation_vectors(to_local(world, skeleton.parents))
    with path.open("wb") as file:
        np.savez(
            file,
            poses=poses.reshape(len(motion), -1),
            trans=motion.joints[:, 0] - np.array(_REST_PELVIS_M, np.float32),
            betas=np.zeros(10, np.float32),
            gender="neutral",
            mocap_framerate=motion.fps,
            joints=motion.joints,
        )


def is_amass(archive: Archive) -> bool:
    """AMASS is Z up, even where the body lies on the floor."""
    return not _AMASS_KEYS.isdisjoint(archive.entries)


def archive_joints(archive: Archive) -> Floats:
    """[T, 22, 3] in metres and in the file's axes."""
    poses, travel = _poses(archive), archive.numbers("trans", "transl", "translation")
    if poses is None or travel is None:
        raise InputError(
            f"{archive.path} holds no motion. Save `joints`, or SMPL's `trans` with `poses`, or "
            "with `root_orient` and `pose_body`."
        )
    if not poses.size or poses.shape[1] not in _POSE_WIDTHS or travel.shape != (len(poses), 3):
        raise InputError(
            f"{archive.path} has poses shaped {poses.shape} and travel shaped {travel.shape}. Save "
            "(frames, 66), 72, 156 or 165 rotation vector values, and (frames, 3)."
        )
    is_smpl_x = poses.shape[1] == _SMPL_X_WIDTH or not _SMPL_X_KEYS.isdisjoint(archive.entries)
    return _joints(poses, travel, is_smpl_x)


def motion_x_joints(rows: Floats) -> Floats:
    """Motion-X's [T, 322] parameters as [T, 22, 3]."""
    return _joints(rows, rows[:, _MOTION_X_TRAVEL], is_smpl_x=True)


def _poses(archive: Archive) -> Floats | None:
    """[T, values], from one array or from the root's and the body's."""
    parts = [archive.numbers("poses", "pose")]
    if parts[0] is None:
        root_keys, body_keys = ("root_orient", "global_orient"), ("pose_body", "body_pose")
        parts = [archive.numbers(*root_keys), archive.numbers(*body_keys)]
    rows = [p.reshape(len(p), -1) for p in parts if p is not None and p.ndim and p.size]
    whole = len(rows) == len(parts) and len(rows[0]) == len(rows[-1])
    return np.hstack(rows) if whole else None


def _joints(poses: Floats, travel: Floats, is_smpl_x: bool) -> Floats:
    offsets = body.standard_offsets(HUMANML3D)
    for joint, name in enumerate(HUMANML3D.joint_names):
        if bone := (_SMPL_X_BONES_M if is_smpl_x else _REST_BONES_M).get(body.part(name)):
            offsets[joint] = _sided(bone, name)
    rig = body.own_rig(offsets, HUMANML3D)
    # The body turns about its pelvis, which is not at the model's origin.
    hips = travel + (_SMPL_X_PELVIS_M if is_smpl_x else _REST_PELVIS_M)
    joints = np.empty((len(poses), HUMANML3D.joint_count, 3), np.float32)
    for start in range(0, len(poses), _BLOCK_FRAMES):
        block = slice(start, start + _BLOCK_FRAMES)
        vectors = poses[block, :_BODY].reshape(joints[block].shape)
        joints[block] = body.animated(rig, from_rotation_vectors(vectors), hips[block], 1).positions
    return joints


def _sided(left_bone: tuple[float, ...], joint_name: str) -> Floats:
    return np.array(left_bone) * (body.SIDES.get(joint_name.partition("_")[0], 1), 1, 1)
