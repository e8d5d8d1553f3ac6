"""Actions on the spot. One-sided ones use the left side."""

import numpy as np
from numpy.random import Generator

from gambol.data.starter.rig import LEFT, RIGHT, Body, X, ease, pulse, vectors
from gambol.motion.skeleton import Floats


def _there_and_back(
    rng: Generator, tempo: float, move_s: float, hold_s: float
) -> tuple[Body, Floats]:
    """A body, and an amount that goes from 0 to 1 and back within its clip."""
    start = rng.uniform(0.15, 0.45)
    rise, hold, fall = rng.uniform(0.9, 1.1, 3) * (move_s, hold_s, move_s)
    body = Body(start + rise + hold + fall + 0.3, rng, tempo)
    return body, pulse(body.time, start, rise, hold, fall)


def stand(rng: Generator, tempo: float) -> Body:
    body, shift = _there_and_back(rng, tempo, 1.2, rng.uniform(0.2, 1.5))
    body.pelvis_m[:, X] += rng.uniform(0.01, 0.04) * shift
    return body


def sit(rng: Generator, tempo: float, rising: bool = False) -> Body:
    body = Body(rng.uniform(2.6, 3.2), rng, tempo)
    moved = ease(body.time, rng.uniform(0.3, 0.6), rng.uniform(1.3, 1.5))
    seated = 1 - moved if rising else moved
    body.pelvis_m -= seated[:, None] * (0, rng.uniform(0.36, 0.42), rng.uniform(0.36, 0.42))
    # Leaning keeps the weight over the feet until the seat takes it.
    body.lean_rad += rng.uniform(0.6, 0.8) * np.sin(np.pi * seated)
    for side in (LEFT, RIGHT):
        body.aim_arm(side, (0.1, -1, 0.15), (-0.25, -0.5, 1), seated)
    return body


def squat(rng: Generator, tempo: float) -> Body:
    body, low = _there_and_back(rng, tempo, 1.0, 0.4)
    body.feet_m[..., X] *= 1.5
    body.pelvis_m -= low[:, None] * (0, rng.uniform(0.42, 0.53), 0.2)
    body.lean_rad += rng.uniform(0.5, 0.7) * low
    height = rng.uniform(-0.3, 0.05)
    for side in (LEFT, RIGHT):
        body.aim_arm(side, (0, height, 1), (-0.1, height + 0.15, 1), low)
    return body


def pick_up(rng: Generator, tempo: float) -> Body:
    body, low = _there_and_back(rng, tempo, 1.1, 0.3)
    body.pelvis_m -= low[:, None] * (0, rng.uniform(0.33, 0.39), 0.2)
    body.lean_rad += rng.uniform(1.45, 1.6) * low
    body.twist_rad -= 0.2 * low
    body.aim_arm(LEFT, (0, -1, 0.2), (-0.1, -1, 0.3), low)
    body.aim_arm(RIGHT, (0.4, -0.7, -0.8), (-0.3, -1, 0.4), low)
    holding = ease(body.time, body.time[low.argmax()] + 0.5, 0.9)
    body.aim_arm(LEFT, (0.1, -1, 0), (-0.2, 0, 1), holding)
    return body


def bow(rng: Generator, tempo: float) -> Body:
    body, low = _there_and_back(rng, tempo, 0.9, 0.6)
    body.pelvis_m -= low[:, None] * (0, 0.01, 0.12)
    body.lean_rad += rng.uniform(0.8, 1.2) * low
    body.nod_rad += 0.25 * low
    for side in (LEFT, RIGHT):
        body.aim_arm(side, (0.1, -1, -0.65), (-0.1, -1, -0.4), low)
    return body


