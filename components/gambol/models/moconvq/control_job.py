"""Learning the world model from simulated steps, and the policy through the world model."""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from gambol.errors import InputError
from gambol.models.moconvq.buffer import ReplayBuffer, windows_of
from gambol.models.moconvq.codec_job import draw_depths, draw_windows, guides_and_loss
from gambol.models.moconvq.controller import Controller
from gambol.models.moconvq.errors import LEVER_M, pose_error_m, size
from gambol.models.moconvq.networks import (
    CHANGE,
    GUIDE_FRAMES,
    VELOCITY,
    capped,
    moved_offsets,
    plain_pd,
    turned,
)
from gambol.models.moconvq.rollouts import Tasks, simulate
from gambol.motion.skeleton import Floats
from gambol.physics.poses import ACTION_WIDTH, FEET, POINTS, POSE_WIDTH, STEP, TURN
from gambol.physics.simulator import Simulator
from gambol.training.job import Batch, Job
from gambol.training.optimisers import build_optimiser

log = logging.getLogger(__name__)

_LOSS_PER_M = 10
_VELOCITY_S = 0.03
"""Turns an error in velocity into one in position."""
_OFFSET_WEIGHT = 0.5
_START_OFFSETS = (0.05, 0.05, 0.08)
_ACTION_EMA = 0.8
_CLEARANCE_M = 0.075
_ROLLING_M = 0.012
"""How far a point of a planted foot may move in a step, as the foot rolls or pivots."""


