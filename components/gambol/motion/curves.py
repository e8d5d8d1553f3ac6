"""Values over time, with time on the first axis."""

import numpy as np

from gambol.motion.skeleton import Floats


def ramp(values: Floats, zero_at: float, one_at: float) -> Floats:
    """A smooth step from 0 to 1."""
    share = np.clip((values - zero_at) / (one_at - zero_at), 0, 1)
    return share * share * (3 - 2 * share)


def windows(values: Floats, radius: int) -> Floats:
    """[T, ..., 2 * radius + 1]: each frame's neighbours, with the ends repeated."""
    padded = values[np.arange(-radius, len(values) + radius).clip(0, len(values) - 1)]
    return np.lib.stride_tricks.sliding_window_view(padded, 2 * radius + 1, axis=0)


def smoothed(values: Floats, sigma_frames: float) -> Floats:
    radius = int(3 * sigma_frames + 1)
    kernel = np.exp(-0.5 * (np.arange(-radius, radius + 1) / sigma_frames) ** 2)
    return windows(values, radius) @ (kernel / kernel.sum())


def velocities(values: Floats, fps: float) -> Floats:
    return np.gradient(values, axis=0) * fps if len(values) > 1 else np.zeros_like(values)


def sampled(values: Floats, frames: Floats) -> Floats:
    """The values at fractional frames, on a cubic that never overshoots.

    Straight lines would jerk at each old frame; an ordinary spline would move planted feet.
    """
    if len(values) == 1:
        return values[np.zeros(len(frames), int)]
    start = np.minimum(frames.astype(int), len(values) - 2)

    def step(shift: int) -> Floats:
        at = (start + shift).clip(0, len(values) - 2)
        return values[at + 1] - values[at]

    def slope(before: Floats, after: Floats) -> Floats:
        limit = 3 * np.minimum(np.abs(before), np.abs(after)) * (before * after > 0)
        return np.clip((before + after) / 2, -limit, limit)

    middle = step(0)
    t = np.minimum(frames - start, 1).reshape(-1, *[1] * (values.ndim - 1))
    bend = (1 - t) * (slope(step(-1), middle) - middle) - t * (slope(middle, step(1)) - middle)
    return values[start] + t * middle + t * (1 - t) * bend
