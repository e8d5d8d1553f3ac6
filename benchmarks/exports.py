"""The figures in docs/exports.md.

python benchmarks/exports.py CLIP.npy REAL_FOLDER GENERATED_FOLDER

The folders hold joints as .npy, with no foot locking. Times are CPU seconds, encoders included.
"""

import os
import statistics
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pybvh

from gambol.errors import InputError
from gambol.evaluation.feet import floating_mm, skating_ratio
from gambol.motion.body import bone_names
from gambol.motion.cycles import looped
from gambol.motion.motion import Motion
from gambol.motion.rotations import length
from gambol.motion.skeleton import Floats

MAX_CLIPS = 150


def sample(folder: Path) -> list[Motion]:
    files = sorted(folder.glob("*.npy"))
    return [Motion.load(file) for file in files[:: -(-len(files) // MAX_CLIPS)]]


def save_seconds(motion: Motion, path: Path, **options: Any) -> float:
    def cpu_seconds() -> float:
        return time.process_time() + sum(os.times()[2:4])

    times = []
    for _ in range(3):
        start = cpu_seconds()
        motion.save(path, **options)
        times.append(cpu_seconds() - start)
    return statistics.median(times)


def bvh_error_mm(motion: Motion, path: Path) -> float:
    bvh = pybvh.read_bvh_file(motion.save(path), world_up="+y")
    order = [bvh.joint_names.index(name) for name in bone_names(motion.skeleton)]
    return 1000 * float(length(bvh.joint_positions()[:, order] - motion.joints).mean())


def accelerations(joints: Floats, fps: float) -> Floats:
    """[T - 2] in m/s², averaged over the joints."""
    return length(np.diff(joints, 2, axis=0)).mean(1) * fps**2


def report_feet(name: str, motions: list[Motion]) -> None:
    skating = np.mean([skating_ratio(m.joints, m.skeleton, m.fps) for m in motions])
    floating = np.mean([floating_mm(m.joints) for m in motions])
    lowest = 1000 * min(m.joints[:, m.skeleton.contact_joints, 1].min() for m in motions)
    mean = np.concatenate([accelerations(m.joints, m.fps) for m in motions]).mean()
    print(
        f"{name} ({len(motions)} clips): skating {skating:.3f}, floating {floating:.1f} mm, "
        f"lowest foot {lowest:.0f} mm, acceleration {mean:.2f} m/s²"
    )


def report_seams(motions: list[Motion], real: list[Motion]) -> None:
    limit = np.quantile(np.concatenate([accelerations(m.joints, m.fps) for m in real]), 0.99)
    seams = []
    for motion in motions:
        with suppress(InputError):
            joints = looped(motion).joints
            across = np.array([joints[-2], joints[-1], joints[1] + joints[-1, 0] - joints[0, 0]])
            seams.append(accelerations(across, motion.fps)[0])
    print(
        f"{len(seams)} of {len(motions)} loop. Seams: median {np.median(seams):.1f}, "
        f"worst {max(seams):.1f} m/s². Real motion's 99th percentile: {limit:.1f}"
    )


def main(clip_path: Path, real_folder: Path, generated_folder: Path) -> None:
    clip, real, generated = Motion.load(clip_path), sample(real_folder), sample(generated_folder)
    locked = [motion.foot_locked() for motion in generated]
    for name, motions in {"real": real, "generated": generated, "locked": locked}.items():
        report_feet(name, motions)
    report_seams(locked, real)
    with tempfile.TemporaryDirectory() as name:
        bvh = Path(name) / "clip.bvh"
        for label, motions in {"clip": [clip], "real": real[::5], "locked": locked[::5]}.items():
            print(f"BVH error, {label}: {np.mean([bvh_error_mm(m, bvh) for m in motions]):.3f} mm")
        print(f"BVH with foot locking: {1000 * save_seconds(clip, bvh, foot_lock=True):.0f} ms")
        ten_seconds = Motion(clip.resampled(200 / clip.seconds).joints)
        for suffix in (".gif", ".mp4"):
            print(f"10 s {suffix}: {save_seconds(ten_seconds, bvh.with_suffix(suffix)):.2f} s")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
