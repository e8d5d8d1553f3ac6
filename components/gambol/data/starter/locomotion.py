"""Actions that move the feet: walking, running, turning and jumping. One-sided ones go left."""

import numpy as np
from numpy.random import Generator

from gambol.data.starter.rig import (
    LEFT,
    OUTWARD,
    RIGHT,
    Body,
    X,
    Y,
    Z,
    ease,
    pulse,
    turned,
    vectors,
)
from gambol.motion.skeleton import HUMANML3D, Floats

_GRAVITY = 9.81


def walk(
    rng: Generator,
    tempo: float,
    forward_m_s: float = 0.0,
    left_m_s: float = 0.0,
    turn_rad: float = 0.0,
    seconds: float = 4.6,
) -> Body:
    body = Body(seconds * rng.uniform(0.88, 1.05), rng)
    velocity = tempo * rng.uniform(0.92, 1.08) * vectors(left_m_s, 0, forward_m_s)
    step_s = rng.uniform(0.5, 0.56) / tempo**0.5
    _travel(body, velocity, turn_rad * rng.uniform(0.95, 1.05), step_s, 0.6, lift_m=0.06)
    _swing_arms(body, rng.uniform(0.45, 0.8), np.zeros_like(body.time))
    return body


def turn(rng: Generator, tempo: float, turn_rad: float) -> Body:
    return walk(rng, tempo, turn_rad=turn_rad, seconds=1.3 + (0.5 + 0.5 * turn_rad) / tempo)


def march(rng: Generator, tempo: float) -> Body:
    body = Body(rng.uniform(3.0, 4.0), rng, tempo)
    height_m = rng.uniform(0.25, 0.36)
    for step, start in enumerate(np.arange(0.2, body.time[-1] - 0.7, 0.58)):
        side, lift = step % 2, pulse(body.time, start, 0.29, 0, 0.29)
        body.feet_m[side] += vectors(0, height_m * lift, 0.14 * lift)
        body.heel_rad[side] += 0.4 * lift
        body.pelvis_m[:, X] -= 0.03 * OUTWARD[side, X] * lift
        body.aim_arm(side, (0.15, -1, -0.5), (0, -1, 0.3), lift)
        body.aim_arm(1 - side, (0.1, -1, 0.5), (-0.1, 0.1, 1), lift)
    return body


def run(rng: Generator, tempo: float) -> Body:
    body = Body(rng.uniform(3.4, 4.6), rng)
    velocity = vectors(0, 0, tempo * rng.uniform(2.3, 2.6))
    step_s, stance_share = rng.uniform(0.34, 0.37) / tempo**0.3, 0.33 / tempo**0.4
    effort = _travel(body, velocity, 0, step_s, stance_share, lift_m=0.14 + 0.1 * tempo)
    since_mid_stance = body.time - 0.2 + stance_share * step_s
    body.pelvis_m[:, Y] -= effort * (0.045 + 0.03 * np.cos(2 * np.pi * since_mid_stance / step_s))
    body.lean_rad += 0.1 * tempo * effort
    _swing_arms(body, rng.uniform(0.75, 1.0), effort)
    return body


def _travel(
    body: Body, velocity: Floats, turn_rad: float, step_s: float, stance_share: float, lift_m: float
) -> Floats:
    """Carry the pelvis along a path and put footsteps under it. Returns the share of full speed."""
    time = body.time
    ramp_s = min(0.8, (time[-1] - 0.8) / 2)
    effort = pulse(time, 0.2, ramp_s, time[-1] - 0.8 - 2 * ramp_s, ramp_s)
    body.yaw_rad = turn_rad * effort.cumsum() / effort.sum()
    path = turned(effort[:, None] * velocity, Y, body.yaw_rad).cumsum(0) / HUMANML3D.fps
    body.pelvis_m += path
    # Sideways steps need a wider stance, or the feet would cross.
    widening = vectors(0.45 * step_s * abs(velocity[X]) * effort, 0, 0)
    stance_s, swing_s = 2 * step_s * stance_share, 2 * step_s * (1 - stance_share)
    for side in (LEFT, RIGHT):
        spots = path + turned(body.feet_m[side] + OUTWARD[side] * widening, Y, body.yaw_rad)
        previous = 0
        for start in np.arange(0.2 + side * step_s, time[-1] - swing_s, 2 * step_s):
            passing = min(round((start + swing_s + 0.42 * stance_s) * HUMANML3D.fps), len(time) - 1)
            stride = spots[passing] - spots[previous]
            pivot = body.yaw_rad[passing] - body.yaw_rad[previous]
            size = min(1.0, float(np.linalg.norm(stride) + 0.3 * abs(pivot)) / 0.5) ** 0.5
            swing = ease(time, start, swing_s)
            lift = np.sin(np.pi * np.clip((time - start) / swing_s, 0, 1) ** 0.75)
            body.feet_m[side] += swing[:, None] * stride + vectors(0, size * lift_m * lift, 0)
            body.foot_yaw_rad[side] += swing * pivot
            roll = np.clip(turned(stride, Y, -body.yaw_rad[passing])[Z], 0, 1.2)
            push_off = pulse(time, start - 0.4 * stance_s, 0.5 * stance_s, 0, 0.75 * swing_s)
            heel_strike = pulse(time, start + 0.6 * swing_s, 0.4 * swing_s, 0, 0.2 * stance_s)
            body.heel_rad[side] += roll * (0.65 * push_off - 0.25 * heel_strike) + 0.1 * size * lift
            over_other_foot = pulse(time, start - 0.3 * step_s, 0.7 * step_s, 0, 0.7 * step_s)
            sway = vectors(-0.04 * step_s * size * OUTWARD[side, X] * over_other_foot, 0, 0)
            body.pelvis_m += turned(sway, Y, body.yaw_rad)
            previous = passing
    return effort


