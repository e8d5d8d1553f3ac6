"""What the denoiser learns from: cached latents, each with a condition and with clues."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
import torch

from gambol.models.generator import Context
from gambol.models.padding import padded
from gambol.models.unitmge.clips import MAX_FRAMES, Clip, clues, in_tokens, random_clues, retimed
from gambol.models.unitmge.mcre import Mcre
from gambol.models.unitmge.motion_vae import MotionVae
from gambol.models.unitmge.step_clips import StepClips
from gambol.motion.rotations import unit
from gambol.motion.skeleton import Floats
from gambol.progress import Progress
from gambol.settings.diffusion import DiffusionSettings
from gambol.text.paraphrases import paraphrase, paraphrase_step
from gambol.training.job import Batch

_SHIFTS = 4
# Completion mostly comes with no text.
_TEXTLESS_MASKED_SHARE = 0.4
_OWN_WORDS_SHARE = 0.4
_STEPS_FOR_AN_ACTION = 2
_AT_ONCE = 4096


class Example(NamedTuple):
    latent: Floats
    condition: Floats
    clues: Floats


def batch_of(examples: Sequence[Example], vae: MotionVae) -> Batch:
    latents, conditions, each_clues = zip(*examples, strict=True)
    told, present = in_tokens(each_clues, vae.settings.frames_per_token)
    return {
        "latents": padded(latents)[0],
        "latents_present": vae.latents_present(present),
        "conditions": torch.from_numpy(np.array(conditions, np.float32)),
        "clues": told,
        "present": present[:, :: vae.settings.frames_per_token],
    }


class _Step(NamedTuple):
    latent: Floats
    context: Floats
    frames: int
    text: str


class Examples:
    """The training clips, with all that the frozen models make of them."""

    def __init__(
        self, clips: Sequence[Clip], context: Context, settings: DiffusionSettings
    ) -> None:
        vae, mcre = MotionVae.load(context.part("ctmv") / "motion"), Mcre.load(context.part("mcre"))
        self.vae, self._settings, size = vae, settings, vae.settings.frames_per_token
        self._clips, self._mcre, self._embed = clips, mcre, context.embed
        # Starting a few frames later gives other tokens for the same motion: more data for free.
        shifts = sorted({number * size // _SHIFTS for number in range(_SHIFTS)})
        tempos = dict.fromkeys([1, 1 - settings.tempo_range, 1 + settings.tempo_range])
        played = [[retimed(clip.poses, tempo) for clip in clips] for tempo in tempos]
        self._poses = [
            [poses[min(shift, len(poses) - 1) :][:MAX_FRAMES] for poses in each]
            for each, shift in product(played, shifts)
        ]
        self.latents = [vae.latents(poses) for poses in self._poses]
        self.motions = mcre.of_motions(self._poses[0])
        self._captions = self._wordings([text for clip in clips for text in clip.texts], paraphrase)
        self._steps: list[_Step] = []

    def __len__(self) -> int:
        return len(self.motions)

    def add_steps(self, source: StepClips) -> None:
        """Make the examples that `step_share` asks for."""
        settings, rng = self._settings, np.random.default_rng([self._settings.seed, 3])
        needed = int(settings.steps * settings.batch_size * settings.step_share) + 1
        count = min(needed, _STEPS_FOR_AN_ACTION * len(source.actions))
        progress = Progress(count, "examples")
        for start in range(0, count, _AT_ONCE):
            drawn = [source.draw(rng) for _ in range(min(_AT_ONCE, count - start))]
            latents = self.vae.latents([each.poses for each in drawn])
            self._steps += [
                _Step(latent, poses[:known].copy(), len(poses), text)
                for latent, (poses, known, text) in zip(latents, drawn, strict=True)
            ]
            progress.advance(len(drawn))
        self._instructions = self._wordings([step.text for step in self._steps], paraphrase_step)

    def mean_conditions(self) -> Floats:
        """[clips, width]: the mean of each clip's own captions."""
        return np.array([np.mean([self._captions[t][0] for t in c.texts], 0) for c in self._clips])

    def plain(self, pick: int, rng: np.random.Generator) -> Example:
        """The whole clip, under its text."""
        shift = rng.integers(len(self._poses))
        poses, text = self._poses[shift][pick], self._caption(pick, rng)
        return Example(self.latents[shift][pick], text, clues(poses, 0, len(poses)))

    def draw(self, pick: int, rng: np.random.Generator, limit: int = MAX_FRAMES) -> Example:
        if self._steps and rng.random() < self._settings.step_share:
            return self._step(rng)
        shift, size = rng.integers(len(self._poses)), self.vae.settings.frames_per_token
        poses, latent = self._poses[shift][pick], self.latents[shift][pick]
        shared, kept = self.vae.settings.latent_length, limit // size
        if (spare := len(latent) - shared - kept) > 0 and kept:
            first = rng.integers(spare + 1)
            latent = np.concatenate([latent[:shared], latent[shared + first :][:kept]])
            poses = poses[first * size :][: kept * size]
        settings, (masking, dropping, choosing) = self._settings, rng.random(3)
        is_masked, text = masking < settings.masked_share, self._caption(pick, rng)
        condition = text
        if dropping < (_TEXTLESS_MASKED_SHARE if is_masked else settings.condition_dropout):
            condition = np.zeros_like(text)
        elif choosing < settings.motion_share:
            is_both = choosing < settings.motion_share / 2
            condition = unit(self.motions[pick] + is_both * text, text)
        return Example(latent, condition, random_clues(poses, is_masked, rng))

    def _step(self, rng: np.random.Generator) -> Example:
        latent, context, frames, text = self._steps[rng.integers(len(self._steps))]
        poses = np.zeros((frames, context.shape[1]), np.float32)
        poses[: len(context)] = context
        condition = self._worded(self._instructions[text], rng)
        is_told = rng.random() >= self._settings.condition_dropout
        return Example(latent, is_told * condition, clues(poses, len(context), frames))

    def _caption(self, pick: int, rng: np.random.Generator) -> Floats:
        texts = self._clips[pick].texts
        return self._worded(self._captions[texts[rng.integers(len(texts))]], rng)

    def _worded(self, wordings: Floats, rng: np.random.Generator) -> Floats:
        vector = wordings[0 if rng.random() < _OWN_WORDS_SHARE else rng.integers(len(wordings))]
        if spread := self._settings.condition_noise:
            noise = rng.standard_normal(len(vector), np.float32) / len(vector) ** 0.5
            vector = vector + spread * rng.random() * noise
            return vector / np.linalg.norm(vector)
        return vector

    def _wordings(
        self, texts: Sequence[str], reword: Callable[[str, np.random.Generator], str]
    ) -> dict[str, Floats]:
        """For each text, the conditions of itself and then of its paraphrases."""
        settings, rng = self._settings, np.random.default_rng([self._settings.seed, 4])
        ways = {
            text: [text, *(reword(text, rng) for _ in range(settings.paraphrases))]
            for text in sorted(set(texts))
        }
        said, vectors = sorted({way for each in ways.values() for way in each}, key=_by_length), {}
        for start in range(0, len(said), _AT_ONCE):
            some = said[start : start + _AT_ONCE]
            vectors |= dict(zip(some, self._mcre.of_texts(some, self._embed), strict=True))
        return {text: np.array([vectors[way] for way in each]) for text, each in ways.items()}


def _by_length(text: str) -> tuple[int, str]:
    return len(text), text
