"""UniTMGE as a generator, and its other tasks."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import groupby, islice
from pathlib import Path
from typing import Any

import numpy as np
import torch

from gambol.data.corpus import Corpus
from gambol.models.batches import in_batches
from gambol.models.generator import Context, Generator, Request
from gambol.models.parts import FORMAT, read_part
from gambol.models.unitmge.clips import MAX_FRAMES, clues
from gambol.models.unitmge.conditions import Conditions
from gambol.models.unitmge.denoiser import Denoiser
from gambol.models.unitmge.mcre import Mcre
from gambol.models.unitmge.motion_vae import MotionVae
from gambol.models.unitmge.painter import Gap, Noise, Painter, Piece, Window, piece_spans
from gambol.models.unitmge.revision import Revision, revised
from gambol.models.unitmge.sampling import Guide
from gambol.models.unitmge.text_vae import TextVae
from gambol.motion.body_fit import BodyFit, standard_poses, with_bone_lengths
from gambol.motion.features import joints_to_features
from gambol.motion.motion import Motion
from gambol.motion.rotations import length
from gambol.motion.skeleton import Floats
from gambol.narrow import pack
from gambol.settings.diffusion import DiffusionSettings
from gambol.settings.sampling import SAMPLING, SamplingSettings
from gambol.text.mirroring import mirror_words
from gambol.text.steps import Step
from gambol.versioned import read_versioned

_SHORTEST_S, _STEP_S = 2, 3
_SHORT_FRAMES, _STRETCH = 100, 1.25
_NEAREST = 0.3
_CAPTIONS_AT_ONCE = 32


def windows_of(motion: Motion) -> list[Floats]:
    """The motion's poses, in as few equal pieces as the model can read."""
    poses = standard_poses(motion.resampled(motion.skeleton.fps).joints, motion.skeleton)
    return np.array_split(poses, -(-len(poses) // MAX_FRAMES))


class Diffusion(Generator):
    needs_length = True

    @classmethod
    def train(
        cls, context: Context, corpus: Corpus, options: Mapping[str, Any], checkpoint: Path
    ) -> None:
        # Imported here, since generating should not wait for Lightning to load.
        from gambol.models.unitmge.denoiser_job import train_denoiser

        train_denoiser(context, corpus, DiffusionSettings(**options), checkpoint)

    def __init__(self, context: Context) -> None:
        self._ctmv, self.skeleton = context.part("ctmv"), context.skeleton
        part, mcre = read_part(context.folder), Mcre.load(context.part("mcre"))
        self.conditions = Conditions(mcre, context.embed, bool(part["settings"].get("cue_share")))
        self.sampling = SamplingSettings(
            **read_versioned(context.folder / SAMPLING, FORMAT)["settings"]
        )
        vae, denoiser = MotionVae.load(self._ctmv / "motion"), Denoiser.load(context.folder)
        pack(denoiser.transformer)
        pack(vae.decoder)
        self.painter = Painter(vae, denoiser, self.sampling.steps)
        self._lengths = part["lengths"]
        self._nothing = np.zeros(denoiser.sizes.condition, np.float32)

    def generate(self, requests: Sequence[Request]) -> list[Floats]:
        plans = [request.steps or [Step(request.text, request.frames)] for request in requests]
        guides = self._text_guides([step.text for plan in plans for step in plan])
        gaps, fps = [], self.skeleton.fps
        for request, plan in zip(requests, plans, strict=True):
            pieces, total = [], 0
            for step in plan:
                guide = guides[step.text]
                usual = round(_STEP_S * fps) if request.steps else self._usual_frames(guide[0][0])
                start, total = total, total + (step.frames or usual)
                window = self._window(guide[0][0], total - start)
                spans = piece_spans(start, total, total, window)
                pieces += [Piece(*span, window, guide) for span in spans]
            gaps.append(Gap(np.zeros((total, self.skeleton.joint_count, 3)), pieces, request.seed))
        self.painter.fill(gaps)
        return [self._features(gap.joints) for gap in gaps]

    def reconstruct(self, clips: Sequence[Floats]) -> list[Floats]:
        """Features, through CTMV and back."""
        return [self._features(joints) for joints in self.painter.reconstruct(clips)]

    def describe(self, motions: Sequence[Motion]) -> list[str]:
        """A sentence for each window of each motion, but none twice in a row."""
        pieces = [windows_of(motion) for motion in motions]
        said = iter(self.caption([poses for each in pieces for poses in each]))
        return [
            " Then ".join(f"{text.rstrip('.')}." for text, _ in groupby(islice(said, len(each))))
            for each in pieces
        ]

    def caption(self, clips: Sequence[Floats]) -> list[str]:
        """A sentence for each clip of poses."""

        def work(some: Sequence[Floats]) -> list[str]:
            vae, text = self.painter.vae, self._text_vae
            if self.sampling.captions_from == "encoder":
                shared = np.array(
                    [each[: vae.settings.latent_length] for each in vae.latents(some)]
                )
                latents = torch.from_numpy(shared).to(vae.scale.mean.device)
            else:
                guides = map(self._guide, self.conditions.of_motions(some))
                blanks = (clues(poses, 0, len(poses)) for poses in some)
                latents = self.painter.latents([*map(Window, blanks, guides, [0] * len(some))])[0]
            return text.words.write(text.vectors(latents), self.sampling.beams)

        return in_batches(clips, [len(clip) for clip in clips], work, _CAPTIONS_AT_ONCE)

    def complete(
        self,
        spans: Sequence[tuple[Motion, int, int, int]],
        text: str | None = None,
        foot_lock: bool = False,
    ) -> list[Motion]:
        """Each of (motion, start, stop, seed), with those frames made anew."""
        if text:
            guide = self._text_guides([text])[text]
            revisions = [Revision(*s, self._window_of(guide[0][0], *s[:3]), guide) for s in spans]
            return revised(self.painter, revisions, foot_lock, Noise())
        revisions = [Revision(*span, MAX_FRAMES, [(self._nothing, 1.0)]) for span in spans]
        noise = Noise(temperature=self.sampling.completion_temperature)
        return revised(self.painter, revisions, foot_lock, noise)

    def edit(
        self,
        spans: Sequence[tuple[Motion, int, int, int]],
        source: str | Motion,
        target: str | Motion,
        strength: float,
        foot_lock: bool = False,
    ) -> list[Motion]:
        """Equation 13: each span's own condition, moved along the line from source to target."""
        before, after, sampling = self._vector(source), self._vector(target), self.sampling
        # Left and right lie far closer than a walk and a run, and are to be told apart as well.
        push = strength * sampling.edit_guidance / max(float(length(after - before)), _NEAREST) ** 2

        def guides(poses: Floats) -> tuple[Guide, Guide]:
            own = self.conditions.of_motions([poses])[0]
            edited = self.conditions.normalised(own + strength * (after - before), own)
            return [*self._guide(edited), (after, push), (before, -push)], self._guide(own)

        goal = after if strength > 0 else before
        revisions = [Revision(*s, self._window_of(goal, *s[:3]), guides) for s in spans]
        # Passing through noise changes a clip by itself, so a weak edit passes through less.
        weakening = min(1, abs(strength)) ** 0.5 if sampling.edit_noise < 1 else 1
        return revised(self.painter, revisions, foot_lock, Noise(weakening * sampling.edit_noise))

    def _usual_frames(self, condition: Floats) -> int:
        likely = self._lengths["mean"] + condition @ self._lengths["slopes"]
        return round(np.clip(likely, _SHORTEST_S * self.skeleton.fps, MAX_FRAMES))

    def _window(self, condition: Floats, frames: float) -> int:
        """An action that is captured in short clips is made a short clip at a time.

        A studio has room for two seconds of running, so a longer clip of it is mostly standing.
        """
        usual = self._usual_frames(condition)
        return usual if usual < min(_SHORT_FRAMES, frames / _STRETCH) else MAX_FRAMES

    def _window_of(self, condition: Floats, motion: Motion, start: int, stop: int) -> int:
        return self._window(condition, (stop - start) * self.skeleton.fps / motion.fps)

    def _vector(self, thing: str | Motion) -> Floats:
        if isinstance(thing, str):
            return self.conditions.of_texts([thing])[0]
        mean = self.conditions.of_motions(windows_of(thing)).mean(0)
        return self.conditions.normalised(mean, self._nothing)

    def _guide(self, condition: Floats) -> Guide:
        """Equation 9."""
        return [(condition, self.sampling.guidance), (self._nothing, 1 - self.sampling.guidance)]

    def _text_guides(self, texts: Sequence[str]) -> dict[str, Guide]:
        """A text that names a side is also steered away from its mirror image."""
        opposites = {t: mirror_words(t) if self.sampling.side_guidance else t for t in texts}
        said = list(dict.fromkeys([*opposites, *opposites.values()]))
        vectors = dict(zip(said, self.conditions.of_texts(said), strict=True))
        guides: dict[str, Guide] = {}
        for text, opposite in opposites.items():
            push = self.sampling.side_guidance * (opposite != text)
            (own, weight), rest = self._guide(vectors[text])
            guides[text] = [(own, weight + push), rest, (vectors[opposite], -push)]
        return guides

    def _features(self, joints: Floats) -> Floats:
        """As many rows as frames, so the last step is taken twice."""
        skeleton = self.skeleton
        joints = with_bone_lengths(joints, BodyFit(joints, skeleton).standard_lengths, skeleton)
        beyond = joints[-1:] + (joints[-1] - joints[-2:][0]) * [1, 0, 1]
        return joints_to_features(np.concatenate([joints, beyond]), skeleton)

    @cached_property
    def _text_vae(self) -> TextVae:
        return TextVae.load(self._ctmv / "text")
