"""Clips of poses as UniTMGE's models read them: scaled, cut into tokens, and partly hidden."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from gambol.data.corpus import Corpus
from gambol.models.padding import padded
from gambol.motion.curves import sampled
from gambol.motion.features import features_to_joints
from gambol.motion.poses import STEP_COLUMNS, crossing, given_columns, joints_to_poses, pose_width
from gambol.motion.skeleton import Floats, Skeleton

MAX_FRAMES = 200
CLUE_COLUMNS = 3 + STEP_COLUMNS
"""Beside a pose: whether the pose, its step and the crossing are given; then the crossing."""
_SHORTEST_LIMIT = 96


class Clip(NamedTuple):
    poses: Floats
    texts: tuple[str, ...]


def poses_of(features: Floats, skeleton: Skeleton) -> Floats:
    return joints_to_poses(features_to_joints(features, skeleton), skeleton)


def training_clips(corpus: Corpus) -> list[Clip]:
    return [
        Clip(poses_of(sample.features, corpus.skeleton), tuple(c.text for c in sample.captions))
        for sample in corpus.samples("train")
    ]


def frame_limit(rng: np.random.Generator) -> int:
    """The longest that a batch's clips may be. Users ask for less than most clips last."""
    return MAX_FRAMES if rng.random() < 0.5 else int(rng.integers(_SHORTEST_LIMIT, MAX_FRAMES))


def cropped(poses: Floats, limit: int, rng: np.random.Generator) -> Floats:
    frames = min(limit, len(poses) - int(rng.integers(1 + len(poses) // 8)))
    start = rng.integers(len(poses) - frames + 1)
    return poses[start : start + frames]


def retimed(poses: Floats, tempo: float) -> Floats:
    """Played that many times as fast."""
    if tempo == 1:
        return poses
    played = sampled(poses, np.arange(0, len(poses) - 0.5, tempo)).astype(np.float32)
    played[:, :STEP_COLUMNS] *= tempo
    return played


def in_tokens(clips: Sequence[Floats], frames_per_token: int) -> tuple[Tensor, Tensor]:
    """[B, T, W], where each clip's last row fills its last token, and [B, T] true on its own."""
    whole = [-(-len(clip) // frames_per_token) * frames_per_token for clip in clips]
    batch, present = padded(clips, length=max(whole))
    for rows, clip, end in zip(batch.numpy(), clips, whole, strict=True):
        rows[len(clip) : end] = clip[-1]
    return batch, present


def tokens_of(frames: Tensor, frames_per_token: int) -> Tensor:
    """[B, T, W] to [B, T / n, n * W]."""
    return frames.unflatten(1, (-1, frames_per_token)).flatten(2)


def clues(poses: Floats, start: int, stop: int, way: Floats | None = None) -> Floats:
    """[T, W + CLUE_COLUMNS]: all that a model is told when frames `start:stop` are hidden.

    `way` is the `crossing` that the hidden frames are to make.
    """
    width, known = poses.shape[1], np.ones(len(poses), bool)
    known[start:stop] = False
    told = np.zeros((len(poses), width + CLUE_COLUMNS), "f4")
    if stop - start < len(poses):
        given = given_columns(known, width)
        told[:, :width] = np.where(given, poses, 0)
        told[:, width], told[:, width + 1] = known, given[:, 0]
    if way is not None:
        told[start:stop, width + 2 :] = 1, *way
    return told


def random_clues(poses: Floats, masked_share: float, rng: np.random.Generator) -> Floats:
    """Mostly none. Else the clip's opening, both of its ends, or its close."""
    frames = len(poses)
    if rng.random() >= masked_share or frames < 3:
        return clues(poses, 0, frames)
    kind, (before, after) = rng.random(), 1 + (rng.random(2) ** 1.3 * (frames - 2) / 2).astype(int)
    start, stop = 0 if kind > 0.95 else before, frames if kind < 0.45 else frames - after
    # A gap too long for one clip is crossed in several, which see no far end but must head there.
    has_way = start and (stop < frames or kind < 0.05)
    return clues(poses, start, stop, crossing(poses, start - 1, stop) if has_way else None)


class PoseScale(nn.Module):
    mean: Tensor
    std: Tensor

    def __init__(self, skeleton: Skeleton) -> None:
        super().__init__()
        self.width = pose_width(skeleton)
        self.register_buffer("mean", torch.zeros(self.width))
        self.register_buffer("std", torch.ones(self.width))

    def fit(self, clips: Sequence[Clip]) -> None:
        rows = torch.from_numpy(np.concatenate([clip.poses[::4] for clip in clips]))
        self.mean.copy_(rows.mean(0))
        self.std.copy_(rows.std(0).nan_to_num().clamp(min=1e-4))
        for columns in (slice(1, STEP_COLUMNS), slice(STEP_COLUMNS + 1, None)):
            self.std[columns] = self.std[columns].mean()

    def forward(self, poses: Tensor) -> Tensor:
        return (poses - self.mean) / self.std

    def undo(self, scaled: Tensor) -> Tensor:
        return scaled * self.std + self.mean

    def scale_clues(self, told: Tensor) -> Tensor:
        poses, flags, way = told.split([self.width, 3, STEP_COLUMNS], -1)
        is_step = torch.arange(self.width, device=told.device) < STEP_COLUMNS
        given = flags[..., 1:2].where(is_step, flags[..., :1])
        return torch.cat([self(poses) * given, flags, way / self.std[:STEP_COLUMNS]], -1)
