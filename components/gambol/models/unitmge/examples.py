"""What the denoiser learns from: cached latents, each with a condition and with clues."""

from collections.abc import Callable, Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
import torch

from gambol.models.generator import Context
from gambol.models.padding import padded
from gambol.models.unitmge.clips import MAX_FRAMES, Clip, clues, in_tokens, random_clues, retimed
from gambol.models.unitmge.conditions import Conditions, cues_of
from gambol.models.unitmge.mcre import Mcre
from gambol.models.unitmge.motion_vae import MotionVae
from gambol.models.unitmge.step_clips import StepClips
from gambol.motion.skeleton import Floats
from gambol.progress import Progress
from gambol.settings.diffusion import DiffusionSettings
from gambol.text.everyday import everyday_actions
from gambol.text.paraphrases import paraphrase, paraphrase_step
from gambol.training.job import Batch

_SHIFTS = 4
# Completion mostly comes with no text.
_TEXTLESS_MASKED_SHARE = 0.4
_OWN_WORDS_SHARE = 0.4
_STEPS_FOR_AN_ACTION = 2
_AT_ONCE = 4096
# A clip's fit to an action is the share of its captions' instructions that name it.
_LEAST_FIT, _FIT_POWER = 0.15, 3
_ENOUGH_CLIPS = 40
_EVERYDAY_WORDINGS = 6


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
    cues: Floats
    text: str


class _Everyday(NamedTuple):
    wordings: list[Floats]
    odds: Floats
    """Each clip's chance of standing for the action."""
    frames: float