def _swing_arms(body: Body, rad_per_m: float, running: Floats) -> None:
    """Each arm goes forward with the opposite foot."""
    left_lead_m = turned(body.feet_m[LEFT] - body.feet_m[RIGHT], Y, -body.yaw_rad)[:, Z]
    body.twist_rad += 0.15 * left_lead_m
    for side in (LEFT, RIGHT):
        backward = rad_per_m * OUTWARD[side, X] * left_lead_m
        body.aim_arm(side, (0.2, -1, -0.3), (-0.25, -0.05, 1), running)
        body.upper_arms[side] = turned(body.upper_arms[side], X, backward)
        body.forearms[side] = turned(body.forearms[side], X, backward * (1.3 - 0.5 * running))


def jump(rng: Generator, tempo: float, forward_m: float = 0.0, jumps: int = 1) -> Body:
    flight_s = rng.uniform(0.42, 0.54)
    first_s, period_s = rng.uniform(0.75, 1.0), flight_s + 0.6
    body = Body(first_s + jumps * period_s + 0.5, rng)
    time, depth_m = body.time, rng.uniform(0.18, 0.27)
    distance_m, arm_swing_rad = forward_m * rng.uniform(0.8, 1.2), rng.uniform(1.2, 2.5)
    crouch, arms_up = pulse(time, first_s - 0.65, 0.4, 0, 0.3), np.zeros_like(time)
    for takeoff in first_s + period_s * np.arange(jumps):
        landing, again = takeoff + flight_s, takeoff < first_s + (jumps - 1.5) * period_s
        _fly(body, takeoff, flight_s)
        body.feet_m[..., Z] += distance_m * ease(time, takeoff, flight_s)
        body.pelvis_m[:, Z] += distance_m * ease(time, takeoff - 0.3, flight_s + 0.6)
        crouch += pulse(time, landing - 0.05, 0.3, 0.1 * again, 0.3 if again else 0.6)
        arms_up += pulse(time, takeoff - 0.25, 0.4, 0, flight_s)
    body.pelvis_m -= crouch[:, None] * (0, depth_m, 0.08)
    body.lean_rad += 2.4 * depth_m * crouch
    backward = 0.7 * crouch * (1 - ease(time, takeoff, 0.1))
    body.upper_arms = turned(body.upper_arms, X, backward - arm_swing_rad * arms_up)
    body.forearms = turned(body.forearms, X, backward - (arm_swing_rad + 0.3) * arms_up)
    return body


def jumping_jacks(rng: Generator, tempo: float) -> Body:
    hop_s, hops = rng.uniform(0.48, 0.56), 2 * int(rng.integers(2, 5))
    body = Body(1.1 + hops * hop_s, rng)
    time, width_m = body.time, rng.uniform(0.2, 0.3)
    opened = np.zeros_like(time)
    for hop in range(hops):
        takeoff, sign = 0.5 + hop * hop_s, (-1) ** hop
        _fly(body, takeoff, 0.28)
        body.feet_m[..., X] += sign * width_m * OUTWARD[:, :1] * ease(time, takeoff, 0.28)
        opened += sign * ease(time, takeoff - 0.1, hop_s)
    for landing in 0.5 + 0.28 + hop_s * np.arange(-1, hops):
        body.pelvis_m[:, Y] -= 0.08 * pulse(time, landing - 0.05, hop_s / 3, 0, hop_s / 3)
    angle = 0.15 + rng.uniform(2.4, 2.7) * opened
    for side in (LEFT, RIGHT):
        upper, fore = (vectors(np.sin(a), -np.cos(a), 0.15) for a in (angle, 1.2 * angle))
        body.aim_arm(side, upper, fore, pulse(time, 0, 0.4, hops * hop_s, 0.5))
    return body


def _fly(body: Body, takeoff: float, flight_s: float) -> None:
    """Lift the whole body along a free fall's parabola, leaving and landing on the toes."""
    aloft = np.clip(body.time - takeoff, 0, flight_s)
    height_m = _GRAVITY / 2 * aloft * (flight_s - aloft)
    tiptoe = pulse(body.time, takeoff - 0.12, 0.15, flight_s - 0.06, 0.15)
    body.pelvis_m[:, Y] += height_m + 0.04 * tiptoe
    body.feet_m[..., Y] += height_m
    body.heel_rad += 0.5 * tiptoe
