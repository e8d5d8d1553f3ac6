"""Poses as rows that say nothing of where a body is or which way it faces.

Codes, the policy and the world model all use these rows. Vectors are in the heading's axes: Y is
up, and +Z is where the pelvis faces.
"""

from itertools import accumulate, pairwise

import numpy as np

from gambol.motion.rotations import Y, from_rotation_vectors, length, turn
from gambol.motion.skeleton import Floats
from gambol.physics.humanoid import ANGLES, SKELETON, Humanoid, Poses

_PAIRS = ("foot", "knee", "shoulder", "elbow", "wrist")
_MARKED = [*(f"{side}_{part}" for part in _PAIRS for side in ("left", "right")), "head"]
_MARKED_JOINTS = [SKELETON.joint_names.index(name) for name in _MARKED]
MARKERS = ("left_heel", "right_heel", *_MARKED)
FEET = MARKERS[:4]

_WIDTHS = (2, 1, 1, 2, len(ANGLES), 3 * len(MARKERS))
STEP, TURN, HEIGHT, TILT, ANGLE, POINTS = (
    slice(*edges) for edges in pairwise(accumulate(_WIDTHS, initial=0))
)
"""STEP (X and Z) and TURN lead here from the pose before, in that pose's axes. TILT is the X and Z
of a rotation vector. POINTS has each marker's X and Z from the pelvis, and its height."""
PATH = slice(STEP.start, TURN.stop)
POSE_WIDTH = POINTS.stop
VELOCITY_WIDTH = 6 + len(ANGLES)
"""The pelvis's velocity and angular velocity, then each angle's."""
ACTION_WIDTH = 6 + len(ANGLES)
"""The force and torque on the pelvis as shares of their cap, then each angle's target."""


def height_column(marker: str) -> int:
    return POINTS.start + 3 * MARKERS.index(marker) + 1


def by_block(
    step: float, turn: float, height: float, tilt: float, angle: float, points: float
) -> Floats:
    """A row with one value in each block."""
    return np.repeat([step, turn, height, tilt, angle, points], _WIDTHS).astype(np.float32)


def heading_of(rotations: Floats) -> Floats:
    """The twist about +Y of [N, 3, 3], which is defined unless a body is upside down."""
    r = rotations
    return np.arctan2(r[:, 0, 2] - r[:, 2, 0], r[:, 0, 0] + r[:, 2, 2])


def facing(heading_rad: Floats) -> Floats:
    """[..., 3, 3] turns about +Y. Every simulated step needs some, and `about` is slower."""
    rotations = np.zeros((*np.shape(heading_rad), 3, 3))
    rotations[..., 0, 0] = rotations[..., 2, 2] = np.cos(heading_rad)
    rotations[..., 0, 2] = np.sin(heading_rad)
    rotations[..., 2, 0], rotations[..., 1, 1] = -rotations[..., 0, 2], 1
    return rotations


def wrapped(angle_rad: Floats) -> Floats:
    return (angle_rad + np.pi) % (2 * np.pi) - np.pi


def to_rows(poses: Poses, before: Poses, humanoid: Humanoid) -> Floats:
    """float32 [N, POSE_WIDTH], given the pose that came before each."""
    heading, earlier = heading_of(poses.turn), heading_of(before.turn)
    axes, animation = facing(heading), humanoid.animation(poses)
    points = np.concatenate([humanoid.heels(animation), animation.positions[:, _MARKED_JOINTS]], 1)
    up = turn(axes.mT, poses.turn[..., 1])
    lean = np.stack([up[:, 2], -up[:, 0]], 1)
    rows = np.empty((len(heading), POSE_WIDTH), np.float32)
    rows[:, STEP] = turn(facing(-earlier), poses.root - before.root)[:, ::2]
    rows[:, TURN] = wrapped(heading - earlier)[:, None]
    rows[:, HEIGHT] = poses.root[:, 1:2]
    rows[:, TILT] = lean * (np.arctan2(length(lean), up[:, 1]) / (length(lean) + 1e-12))[:, None]
    rows[:, ANGLE] = poses.angles
    rows[:, POINTS] = ((points - poses.root[:, None] * (1, 0, 1)) @ axes).reshape(len(rows), -1)
    return rows


def on_floor(x_and_z: Floats) -> Floats:
    """[N, 2] to [N, 3], with a Y of zero."""
    return np.insert(x_and_z.astype(float), 1, 0, axis=1)


def path_of(rows: Floats) -> tuple[Floats, Floats]:
    """[T, 3] places on the floor and [T] headings of a clip that starts at the origin facing +Z."""
    steps, turns = on_floor(rows[:, STEP]), rows[:, TURN.start].astype(float)
    steps[0] = turns[0] = 0
    headings = turns.cumsum()
    return turn(facing(headings - turns), steps).cumsum(0), headings


def to_poses(rows: Floats, places: Floats, headings: Floats) -> Poses:
    rotations = facing(headings) @ from_rotation_vectors(on_floor(rows[:, TILT]))
    return Poses(places + rows[:, HEIGHT] * Y, rotations, rows[:, ANGLE].astype(float))
