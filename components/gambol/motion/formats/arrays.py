"""Joint and feature arrays in, and joint tables out."""

from pathlib import Path

import numpy as np

from gambol.errors import InputError
from gambol.motion.axes import looks_normalised
from gambol.motion.features import SKELETON_BY_WIDTH, feature_blocks, features_to_joints
from gambol.motion.motion import Motion
from gambol.motion.npy import read_npy
from gambol.motion.rotations import length
from gambol.motion.skeleton import HUMANML3D, KIT, Floats, Skeleton

KEYS = ("joints", "joints3d", "positions", "posed_joints", "motion", "features", "arr_0")
"""What an .npz may call its array of joints or features."""
MOTION_X_FPS = 30.0

# SMPL, SMPL-H and SMPL-X, with or without its landmarks, start with HumanML3D's joints.
_SKELETON_BY_COUNT = {21: KIT} | dict.fromkeys((22, 24, 52, 55, 127), HUMANML3D)
_MOTION_X_POSES, _WHOLE_BODY, _WHOLE_BODY_JOINTS = 322, 623, 52
_FEATURE_WIDTHS = (*SKELETON_BY_WIDTH, _WHOLE_BODY)


def frames_first(array: Floats) -> Floats:
    """Features in MDM's order, (B, D, 1, T), as (B, T, D)."""
    if array.ndim == 4 and array.shape[1] in _FEATURE_WIDTHS and array.shape[2] == 1:
        return array[:, :, 0].mT
    return array


def as_joints(array: Floats, path: Path) -> tuple[Floats, Skeleton]:
    """An array of joints as [B, T, J, 3], in its own units and axes."""
    batch = array[None] if array.ndim == 3 else array
    layouts = []
    if batch.ndim == 4 and batch.size:
        layouts = [
            layout
            for layout in (batch, np.moveaxis(batch, -1, 1))
            if layout.shape[2] in _SKELETON_BY_COUNT and layout.shape[3] == 3
        ]
    if not layouts:
        raise InputError(
            f"{path} is shaped {array.shape}. Save joints as (frames, joints, 3), with 21, 22, 24, "
            "52 or 55 joints, features as (frames, 263), 251 or 623, or SMPL poses as .npz."
        )
    if array.shape[-2:] == (3, 3):
        raise InputError(
            f"{path} is shaped {array.shape}, which could be three frames of joints or a rotation "
            "for each joint. Save joints as (frames, joints, 3)."
        )
    skeleton = _SKELETON_BY_COUNT[layouts[0].shape[2]]
    return layouts[0][:, :, : skeleton.joint_count], skeleton


def check_bones(clips: Floats, skeleton: Skeleton, path: Path) -> None:
    """Refuse [B, T, J, 3] that only has the shape of joints, such as rotation vectors."""
    sizes = length(skeleton.bones(clips[:, :: clips.shape[1] // 200 + 1]))
    if np.median(sizes.std(1) / (sizes.mean(1) + 1e-9)) > 0.25:
        raise InputError(
            f"{path} holds no body: its bones keep changing length. Save joint positions, in "
            "SMPL's order."
        )


def holds_features(array: Floats) -> bool:
    return _has_rows_of(array, _FEATURE_WIDTHS)


def holds_motion_x_poses(array: Floats) -> bool:
    return _has_rows_of(array, (_MOTION_X_POSES,))


def _has_rows_of(array: Floats, widths: tuple[int, ...]) -> bool:
    # MDM's order, (joints, 3, frames), can end in such a width by chance.
    mdm_order = array.ndim == 3 and array.shape[0] in _SKELETON_BY_COUNT and array.shape[1] == 3
    return array.ndim in (2, 3) and array.shape[-1] in widths and array.size > 0 and not mdm_order


def joints_from_features(
    array: Floats, path: Path, mean: Path | None, std: Path | None
) -> tuple[Floats, Skeleton, float]:
    """An array of features as [B, T, J, 3] in metres, with the rate that its width stands for."""
    width = array.shape[-1]
    if mean and std:
        array = array * _statistic(std, width) + _statistic(mean, width)
    if width == _WHOLE_BODY:
        array = _body_features(array)
    skeleton = SKELETON_BY_WIDTH[array.shape[-1]]
    clips = array.reshape(-1, *array.shape[-2:])
    if not (mean and std) and (mean or std or looks_normalised(np.vstack([*clips]), skeleton)):
        raise InputError(
            f"The features in {path} look normalised. Give `gambol convert` the mean and deviation "
            "that they were normalised with: --mean Mean.npy --std Std.npy."
        )
    joints = np.array([features_to_joints(clip, skeleton) for clip in clips])
    return joints, skeleton, MOTION_X_FPS if width == _WHOLE_BODY else skeleton.fps


def _body_features(features: Floats) -> Floats:
    """Motion-X's 623 columns are HumanML3D's blocks, each with 30 finger joints at its end."""
    fingers = _WHOLE_BODY_JOINTS - HUMANML3D.joint_count
    finger_columns = {"positions": 3 * fingers, "rotations": 6 * fingers, "velocities": 3 * fingers}
    blocks, skipped = [], 0
    for name, columns in feature_blocks(HUMANML3D).items():
        blocks.append(features[..., columns.start + skipped : columns.stop + skipped])
        skipped += finger_columns.get(name, 0)
    return np.concatenate(blocks, axis=-1)


def _statistic(path: Path, width: int) -> Floats:
    values = read_npy(path).ravel()
    if len(values) != width:
        raise InputError(f"{path} has {len(values)} numbers. These features need {width}.")
    return values


def write_npy(array: Floats, path: Path) -> None:
    # Given a name, NumPy would add ".npy" to one that ends in ".NPY".
    with path.open("wb") as file:
        np.save(file, np.ascontiguousarray(array))


def write_csv(motion: Motion, path: Path) -> None:
    names = [f"{joint}_{axis}" for joint in motion.skeleton.joint_names for axis in "xyz"]
    times = np.arange(len(motion)) / motion.fps
    table = np.column_stack([times, motion.joints.reshape(len(motion), -1)])
    np.savetxt(path, table, "%.6f", ",", header=",".join(["seconds", *names]), comments="")
