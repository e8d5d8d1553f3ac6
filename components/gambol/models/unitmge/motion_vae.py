"""CTMV's motion half. Its latent is the shared tokens, then those of the timeline, if any."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn

from gambol.models.batches import in_batches
from gambol.models.parts import load_weights, read_part, save_part
from gambol.models.unitmge.clips import CLUE_COLUMNS, Clip, PoseScale, in_tokens, tokens_of
from gambol.models.unitmge.gaussian import FIRST_LOG_VARIANCE, Gaussian, GaussianEncoder
from gambol.models.unitmge.skip_transformer import SkipTransformer, behind, zeroed
from gambol.motion.skeleton import SKELETONS, Floats, Skeleton
from gambol.settings.ctmv import CtmvSettings

_FITTED_CLIPS = 1500


class _Timeline(nn.Module):
    """A latent for each token of frames: its principal components, which the VAE then corrects."""

    to_latent: Tensor
    to_frames: Tensor

    def __init__(self, settings: CtmvSettings, token_width: int) -> None:
        super().__init__()
        self.register_buffer("to_latent", torch.zeros(token_width, settings.latent_width))
        self.register_buffer("to_frames", torch.zeros(3 * settings.latent_width, token_width))
        self.encoded = zeroed(nn.Linear(settings.width, 2 * settings.latent_width))

    def fit(self, tokens: Tensor, present: Tensor) -> None:
        rows = tokens[present].double()
        variances, axes = torch.linalg.eigh(rows.T @ rows / len(rows))
        count = min(self.to_latent.shape)
        spreads, axes = variances.flip(0)[:count].clamp(min=1e-4).sqrt(), axes.flip(1)[:, :count]
        # Half whitened: noise then buries the details first, and no component outlives it.
        self.to_latent[:, :count] = axes / (spreads * spreads.mean()).sqrt()
        latents = _with_neighbours(tokens @ self.to_latent, present)[present].double()
        ridge = 1e-3 * len(rows) * torch.eye(latents.shape[1])
        self.to_frames.copy_(torch.linalg.solve(latents.T @ latents + ridge, latents.T @ rows))

    def encode(self, tokens: Tensor, states: Tensor) -> Gaussian:
        correction, log_variance = self.encoded(states).chunk(2, -1)
        return Gaussian(tokens @ self.to_latent + correction, log_variance + FIRST_LOG_VARIANCE)

    def decode(self, latents: Tensor, present: Tensor) -> Tensor:
        return _with_neighbours(latents, present) @ self.to_frames


def _with_neighbours(tokens: Tensor, present: Tensor) -> Tensor:
    before, after = torch.cat([tokens[:, :1], tokens[:, :-1]], 1), tokens.roll(-1, 1)
    has_next = torch.cat([present[:, 1:], torch.zeros_like(present[:, :1])], 1)
    return torch.cat([before, tokens, after.where(has_next[..., None], tokens)], -1)


class MotionVae(nn.Module):
    def __init__(self, settings: CtmvSettings, skeleton: Skeleton) -> None:
        super().__init__()
        self.settings, self.skeleton, self.scale = settings, skeleton, PoseScale(skeleton)
        size, width = settings.frames_per_token, settings.width
        self.read_frames = nn.Linear(size * self.scale.width, width)
        self.encoder = GaussianEncoder(settings, settings.layers, settings.timeline)
        self.timeline = _Timeline(settings, size * self.scale.width) if settings.timeline else None
        self.read_latent = nn.Linear(settings.latent_width, width)
        self.read_clues = nn.Linear(size * (self.scale.width + CLUE_COLUMNS), width)
        self.decoder = SkipTransformer(settings, settings.layers, settings.timeline)
        self.write_frames = zeroed(nn.Linear(width, size * self.scale.width))

    def fit(self, clips: Sequence[Clip]) -> None:
        """Set what is computed from the data rather than learnt."""
        self.scale.fit(clips)
        if self.timeline:
            size, some = self.settings.frames_per_token, clips[:: 1 + len(clips) // _FITTED_CLIPS]
            poses, present = in_tokens([clip.poses for clip in some], size)
            self.timeline.fit(tokens_of(self.scale(poses), size), present[:, ::size])

    def encoding_parts(self) -> list[nn.Module]:
        return [self.read_frames, self.encoder, *([self.timeline] if self.timeline else [])]

    def latents_present(self, present: Tensor) -> Tensor:
        """[B, T] frames to the [B, N] latent tokens that are no padding."""
        tokens = present[:, :: self.settings.frames_per_token]
        return behind(self.settings.latent_length, tokens if self.timeline else tokens[:, :0])

    def encode(self, poses: Tensor, present: Tensor) -> Gaussian:
        size = self.settings.frames_per_token
        tokens = tokens_of(self.scale(poses), size)
        shared, states = self.encoder(self.read_frames(tokens), present[:, ::size])
        if not self.timeline:
            return shared
        parts = zip(shared, self.timeline.encode(tokens, states), strict=True)
        return Gaussian(*(torch.cat(pair, 1) for pair in parts))

    def latents(self, clips: Sequence[Floats]) -> list[Floats]:
        """Each clip's likeliest [N, latent width] latent."""

        def work(some: Sequence[Floats]) -> list[Floats]:
            batch = in_tokens(some, self.settings.frames_per_token)
            poses, present = (each.to(self.scale.mean.device) for each in batch)
            means, kept = self.encode(poses, present).mean.cpu(), self.latents_present(batch[1])
            return [mean[rows] for mean, rows in zip(means.numpy(), kept.numpy(), strict=True)]

        return in_batches(clips, [len(clip) for clip in clips], work)

    def clue_tokens(self, clues: Tensor) -> Tensor:
        return tokens_of(self.scale.scale_clues(clues), self.settings.frames_per_token)

    def decode(self, latents: Tensor, clue_tokens: Tensor, present: Tensor) -> Tensor:
        """[B, T, W] scaled poses."""
        shared, present = self.settings.latent_length, present[:, :: self.settings.frames_per_token]
        states = overlaid(self.read_latent(latents), self.read_clues(clue_tokens), shared)
        tokens = self.write_frames(self.decoder(states, behind(shared, present))[:, shared:])
        if self.timeline:
            tokens = tokens + self.timeline.decode(latents[:, shared:], present)
        return tokens.view(len(tokens), -1, self.scale.width)

    def save(self, folder: Path, curve: list[dict[str, float]]) -> None:
        settings = self.settings.model_dump()
        save_part(folder, self, settings=settings, skeleton=self.skeleton.name, curve=curve)

    @classmethod
    def load(cls, folder: Path) -> "MotionVae":
        part = read_part(folder)
        model = cls(CtmvSettings(**part["settings"]), SKELETONS[part["skeleton"]])
        return load_weights(folder, model)


def overlaid(latents: Tensor, frames: Tensor, shared: int) -> Tensor:
    """The shared tokens, then one for each token of frames, with the timeline's added to it."""
    frames = frames + latents[:, shared:] if latents.shape[1] > shared else frames
    return torch.cat([latents[:, :shared], frames], 1)