class ControlJob(Job):
    """Each rank simulates its share of the bodies, and keeps its own buffer."""

    model: Controller
    needs_float32 = True

    def __init__(self, model: Controller, clips: Sequence[Floats], simulator: Simulator) -> None:
        super().__init__(model, model.settings)
        self._clips, self._simulator = clips, simulator
        self.replay = ReplayBuffer(model.settings.experience.episodes)
        model.requires_grad_().train()
        model.codec.requires_grad_(model.settings.end_to_end).eval()

    def batch(self, step: int, rng: np.random.Generator) -> Batch:
        """Only random numbers, since batches are drawn ahead of the steps that fill the buffer."""
        settings = self.model.settings
        return {
            "world": torch.from_numpy(rng.random(settings.world.windows)),
            "policy": torch.from_numpy(rng.random(settings.batch_size)),
        }

    def loss(self, batch: Batch) -> Tensor:
        if self.global_step % self.model.settings.experience.every == 0:
            entropy = [self.schedule.seed, self.global_step, 3, self.global_rank]
            self.collect(np.random.default_rng(entropy), self.trainer.world_size)
        if not self.replay.added:
            raise InputError("Every simulation diverged. Lower controller.experience.noise.")
        return self.world_loss(batch["world"]) + self.policy_loss(batch["policy"])

    @torch.no_grad()
    def collect(self, rng: np.random.Generator, ranks: int = 1) -> None:
        model, settings = self.model, self.model.settings.experience
        count = -(-settings.bodies // ranks)
        windows, frames = draw_windows(self._clips, count, settings.frames, rng)
        rows = torch.from_numpy(windows).to(self.device)
        depths = torch.from_numpy(draw_depths(model.codec.settings, count, rng)).to(self.device)
        tasks = Tasks(
            guides=model.codec(rows, depths)[0],
            frames=frames,
            assisted=rows.new_tensor(rng.random(count) < settings.assisted_share),
            starts=np.zeros((count, 3)),
            offsets=rows.new_tensor(rng.normal(size=(count, 3)) * _START_OFFSETS),
        )
        noise = self._noise(count, settings.frames)
        done = simulate(self._simulator, model.humanoid, model.policy, tasks, noise=noise)
        episodes = {
            "rows": rows,
            "depths": depths,
            "guides": tasks.guides,
            "guide_frames": depths.new_tensor(frames),
            "assisted": tasks.assisted,
            "states": done.states,
            "offsets": done.offsets,
            "actions": done.actions,
            "frames": depths.new_tensor(done.frames),
        }
        # The steps that led up to a blow-up are suspect too, so the whole episode goes.
        sound = torch.from_numpy(~done.diverged).to(self.device)
        self.replay.add({name: values[sound] for name, values in episodes.items()})
        if done.diverged.any():
            log.warning("Left out %d simulations that diverged.", done.diverged.sum())

    def world_loss(self, draws: Tensor) -> Tensor:
        """Open loop: the model gets the first state, and then only the actions."""
        horizon, stored = self.model.settings.world.horizon, self.replay.fields
        episodes, starts = self.replay.steps_at(draws)
        states = windows_of(stored["states"], episodes, starts, horizon + 1)
        predicted = [states[:, 0]]
        for actions in windows_of(stored["actions"], episodes, starts, horizon).unbind(1):
            predicted.append(self.model.world(predicted[-1], actions))
        gaps = torch.stack(predicted[1:], 1) - states[:, 1:]
        errors = pose_error_m(gaps[..., :POSE_WIDTH]) + pose_error_m(gaps[..., CHANGE])
        errors = errors + _VELOCITY_S * gaps[..., VELOCITY].abs().mean(-1)
        return _weighted(errors, stored["frames"][episodes] - starts, discount=1)

    def policy_loss(self, draws: Tensor) -> Tensor:
        settings, stored = self.model.settings.policy, self.replay.fields
        episodes, starts = self.replay.steps_at(draws)
        guides, chosen, codec_loss = stored["guides"], episodes, draws.new_zeros(())
        if self.model.settings.end_to_end:
            codec, chosen = self.model.codec.train(), torch.arange(len(draws), device=self.device)
            clips, depths = stored["rows"][episodes], stored["depths"][episodes]
            guides, codec_loss = guides_and_loss(codec, clips, depths)
            codec.eval()
        guides = windows_of(guides, chosen, starts, settings.horizon + GUIDE_FRAMES)
        states, offsets = (stored[name][episodes, starts] for name in ("states", "offsets"))
        assisted = stored["assisted"][episodes]
        states, offsets, corrections, actions = self._imagine(states, offsets, guides, assisted)
        # Balance comes first: clean steps are asked for gradually, and only of assisted bodies.
        care = min(1, 2 * self.global_step / self.schedule.steps) * assisted[:, None]
        rows = windows_of(stored["rows"], episodes, starts, settings.horizon + 1)
        costs = (
            pose_error_m(states[:, 1:, :POSE_WIDTH] - rows[:, 1:])
            + pose_error_m(states[:, 1:, CHANGE] - rows.diff(dim=1))
            + _OFFSET_WEIGHT * (size(offsets[..., :2]) + LEVER_M * offsets[..., 2].abs())
            + settings.action_weight * (corrections.abs() + corrections.square()).mean(-1)
            + settings.smoothness_weight * unsteadiness(corrections)
            + settings.assist_weight * size(actions[..., :6].unflatten(-1, (2, 3))).sum(-1)
            + settings.skating_weight * care * sliding_m(states)
        )
        frames_left = stored["guide_frames"][episodes] - starts
        return _weighted(costs, frames_left, settings.discount) + codec_loss.float()

    def _imagine(
        self, states: Tensor, offsets: Tensor, guides: Tensor, assisted: Tensor
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """[B, horizon, ...] states, offsets, corrections and actions. The states have one more."""
        model, horizon = self.model, self.model.settings.policy.horizon
        visited, steps = [states], []
        # The policy's loss must not bend the world model to its wishes.
        model.world.requires_grad_(False)
        for frame, noise in enumerate(self._noise(horizon, len(states))):
            ahead = guides[:, frame : frame + GUIDE_FRAMES]
            corrections = model.policy(states, offsets, ahead, assisted)
            actions = capped(plain_pd(states, offsets, ahead) + corrections + noise, assisted)
            states = model.world(states, actions)
            offsets = moved_offsets(offsets, states, ahead[:, 1])
            visited.append(states)
            steps.append((offsets, corrections, actions))
        model.world.requires_grad_()
        offsets, corrections, actions = (torch.stack(each, 1) for each in zip(*steps, strict=True))
        return torch.stack(visited, 1), offsets, corrections / model.policy.action_spreads, actions

    def _noise(self, *shape: int) -> Tensor:
        spreads = self.model.settings.experience.noise * self.model.policy.action_spreads
        return spreads * torch.randn(*shape, ACTION_WIDTH, device=self.device)

    def configure_optimizers(self) -> torch.optim.Optimizer:
        model, share = self.model, self.model.settings.policy.learning_rate_share
        optimiser = build_optimiser(model.world, self.schedule)
        actor = nn.ModuleList([model.policy, model.codec])
        for group in build_optimiser(actor, self.schedule).param_groups:
            optimiser.add_param_group(group | {"share": share})
        return optimiser

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        for network in self.model.children():
            nn.utils.clip_grad_norm_(network.parameters(), 1)

    def on_train_start(self) -> None:
        self.replay.fields = {name: t.to(self.device) for name, t in self.replay.fields.items()}

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["replay"] = self.replay.state_dict()

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.replay.load_state_dict(checkpoint["replay"])


def unsteadiness(actions: Tensor) -> Tensor:
    """[B, T]: how far each of [B, T, ...] actions is from their moving average."""
    averages = [actions[:, 0]]
    for action in actions.unbind(1)[1:]:
        averages.append(averages[-1].lerp(action, _ACTION_EMA))
    return (actions - torch.stack(averages, 1)).abs().mean(-1)


def sliding_m(states: Tensor) -> Tensor:
    """[B, T - 1]: how far the heels and toes move in each step while they are at the floor.

    Were only the toes judged, the body would learn to slide on its heels.
    """
    feet = states[..., POINTS].unflatten(-1, (-1, 3))[:, :, : len(FEET)]
    step, turn = states[:, 1:, None, STEP], states[:, 1:, None, TURN]
    moves = step + turned(feet[:, 1:, :, ::2], turn) - feet[:, :-1, :, ::2]
    heights = torch.maximum(feet[:, 1:, :, 1], feet[:, :-1, :, 1])
    return ((size(moves) - _ROLLING_M).relu() * (1 - heights / _CLEARANCE_M).relu()).sum(-1)


def _weighted(errors_m: Tensor, frames: Tensor, discount: float) -> Tensor:
    """The loss for [B, steps] errors, of which only those within `frames` [B] count."""
    steps = torch.arange(errors_m.shape[1], device=frames.device)
    weights = (steps + 1 < frames[:, None]) * discount**steps
    return _LOSS_PER_M * (errors_m * weights).sum() / weights.sum()