class Examples:
    """The training clips, with all that the frozen models make of them."""

    def __init__(
        self, clips: Sequence[Clip], context: Context, settings: DiffusionSettings
    ) -> None:
        vae, mcre = MotionVae.load(context.part("ctmv") / "motion"), Mcre.load(context.part("mcre"))
        self.vae, self._settings, size = vae, settings, vae.settings.frames_per_token
        self._clips, self._conditions = (
            clips,
            Conditions(mcre, context.embed, settings.cue_share > 0),
        )
        # Starting a few frames later gives other tokens for the same motion: more data for free.
        shifts = sorted({number * size // _SHIFTS for number in range(_SHIFTS)})
        tempos = dict.fromkeys([1, 1 - settings.tempo_range, 1 + settings.tempo_range])
        played = [[retimed(clip.poses, tempo) for clip in clips] for tempo in tempos]
        self._poses = [
            [poses[min(shift, len(poses) - 1) :][:MAX_FRAMES] for poses in each]
            for each, shift in product(played, shifts)
        ]
        self.latents = [vae.latents(poses) for poses in self._poses]
        self.motions = self._conditions.of_motions(self._poses[0])
        self._captions = self._wordings([text for clip in clips for text in clip.texts], paraphrase)
        self._steps: list[_Step] = []
        self._everyday: dict[str, _Everyday] = {}
        self._everyday_of: dict[str, list[str]] = {}
        self._everyday_odds = np.empty(0)
        self._instructions: dict[str, Floats] = {}
        self._spotted: dict[str, float] = {}
        self._frames = np.array([min(len(clip.poses), MAX_FRAMES) for clip in clips])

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
            for latent, (poses, known, text) in zip(latents, drawn, strict=True):
                cues = cues_of(poses[known:], self.vae.skeleton)
                self._steps.append(_Step(latent, poses[:known].copy(), len(poses), cues, text))
            progress.advance(len(drawn))
        self._spotted = source.spotted.usual_frames
        self._instructions = self._wordings([step.text for step in self._steps], paraphrase_step)

    def add_everyday(self, instructions: Mapping[str, Sequence[str]]) -> None:
        """Pair each everyday action's prompts with the clips and steps that are captioned so."""
        said = {text for clip in self._clips for text in clip.texts}
        steps = {step.text for step in self._steps}
        for action in everyday_actions():
            shares = {text: action.share_of(instructions[text]) for text in said}
            fits = np.array(
                [sum(shares[t] for t in c.texts) / (1 + len(c.texts)) for c in self._clips]
            )
            if fits.max() < _LEAST_FIT and action.name not in self._spotted:
                continue
            wordings = self._wordings(action.prompts, paraphrase, _EVERYDAY_WORDINGS)
            odds = fits**_FIT_POWER + 1e-9
            odds /= odds.sum()
            frames = self._spotted.get(action.name, odds @ self._frames)
            self._everyday[action.name] = _Everyday([*wordings.values()], odds, frames)
            for step in filter(action.pattern.search, steps - self._spotted.keys()):
                self._everyday_of.setdefault(step, []).append(action.name)
        # An action with few clips is drawn less often, or they would be learnt by heart. A spotted
        # one has better examples than whole clips.
        clips = [
            (name not in self._spotted) / np.square(each.odds).sum()
            for name, each in self._everyday.items()
        ]
        self._everyday_odds = np.sqrt(np.minimum(clips, _ENOUGH_CLIPS)).cumsum()

    def lengths(self) -> tuple[Floats, Floats]:
        """Conditions, and the frames that their clips have."""
        rows = [np.mean([self._captions[t][0] for t in clip.texts], 0) for clip in self._clips]
        asked = [
            (row, each.frames)
            for each in self._everyday.values()
            for row in np.concatenate(each.wordings)
        ]
        frames = np.append(self._frames, [frames for _, frames in asked])
        return np.array(rows + [row for row, _ in asked]), frames

    def plain(self, pick: int, rng: np.random.Generator) -> Example:
        """The whole clip, under its text."""
        shift = rng.integers(len(self._poses))
        poses, text = self._poses[shift][pick], self._caption(pick, rng)
        condition = self._conditions.measured(text, cues_of(poses, self.vae.skeleton), 0, rng)
        return Example(self.latents[shift][pick], condition, clues(poses, 0, len(poses)))

    def draw(self, pick: int, rng: np.random.Generator, limit: int = MAX_FRAMES) -> Example:
        if self._steps and rng.random() < self._settings.step_share:
            return self._step(rng)
        if self._everyday_odds.any() and rng.random() < self._settings.everyday_share:
            place = np.searchsorted(self._everyday_odds, rng.random() * self._everyday_odds[-1])
            action = [*self._everyday.values()][place]
            pick, text = rng.choice(len(self), p=action.odds), self._asked(action, rng)
        else:
            text = self._caption(pick, rng)
        shift, size = rng.integers(len(self._poses)), self.vae.settings.frames_per_token
        poses, latent = self._poses[shift][pick], self.latents[shift][pick]
        shared, kept = self.vae.settings.latent_length, limit // size
        if (spare := len(latent) - shared - kept) > 0 and kept:
            first = rng.integers(spare + 1)
            latent = np.concatenate([latent[:shared], latent[shared + first :][:kept]])
            poses = poses[first * size :][: kept * size]
        settings, (masking, dropping, choosing) = self._settings, rng.random(3)
        is_masked, condition = masking < settings.masked_share, text
        if dropping < (_TEXTLESS_MASKED_SHARE if is_masked else settings.condition_dropout):
            condition = np.zeros_like(text)
        elif choosing < settings.motion_share:
            is_both = choosing < settings.motion_share / 2
            condition = self._conditions.normalised(self.motions[pick] + is_both * text, text)
        cues = cues_of(poses, self.vae.skeleton)
        condition = self._conditions.measured(condition, cues, settings.cue_share, rng)
        return Example(latent, condition, random_clues(poses, is_masked, rng))

    def _step(self, rng: np.random.Generator) -> Example:
        latent, context, frames, cues, text = self._steps[rng.integers(len(self._steps))]
        settings, poses = self._settings, np.zeros((frames, context.shape[1]), np.float32)
        poses[: len(context)] = context
        if text in self._spotted and text in self._everyday:
            condition = self._asked(self._everyday[text], rng)
        elif (names := self._everyday_of.get(text)) and rng.random() < settings.everyday_share:
            condition = self._asked(self._everyday[names[rng.integers(len(names))]], rng)
        else:
            condition = self._worded(self._instructions[text], rng)
        condition = condition * (rng.random() >= settings.condition_dropout)
        condition = self._conditions.measured(condition, cues, settings.cue_share, rng)
        return Example(latent, condition, clues(poses, len(context), frames))

    def _asked(self, action: _Everyday, rng: np.random.Generator) -> Floats:
        return self._worded(action.wordings[rng.integers(len(action.wordings))], rng)

    def _caption(self, pick: int, rng: np.random.Generator) -> Floats:
        texts = self._clips[pick].texts
        return self._worded(self._captions[texts[rng.integers(len(texts))]], rng)

    def _worded(self, wordings: Floats, rng: np.random.Generator) -> Floats:
        vector = wordings[0 if rng.random() < _OWN_WORDS_SHARE else rng.integers(len(wordings))]
        if spread := self._settings.condition_noise:
            noise, width = np.zeros_like(vector), self._conditions.meaning.stop
            noise[:width] = rng.standard_normal(width, np.float32) / width**0.5
            return self._conditions.normalised(vector + spread * rng.random() * noise, vector)
        return vector

    def _wordings(
        self,
        texts: Sequence[str],
        reword: Callable[[str, np.random.Generator], str],
        times: int = 1,
    ) -> dict[str, Floats]:
        """For each text, the conditions of itself and then of its paraphrases."""
        settings, rng = self._settings, np.random.default_rng([self._settings.seed, 4])
        ways = {
            text: [text, *(reword(text, rng) for _ in range(times * settings.paraphrases))]
            for text in sorted(set(texts))
        }
        said = sorted({way for each in ways.values() for way in each}, key=lambda t: (len(t), t))
        vectors: dict[str, Floats] = {}
        for start in range(0, len(said), _AT_ONCE):
            some = said[start : start + _AT_ONCE]
            vectors |= dict(zip(some, self._conditions.of_texts(some), strict=True))
        return {text: np.array([vectors[way] for way in each]) for text, each in ways.items()}
