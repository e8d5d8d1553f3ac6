"""SMPL-style poses in .npz: a rotation vector for each of SMPL's 24 joints, Y up."""

import zipfile
from pathlib import Path

import numpy as np

from gambol.errors import InputError
from gambol.motion import body
from gambol.motion.limits import MAX_FILE_BYTES, check_fps
from gambol.motion.motion import Motion
from gambol.motion.rig import to_local
from gambol.motion.rotations import arc, to_rotation_vectors
from gambol.motion.skeleton import HUMANML3D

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


def write_npz(motion: Motion, path: Path) -> None:
    skeleton = motion.skeleton
    if skeleton != HUMANML3D:
        raise InputError("SMPL poses need the 22-joint skeleton, not KIT's. Write a .bvh or .glb.")
    animation = motion.animation()
    world = animation.world_rotations.copy()
    for joint, name in enumerate(skeleton.joint_names):
        if bone := _REST_BONES_M.get(body.part(name)):
            theirs = np.array(bone) * (body.SIDES[name.partition("_")[0]], 1, 1)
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


def read_npz(path: Path) -> Motion:
    """Read back the joints that `write_npz` stores beside the poses."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_FILE_BYTES:
                raise ValueError
        with np.load(path, allow_pickle=False) as arrays:
            motion = Motion(arrays["joints"], float(arrays["mocap_framerate"]))
    except Exception as error:  # A damaged archive or array header fails in many ways.
        raise InputError(
            f"{path} does not hold whole `joints` and `mocap_framerate` arrays of up to "
            f"{MAX_FILE_BYTES >> 20} MB, as Gambol writes them. Save the joints as .npy."
        ) from error
    check_fps(motion.fps, f"The frame rate of {path}")
    return motion