def kick(rng: Generator, tempo: float) -> Body:
    body = Body(rng.uniform(2.4, 2.9), rng, tempo)
    time, start = body.time, rng.uniform(0.5, 0.8)
    balance = pulse(time, start - 0.4, 0.5, 0.8, 0.5)
    knee_up, strike = (
        pulse(time, start, 0.35, 0.3, 0.45),
        pulse(time, start + 0.2, 0.25, 0.03, 0.35),
    )
    body.pelvis_m -= balance[:, None] * (0.07, 0.02, 0)
    leg_rad = rng.uniform(1.15, 1.55)
    extended = vectors(-0.04, 0.8 - 0.78 * np.cos(leg_rad), 0.04 + 0.78 * np.sin(leg_rad))
    body.feet_m[LEFT] += (knee_up - strike)[:, None] * (-0.04, 0.36, 0.14)
    body.feet_m[LEFT] += strike[:, None] * extended
    body.heel_rad[LEFT] += 0.5 * knee_up - 1.3 * strike
    body.lean_rad -= 0.12 * knee_up + 0.15 * strike
    body.aim_arm(LEFT, (0.5, -1, -0.5), (0.3, -0.8, 0.6), knee_up)
    body.aim_arm(RIGHT, (0.3, -1, 0.4), (-0.3, 0.4, 1), knee_up)
    return body


def punch(rng: Generator, tempo: float) -> Body:
    body, guard = _there_and_back(rng, tempo, 0.55, 1.2)
    strike = pulse(body.time, body.time[guard.argmax()] + rng.uniform(0.1, 0.3), 0.22, 0.08, 0.4)
    body.feet_m[:] += np.array([[[0.04, 0, 0.13]], [[-0.04, 0, -0.13]]])
    body.pelvis_m += vectors(0, -0.05 * guard, 0.06 * strike)
    body.lean_rad += 0.08 * guard + 0.12 * strike
    body.twist_rad -= 0.5 * strike
    for side in (LEFT, RIGHT):
        body.aim_arm(side, (0.15, -1, 0.45), (-0.3, 0.8, 0.7), guard)
    ahead = (0.4, rng.uniform(-0.05, 0.2), 1)  # Outward, to undo the twist of the chest.
    body.aim_arm(LEFT, ahead, ahead, strike)
    return body


def wave(rng: Generator, tempo: float) -> Body:
    body, raised = _there_and_back(rng, tempo, 0.7, rng.uniform(1.3, 1.7))
    swing = rng.uniform(0.4, 0.6) * np.sin(rng.uniform(10, 12) * body.time) * raised**4
    body.aim_arm(LEFT, (0.6, -0.7, 0.4), (0.2, 0, 1), np.minimum(2 * raised, 1))
    upper = vectors(1, rng.uniform(-0.2, 0.5) - 0.2 * swing, 0.45)
    body.aim_arm(LEFT, upper, vectors(np.sin(swing), np.cos(swing), 0.2), raised)
    return body


def raise_arms(
    rng: Generator, tempo: float, sides: tuple[int, ...], sideways: bool = False
) -> Body:
    body, raised = _there_and_back(rng, tempo, 1.0, 0.8)
    angle = raised * (rng.uniform(1.5, 1.65) if sideways else rng.uniform(2.75, 3.0))
    plane = rng.uniform(1.35, 1.55) if sideways else rng.uniform(0.15, 0.7)
    upper, fore = (
        vectors(np.sin(a) * np.sin(plane), -np.cos(a), np.sin(a) * np.cos(plane))
        for a in (angle, angle + 0.1 + 0.4 * np.sin(np.pi * raised))
    )
    for side in sides:
        body.aim_arm(side, upper, fore, np.minimum(4 * raised, 1))
    return body


def clap(rng: Generator, tempo: float) -> Body:
    body, raised = _there_and_back(rng, tempo, 0.55, rng.uniform(1.5, 2.0))
    apart = np.sin(rng.uniform(6, 7) * body.time) ** 2
    inward = 0.68 - rng.uniform(0.6, 0.85) * apart
    fore = vectors(-np.sin(inward), rng.uniform(0.25, 0.5), np.cos(inward))
    for side in (LEFT, RIGHT):
        body.aim_arm(side, vectors(0.15 * apart - 0.05, -1, 0.5), fore, raised)
    return body
