"""Many bodies, each following its own guide in the simulator."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from gambol.models.moconvq.networks import (
    GUIDE_FRAMES,
    STATE_WIDTH,
    Policy,
    capped,
    moved_offsets,
    plain_pd,
)
from gambol.motion.rotations import Y, turn
from gambol.motion.skeleton import Floats
from gambol.physics.humanoid import Humanoid, Poses
from gambol.physics.poses import (
    ACTION_WIDTH,
    PATH,
    POSE_WIDTH,
    STEP,
    TURN,
    facing,
    height_column,
    on_floor,
    to_poses,
    to_rows,
)
from gambol.physics.simulator import Simulator

FALLEN_M = 0.5
"""A body has fallen once its head is this far below its guide's."""


@dataclass(frozen=True, kw_only=True)
class Tasks:
    """What each of B bodies is to do."""

    guides: Tensor
    """[B, T, ...], each filled up with its last frame."""
    frames: NDArray[np.integer]
    assisted: Tensor
    """[B], 1 or 0."""
    starts: Floats
    """[B, 3]: each body's X, Z and heading in the world."""
    offsets: Tensor
    """[B, 3]: where each guide starts, as seen from its body."""


@dataclass(frozen=True, kw_only=True)
class Episodes:
    """What B bodies did, as [B, T, ...]. Action t leads from frame t to frame t + 1."""

    simulated: Floats
    """The simulator's own states."""
    states: Tensor
    offsets: Tensor
    actions: Tensor
    frames: NDArray[np.integer]
    """[B]: how many of the frames were simulated, and are sound."""
    fell_at: NDArray[np.integer]
    """[B]: the first frame in which a body had fallen, or -1."""
    diverged: NDArray[np.bool_]


@torch.inference_mode()
def simulate(
    simulator: Simulator,
    humanoid: Humanoid,
    policy: Policy | None,
    tasks: Tasks,
    *,
    noise: Tensor | None = None,
    past_falls: bool = False,
) -> Episodes:
    """Without a policy, this is plain PD tracking.

    Args:
        noise: [B, T, ACTION_WIDTH], added to the actions.
        past_falls: Carry on with a body that has fallen.
    """
    guides, (count, length) = tasks.guides, tasks.guides.shape[:2]
    windows = torch.arange(length)[:, None] + torch.arange(GUIDE_FRAMES)
    windows = windows.clamp(max=length - 1).to(guides.device)
    simulated, poses, first = _started(simulator, humanoid, tasks)
    done = Episodes(
        simulated=np.zeros((count, length, simulated.shape[1])),
        states=guides.new_zeros(count, length, STATE_WIDTH),
        offsets=guides.new_zeros(count, length, 3),
        actions=guides.new_zeros(count, length, ACTION_WIDTH),
        frames=np.ones(count, int),
        fell_at=np.full(count, -1),
        diverged=np.zeros(count, bool),
    )
    done.simulated[:, 0], done.offsets[:, 0] = simulated, tasks.offsets
    done.states[:, 0] = torch.from_numpy(first)
    head, rows = height_column("head"), first[:, :POSE_WIDTH]
    fallen_below = guides[..., head].cpu().numpy() - FALLEN_M
    going, keep = np.arange(count), tasks.frames > 1
    for frame in range(length - 1):
        going, simulated, poses, rows = going[keep], simulated[keep], poses[keep], rows[keep]
        if not len(going):
            break
        bodies = torch.from_numpy(going).to(guides.device)
        states, offsets = done.states[bodies, frame], done.offsets[bodies, frame]
        ahead, assisted = guides[bodies[:, None], windows[frame]], tasks.assisted[bodies]
        actions = plain_pd(states, offsets, ahead)
        if policy:
            actions += policy(states, offsets, ahead, assisted)
        if noise is not None:
            actions += noise[bodies, frame]
        done.actions[bodies, frame] = actions = capped(actions, assisted)

        stepped = simulator.step(simulated, actions.cpu().numpy())
        sound = np.isfinite(stepped.sum(1))
        done.simulated[going, frame + 1] = simulated = np.where(sound[:, None], stepped, simulated)
        before, earlier, (poses, velocities) = poses, rows, simulator.read(simulated)
        rows = to_rows(poses, before, humanoid)
        states = states.new_tensor(np.concatenate([rows, rows - earlier, velocities], 1))
        done.states[bodies, frame + 1] = states
        done.offsets[bodies, frame + 1] = moved_offsets(offsets, states, ahead[:, 1])

        is_down = sound & (rows[:, head] < fallen_below[going, frame + 1])
        done.fell_at[going[is_down & (done.fell_at[going] < 0)]] = frame + 1
        done.frames[going], done.diverged[going] = frame + 1 + sound, ~sound
        keep = sound & (past_falls | ~is_down) & (frame + 2 < tasks.frames[going])
    return done


def _started(
    simulator: Simulator, humanoid: Humanoid, tasks: Tasks
) -> tuple[Floats, Poses, Floats]:
    """Bodies in their guides' first poses and at their speeds, lifted clear of the floor."""
    first, second = (tasks.guides[:, frame, :POSE_WIDTH].cpu().numpy() for frame in (0, 1))
    places, headings = on_floor(tasks.starts[:, :2]), tasks.starts[:, 2]
    lowest_m = humanoid.lowest_m(humanoid.animation(to_poses(first, places, headings)))
    places = places - np.minimum(lowest_m, 0)[:, None] * Y
    step = turn(facing(headings), on_floor(second[:, STEP]))
    later = to_poses(second, places + step, headings + second[:, TURN.start])
    simulated = simulator.start(to_poses(first, places, headings), later)
    poses, velocities = simulator.read(simulated)
    rows = to_rows(poses, poses, humanoid)
    rows[:, PATH] = second[:, PATH]
    return simulated, poses, np.concatenate([rows, second - first, velocities], 1, dtype=np.float32)
