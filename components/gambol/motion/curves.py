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
    steps = np.diff(values, axis=0)
    before, after = np.concatenate([steps[:1], steps]), np.concatenate([steps, steps[-1:]])
    limit = 3 * np.minimum(np.abs(before), np.abs(after)) * (before * after > 0)
    slopes = np.clip((before + after) / 2, -limit, limit)
    start = np.minimum(frames.astype(int), len(steps) - 1)
    t = np.minimum(frames - start, 1).reshape(-1, *[1] * (values.ndim - 1))
    bend = (1 - t) * (slopes[start] - steps[start]) - t * (slopes[start + 1] - steps[start])
    return values[start] + t * steps[start] + t * (1 - t) * bend
