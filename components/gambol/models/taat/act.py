"""Act as a generator: text to codes to features."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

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
from gambol.text.mirroring import mirror_words
from gambol.text.steps import Step

_CACHE_BYTES = 1 << 30
_MAX_BATCH = 256
_FEWEST_CODES = 8
_SMOOTHING = np.array([1, 2, 3, 2, 1], np.float32) / 9
_EASED_FRAMES = (4, 8)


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
        if context.base:
            load_weights(context.base, model).requires_grad_().train()
        job = ActJob(model, samples, corpus.actions.instructions, vqvae, context.embed)
        curve = fit(job, checkpoint)
        save_part(context.folder, model, settings=settings.model_dump(), sizes=sizes, curve=curve)

    def __init__(self, context: Context) -> None:
        part = read_part(context.folder)
        model = ActModel(ActSettings(**part["settings"]), **part["sizes"])
        self.model, self.vqvae = load_weights(context.folder, model), Vqvae.load(context.vqvae)
        self.model.transformer.freeze()
        self._embed = context.embed

    def generate(self, requests: Sequence[Request]) -> list[Floats]:
        settings = self.model.settings
        bytes_each = 2 * 2 * 4 * settings.layers * settings.width * MAX_CODES
        size = max(1, min(_MAX_BATCH, _CACHE_BYTES // bytes_each))
        made = [
            segments
            for start in range(0, len(requests), size)
            for segments in self._perform(requests[start : start + size])
        ]
        motions = self.vqvae.decode([np.concatenate(segments) for segments in made])
        return [
            eased(motion, np.cumsum([len(codes) for codes in segments[:-1]]))[: request.frames]
            for motion, segments, request in zip(motions, made, requests, strict=True)
        ]

    def _perform(self, requests: Sequence[Request]) -> list[list[Codes]]:
        """Each segment's codes. All first segments are one batch, all second ones the next."""
        settings, end, device = self.model.settings, self.model.end, self.model.no_text.device
        plans = [_segments(request, settings.step_codes) for request in requests]
        texts = list({segment.text: None for plan in plans for segment in plan})
        opposites = {text: mirror_words(text) if settings.side_guidance else text for text in texts}
        texts = list(dict.fromkeys([*texts, *opposites.values()]))
        states = dict(zip(texts, self._embed(texts), strict=True))
        shortest_clip = max(_FEWEST_CODES, settings.min_frames // FRAMES_PER_CODE)
        made: list[list[Codes]] = [[] for _ in requests]
        noises = [
            uniform_noise([r.seed], len(plan) * MAX_CODES).view(-1, MAX_CODES)
            for r, plan in zip(requests, plans, strict=True)
        ]
        batches: dict[tuple[int, bool, bool], list[int]] = defaultdict(list)
        for row, plan in enumerate(plans):
            for number, segment in enumerate(plan):
                is_sided = opposites[segment.text] != segment.text
                batches[number, segment.is_step, is_sided].append(row)

        def prefix(texts: list[str]) -> Tensor:
            return self.model.prefix(*(t.to(device) for t in padded([states[t] for t in texts])))

        for (number, as_step, is_sided), rows in sorted(batches.items()):
            reach = settings.context_codes if as_step else 0
            longest = settings.step_codes if as_step else MAX_CODES
            segments = [plans[row][number] for row in rows]
            before = (np.concatenate([np.empty(0, int), *made[row]]) for row in rows)
            contexts = np.stack([last_codes(codes, reach, end) for codes in before])
            if all(segment.codes for segment in segments):
                longest = min(longest, max(segment.codes for segment in segments))
            sampled = self.model.sample(
                prefix([segment.text for segment in segments]),
                torch.from_numpy(contexts).to(device),
                torch.tensor([segment.codes for segment in segments], device=device),
                torch.stack([noises[row][number, :longest] for row in rows]).to(device),
                settings.shortest_step_codes if as_step else shortest_clip,
                prefix([opposites[s.text] for s in segments]) if is_sided else None,
            )
            for row, codes in zip(rows, sampled.cpu().numpy(), strict=True):
                made[row].append(codes[codes != end])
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


def eased(features: Floats, seams: NDArray[np.integer]) -> Floats:
    """The features, smoothed over a few frames on either side of each seam, counted in codes."""
    if not len(seams):
        return features
    frames, last = np.arange(len(features)), len(features) - 1
    smooth = sum(w * features[(frames + n - 2).clip(0, last)] for n, w in enumerate(_SMOOTHING))
    gaps = np.abs(frames[:, None] + 0.5 - FRAMES_PER_CODE * seams).min(1, keepdims=True)
    share = np.interp(gaps, _EASED_FRAMES, (1, 0)).astype(np.float32)
    return features + share * (smooth - features)


def _codes_for(frames: int) -> int:
    return -(-frames // FRAMES_PER_CODE)
