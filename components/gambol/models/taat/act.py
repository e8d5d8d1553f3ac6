"""Act as a generator: text to codes to features."""

from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from gambol.data.corpus import Corpus
from gambol.errors import InputError
from gambol.models.generator import Context, Generator, Request
from gambol.models.padding import padded
from gambol.models.parts import load_weights, read_part, save_part
from gambol.models.sampler import uniform_noise
from gambol.models.taat.act_model import MAX_CODES, ActModel, last_codes
from gambol.models.taat.vqvae import FRAMES_PER_CODE, Codes, Vqvae
from gambol.motion.skeleton import Floats
from gambol.settings.act import ActSettings
from gambol.text.steps import Step

_CACHE_BYTES = 1 << 30
_MAX_BATCH = 256


class Act(Generator):
    @classmethod
    def train(
        cls, context: Context, corpus: Corpus, options: Mapping[str, Any], checkpoint: Path
    ) -> None:
        # Imported here, since generating should not wait for Lightning to load.
        from gambol.models.taat.act_job import ActJob
        from gambol.training.fit import fit

        settings, vqvae = ActSettings(**options), Vqvae.load(context.vqvae)
        samples = corpus.samples("train", max(settings.min_frames, FRAMES_PER_CODE))
        if not samples:
            raise InputError(f"No training clip has act.min_frames ({settings.min_frames}) frames.")
        text_width = context.embed([samples[0].captions[0].text])[0].shape[1]
        sizes = {"codes": vqvae.settings.codes, "text_width": text_width}
        torch.manual_seed(settings.seed)
        model = ActModel(settings, **sizes)
        job = ActJob(model, samples, corpus.actions.instructions, vqvae, context.embed)
        curve = fit(job, checkpoint)
        save_part(context.folder, model, settings=settings.model_dump(), sizes=sizes, curve=curve)

    def __init__(self, context: Context) -> None:
        part = read_part(context.folder)
        model = ActModel(ActSettings(**part["settings"]), **part["sizes"])
        self.model, self.vqvae = load_weights(context.folder, model), Vqvae.load(context.vqvae)
        self._embed = context.embed

    def generate(self, requests: Sequence[Request]) -> list[Floats]:
        settings = self.model.settings
        bytes_each = 2 * 2 * 4 * settings.layers * settings.width * MAX_CODES
        size = max(1, min(_MAX_BATCH, _CACHE_BYTES // bytes_each))
        codes = [
            sequence
            for start in range(0, len(requests), size)
            for sequence in self._perform(requests[start : start + size])
        ]
        # Decoding a plan in one piece lets the decoder smooth over its seams.
        motions = self.vqvae.decode(codes)
        return [motion[: r.frames] for motion, r in zip(motions, requests, strict=True)]

    def _perform(self, requests: Sequence[Request]) -> list[Codes]:
        """Each request's codes. All first segments are one batch, all second ones the next."""
        settings, end = self.model.settings, self.model.end
        plans = [_segments(request, settings.step_codes) for request in requests]
        texts = list({segment.text: None for plan in plans for segment in plan})
        states = dict(zip(texts, self._embed(texts), strict=True))
        made = [np.empty(0, np.int64) for _ in requests]
        noises = [
            uniform_noise([r.seed], len(plan) * MAX_CODES).view(-1, MAX_CODES)
            for r, plan in zip(requests, plans, strict=True)
        ]
        for number, as_step in product(range(max(map(len, plans))), (False, True)):
            rows = [r for r, p in enumerate(plans) if p[number:] and p[number].is_step == as_step]
            if not rows:
                continue
            reach = settings.context_codes if as_step else 0
            longest = settings.step_codes if as_step else MAX_CODES
            segments, device = [plans[row][number] for row in rows], self.model.no_text.device
            words, present = padded([states[segment.text] for segment in segments])
            sampled = self.model.sample(
                self.model.prefix(words.to(device), present.to(device)),
                torch.tensor(np.stack([last_codes(made[r], reach, end) for r in rows])).to(device),
                torch.tensor([segment.codes for segment in segments], device=device),
                torch.stack([noises[row][number, :longest] for row in rows]).to(device),
                shortest=max(1, settings.min_frames // FRAMES_PER_CODE),
            )
            for row, codes in zip(rows, sampled.cpu().numpy(), strict=True):
                made[row] = np.append(made[row], codes[codes != end])
        return made


class _Segment(NamedTuple):
    text: str
    codes: int
    """0 leaves the length to the model."""
    is_step: bool


def _segments(request: Request, step_codes: int) -> list[_Segment]:
    """A whole clip, or else the plan's steps, with a long step as several in a row."""
    if not request.steps and (request.frames or 0) <= MAX_CODES * FRAMES_PER_CODE:
        return [_Segment(request.text, _codes_for(request.frames or 0), is_step=False)]
    segments, frames = [], 0
    for step in request.steps or [Step(request.text, request.frames)]:
        # Counted from the start, so that rounding to codes does not add up over the steps.
        codes = step.frames and max(1, _codes_for(frames + step.frames) - _codes_for(frames))
        frames += step.frames or 0
        pieces = np.array_split(range(codes), -(-codes // step_codes)) if codes else [()]
        segments += [_Segment(step.text, len(piece), is_step=True) for piece in pieces]
    return segments


def _codes_for(frames: int) -> int:
    return -(-frames // FRAMES_PER_CODE)
