"""Rotations as [..., 3, 3] matrices, and their other forms. Quaternions are (w, x, y, z).

SciPy has most of this, but importing it would take half the time of a whole conversion.
"""

import numpy as np

from gambol.motion.skeleton import Floats

X, Y, Z = np.eye(3)
_TINY = 1e-9


def dot(a: Floats, b: Floats) -> Floats:
    return np.einsum("...c,...c->...", a, b)


def length(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors))


def unit(vectors: Floats, fallback: Floats = Y) -> Floats:
    size = length(vectors)[..., None]
    return np.where(size > _TINY, vectors / np.maximum(size, _TINY), fallback)


def turn(rotations: Floats, vectors: Floats) -> Floats:
    return np.einsum("...ab,...b->...a", rotations, vectors)


def perpendicular(direction: Floats, hint: Floats) -> Floats:
    """The unit vector at right angles to a unit direction that is nearest to the hint."""
    rest = hint - dot(hint, direction)[..., None] * direction
    if (length(rest) > _TINY).all():
        return unit(rest)
    return unit(rest, unit(np.cross(direction, np.eye(3)[np.abs(direction).argmin(-1)])))


def basis(up: Floats, left: Floats) -> Floats:
    """The rotation that takes +Y to `up`, and +X as near to `left` as it can."""
    y = unit(up)
    x = perpendicular(y, left)
    return np.stack(np.broadcast_arrays(x, y, np.cross(x, y)), axis=-1)


def arc(start: Floats, end: Floats) -> Floats:
    """The smallest rotation from one direction to another."""
    start, end = np.broadcast_arrays(unit(start), unit(end))
    halfway: Floats = start + end
    if (length(halfway) <= _TINY).any():
        halfway = unit(halfway, perpendicular(start, Z))
    parts = [dot(start, halfway)[..., None], np.cross(start, halfway)]
    return from_quaternions(np.concatenate(parts, axis=-1))


def about(axis: Floats, angle_rad: Floats | float) -> Floats:
    """A right-handed turn about a unit axis."""
    half = np.asarray(angle_rad)[..., None] / 2
    vector = axis * np.sin(half)
    scalar = np.broadcast_to(np.cos(half), vector[..., :1].shape)
    return from_quaternions(np.concatenate([scalar, vector], axis=-1))


def from_quaternions(quaternions: Floats) -> Floats:
    w, x, y, z = np.moveaxis(unit(np.asarray(quaternions, np.float64), np.eye(4)[0]), -1, 0)
    halves = [
        *(0.5 - y * y - z * z, x * y - z * w, x * z + y * w),
        *(x * y + z * w, 0.5 - x * x - z * z, y * z - x * w),
        *(x * z - y * w, y * z + x * w, 0.5 - x * x - y * y),
    ]
    return 2 * np.stack(halves, axis=-1).reshape(*w.shape, 3, 3)


def _outer_products(rotations: Floats) -> Floats:
    """[..., 4, 4]: four times each rotation's quaternion times its own transpose."""
    trace = np.einsum("...aa->...", rotations)
    products = np.empty((*trace.shape, 4, 4))
    products[..., 0, 0] = 1 + trace
    skew = (rotations - rotations.mT)[..., [2, 0, 1], [1, 2, 0]]
    products[..., 0, 1:] = products[..., 1:, 0] = skew
    products[..., 1:, 1:] = rotations + rotations.mT + (1 - trace)[..., None, None] * np.eye(3)
    return products


def to_quaternions(rotations: Floats) -> Floats:
    """[T, ..., 3, 3] to [T, ..., 4], with signs that never jump between frames."""
    products = _outer_products(rotations)
    best = np.einsum("...aa->...a", products).argmax(-1)
    rows = np.take_along_axis(products, best[..., None, None], axis=-2)[..., 0, :]
    quaternions = rows / length(rows)[..., None]
    agreement = np.concatenate([quaternions[:1, ..., 0], dot(quaternions[1:], quaternions[:-1])])
    return quaternions * np.where(agreement < 0, -1, 1).cumprod(0)[..., None]


def mean_rotation(rotations: Floats) -> Floats:
    """[T, ..., 3, 3] to [..., 3, 3]."""
    return from_quaternions(np.linalg.eigh(_outer_products(rotations).mean(0))[1][..., -1])


def from_rotation_vectors(vectors: Floats) -> Floats:
    return about(unit(vectors), length(vectors))


def to_rotation_vectors(rotations: Floats) -> Floats:
    quaternions = to_quaternions(rotations)
    quaternions *= np.where(quaternions[..., :1] < 0, -1, 1)
    angle = 2 * np.arctan2(length(quaternions[..., 1:]), quaternions[..., 0])
    return unit(quaternions[..., 1:]) * angle[..., None]


def from_euler(angles_rad: Floats, order: str) -> Floats:
    """[T, len(order)] intrinsic angles, as BVH lists them, to [T, 3, 3]."""
    # Columns first and time last: each turn then mixes two columns in contiguous memory.
    columns = np.repeat(np.eye(3)[..., None], len(angles_rad), axis=-1)
    for axis, angle in zip(order, angles_rad.T, strict=True):
        a, b = (("XYZ".index(axis) + step) % 3 for step in (1, 2))
        cos, sin, first, second = np.cos(angle), np.sin(angle), columns[a], columns[b]
        columns[a], columns[b] = cos * first + sin * second, cos * second - sin * first
    return columns.T


def to_euler(rotations: Floats, order: str) -> Floats:
    """[T, 3, 3] to [T, 3] intrinsic angles in radians, as curves with no jumps."""
    i, j, k = ("XYZ".index(axis) for axis in order)
    sign = 1 if (j - i) % 3 == 1 else -1
    r = np.moveaxis(rotations, 0, -1)
    middle_cos = np.hypot(r[i, i], r[i, j])
    last = np.where(middle_cos > _TINY, np.arctan2(-sign * r[i, j], r[i, i]), 0)
    # Taking the first angle from the last keeps the pair right in gimbal lock.
    column = np.sin(last) * sign * r[:, i] + np.cos(last) * r[:, j]
    first = np.arctan2(sign * column[k], column[j])
    angles = np.stack([first, np.arctan2(sign * r[i, k], middle_cos), last], axis=-1)
    # Each rotation has a second set of angles. Change sets wherever that makes a smaller step.
    other = np.pi + angles * [1, -1, 1]
    stay, change = (np.cos(option[1:] - angles[:-1]).sum(-1) for option in (angles, other))
    changed = np.concatenate([[0], np.cumsum(change > stay)]) % 2
    return np.unwrap(np.where(changed[:, None], other, angles), axis=0)
