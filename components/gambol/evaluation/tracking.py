"""How well a simulated body follows a motion, and how physical the result is."""

from collections.abc import Sequence

import numpy as np

from gambol.evaluation.feet import floating_mm, skating_ratio
from gambol.evaluation.scores import Figure, Scores
from gambol.motion.motion import Motion
from gambol.motion.rig import Animation
from gambol.motion.rotations import length
from gambol.motion.skeleton import Floats
from gambol.physics.humanoid import CONTROL_HZ, SKELETON, Humanoid, Poses, angles_of
from gambol.physics.performance import Performance

LOST_M = 0.5
"""PHC's limit: an attempt fails once its mean joint error is ever more than this."""
Measures = dict[str, tuple[float, float]]
"""One clip's figures, each with its weight."""


def summary(clips: Sequence[str], measures: Sequence[Measures], seed: int) -> dict[str, Figure]:
    scores = Scores(SKELETON, len(clips), seed)
    for name in measures[0]:
        values, weights = np.transpose([each[name] for each in measures])
        scores.add_values(name, clips, values, weights)
    return scores.figures()


def attempt_measures(performance: Performance, joints: Floats) -> Measures:
    """Against the [T, J, 3] joints that it was to follow, up to where the attempt failed."""
    gaps = performance.motion.joints - joints[: len(performance.motion)]
    errors = length(gaps).mean(1)
    lost = np.flatnonzero(errors > LOST_M)
    frames = int(lost[0]) + 1 if len(lost) else len(errors)
    force, torque = performance.assistance[:frames].sum(0) / frames
    per_frame = {
        "global_error_mm": 1000 * errors[:frames].mean(),
        "joint_error_mm": 1000 * length(gaps - gaps[:, :1])[:frames].mean(),
        "assist_force_n": force,
        "assist_torque_nm": torque,
    }
    animation = performance.animation[:frames]
    return {
        "success": (performance.succeeded and not len(lost), 1),
        "lasted_s": (frames / CONTROL_HZ, 1),
        **{name: (value, frames) for name, value in per_frame.items()},
        **_floor_measures(animation.positions, animation, performance.humanoid),
    }


def kinematic_measures(motion: Motion, humanoid: Humanoid) -> Measures:
    """For a motion as it is. Penetration is that of the body's shapes, posed to match."""
    own = motion.animation()
    posed = humanoid.animation(
        Poses(motion.joints[:, 0], own.rotations[:, 0], angles_of(own.rotations))
    )
    return _floor_measures(motion.joints, posed, humanoid)


def _floor_measures(joints: Floats, animation: Animation, humanoid: Humanoid) -> Measures:
    accelerations = CONTROL_HZ**2 * length(np.diff(joints, 2, axis=0))
    per_frame = {
        "skating": skating_ratio(joints, SKELETON, CONTROL_HZ),
        "floating_mm": floating_mm(joints),
        "penetration_mm": 1000 * np.maximum(-humanoid.lowest_m(animation), 0).mean(),
        "acceleration": accelerations.sum() / max(1, accelerations.size),
    }
    return {name: (value, len(joints)) for name, value in per_frame.items()}
