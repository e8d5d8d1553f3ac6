"""Joint and feature arrays in, and joint tables out."""

from pathlib import Path

import numpy as np

from gambol.errors import InputError
from gambol.motion.axes import looks_normalised
from gambol.motion.features import SKELETON_BY_WIDTH, features_to_joints
from gambol.motion.motion import Motion
from gambol.motion.npy import read_npy
from gambol.motion.skeleton import HUMANML3D, KIT, Floats, Skeleton

# SMPL and SMPL-H start with HumanML3D's joints.
_SKELETON_BY_COUNT = {21: KIT, 22: HUMANML3D, 24: HUMANML3D, 52: HUMANML3D}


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
            f"{path} is shaped {array.shape}. Save joints as (frames, joints, 3), with 21, 22, 24 "
            "or 52 joints, or features as (frames, 263) or (frames, 251)."
        )
    if array.shape[-2:] == (3, 3):
        raise InputError(
            f"{path} is shaped {array.shape}, which could be three frames of joints or a rotation "
            "for each joint. Save joints as (frames, joints, 3)."
        )
    skeleton = _SKELETON_BY_COUNT[layouts[0].shape[2]]
    return layouts[0][:, :, : skeleton.joint_count], skeleton


def holds_features(array: Floats) -> bool:
    # MDM's order, (joints, 3, frames), can end in a feature width by chance.
    mdm_order = array.ndim == 3 and array.shape[0] in _SKELETON_BY_COUNT and array.shape[1] == 3
    fits = array.ndim in (2, 3) and array.shape[-1] in SKELETON_BY_WIDTH
    return fits and array.size > 0 and not mdm_order


def joints_from_features(
    array: Floats, path: Path, mean: Path | None, std: Path | None
) -> tuple[Floats, Skeleton]:
    """An array of features as [B, T, J, 3] in metres."""
    width = array.shape[-1]
    skeleton = SKELETON_BY_WIDTH[width]
    if mean and std:
        array = array * _statistic(std, width) + _statistic(mean, width)
    elif mean or std or looks_normalised(array.reshape(-1, width), skeleton):
        raise InputError(
            f"The features in {path} look normalised. Give the mean and deviation that they were "
            "normalised with: --mean Mean.npy --std Std.npy."
        )
    clips = array.reshape(-1, *array.shape[-2:])
    return np.array([features_to_joints(clip, skeleton) for clip in clips]), skeleton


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
