"""MoConVQ as a generator: text to codes, which the simulated body performs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import torch

from gambol.data.corpus import Corpus
from gambol.errors import InputError
from gambol.models.generator import Context, Generator, Request
from gambol.models.moconvq.codec import FRAMES_PER_CODE, Codes
from gambol.models.moconvq.controller import Controller
from gambol.models.moconvq.text_model import FREE, MAX_CODES, TextModel
from gambol.models.moconvq.tracker import Tracker
from gambol.models.padding import padded
from gambol.models.parts import load_weights, read_part, save_part
from gambol.models.sampler import uniform_noise
from gambol.motion.skeleton import Floats
from gambol.physics.performance import Performance, announced
from gambol.physics.references import References
from gambol.settings.controller_text import ControllerTextSettings
from gambol.text.steps import Step

if TYPE_CHECKING:
    from gambol.models.moconvq.text_job import CaptionedClip

_FEWEST_CODES = 5
_OVERLAP_CODES = 2
_AT_ONCE = 256


class Moconvq(Generator):
    @classmethod
    def train(
        cls, context: Context, corpus: Corpus, options: Mapping[str, Any], checkpoint: Path
    ) -> None:
        # Imported here, since generating should not wait for Lightning to load.
        from gambol.models.moconvq.text_job import TextJob
        from gambol.training.fit import fit

        settings = ControllerTextSettings(**options)
        codec = Controller.load(context.part("controller")).codec
        if settings.codebooks > codec.settings.codebooks:
            raise InputError(
                f"controller_text.codebooks is {settings.codebooks}, but the controller has "
                f"{codec.settings.codebooks}. Lower it."
            )
        clips = _captioned_clips(corpus, References(context.part("retarget")))
        sizes = {"codes": codec.settings.codes, "code_width": codec.settings.code_width}
        sizes["text_width"] = context.embed(clips[0].captions[:1])[0].shape[1]
        torch.manual_seed(settings.seed)
        model = TextModel(settings, **sizes)
        if context.base:
            load_weights(context.base, model).requires_grad_().train()
        model.adopt(codec.quantiser.codebooks)
        curve = fit(TextJob(model, clips, codec, context.embed), checkpoint)
        shown = np.random.default_rng(settings.seed).permutation(len(clips))[: settings.examples]
        examples = {
            clips[n].captions[0]: codec.encode(clips[n].rows, 1)[:MAX_CODES, 0].tolist()
            for n in shown
        }
        about = {"sizes": sizes, "curve": curve, "examples": examples}
        save_part(context.folder, model, settings=settings.model_dump(), **about)

    def __init__(self, context: Context) -> None:
        part = read_part(context.folder)
        model = TextModel(ControllerTextSettings(**part["settings"]), **part["sizes"])
        self.model, self._examples = load_weights(context.folder, model), part["examples"]
        self.tracker, self._embed = Tracker.load(context.part("controller")), context.embed

    def generate(self, requests: Sequence[Request]) -> list[Floats]:
        # Features describe the steps between frames, so they take one frame more than they fill.
        longer = [replace(each, frames=each.frames and each.frames + 1) for each in requests]
        return [each.motion.features() for each in self.perform(longer)]

    def perform(
        self, requests: Sequence[Request], assist: bool = True, llm: str | None = None
    ) -> list[Performance]:
        """`llm` is a model at the endpoint, to write the codes in place of the trained one."""
        return announced(self.tracker.perform(self.guides(requests, llm), assist))

    def guides(self, requests: Sequence[Request], llm: str | None = None) -> list[Floats]:
        if llm:
            from gambol.models.moconvq.in_context import codes_from_examples
            from gambol.text.endpoint import Endpoint

            codes = codes_from_examples(Endpoint(llm), self._examples, requests, self.model.end)
        else:
            starts = range(0, len(requests), _AT_ONCE)
            codes = [each for n in starts for each in self.write(requests[n : n + _AT_ONCE])]
        decode = self.tracker.controller.codec.decode
        return [decode(each)[: r.frames] for each, r in zip(codes, requests, strict=True)]

    def write(self, requests: Sequence[Request]) -> list[Codes]:
        """Each request's codes. Every piece of a plan opens with the end of the one before."""
        depth, device = self.model.settings.codebooks, self.model.slots.device
        plans = [_pieces(request) for request in requests]
        written = [np.empty((0, depth), np.int64) for _ in requests]
        noises = [
            uniform_noise([request.seed], len(plan) * MAX_CODES * depth).view(-1, MAX_CODES, depth)
            for request, plan in zip(requests, plans, strict=True)
        ]
        for number in range(max(map(len, plans))):
            rows = [row for row, plan in enumerate(plans) if number < len(plan)]
            texts, counts = zip(*(plans[row][number] for row in rows), strict=True)
            openings = [written[row][-_OVERLAP_CODES:] for row in rows]
            lengths = [n and n + len(each) for n, each in zip(counts, openings, strict=True)]
            sampled = self.model.sample(
                self.model.prefix(*(each.to(device) for each in padded(self._embed(texts)))),
                padded(openings, FREE, MAX_CODES)[0].to(device),
                torch.tensor(lengths, device=device),
                torch.stack([noises[row][number] for row in rows]).to(device),
                shortest=_FEWEST_CODES,
            )
            for row, opening, codes in zip(rows, openings, sampled.cpu().numpy(), strict=True):
                fresh = codes[codes[:, 0] != FREE][len(opening) :]
                written[row] = np.concatenate([written[row], fresh])
        return written


def _pieces(request: Request) -> list[tuple[str, int]]:
    """Texts with their numbers of codes, none more than the model can write. 0 leaves it open."""
    steps = request.steps or (Step(request.text, request.frames),)
    # Counted from the start, so that rounding to codes does not add up over the steps.
    ends = np.cumsum([step.frames or 0 for step in steps])
    ends[-1] = max(ends[-1], request.frames or 0)
    shares = np.diff(-(-ends // FRAMES_PER_CODE), prepend=0)
    counts = [max(1, n) if step.frames else 0 for step, n in zip(steps, shares, strict=True)]
    most = MAX_CODES - _OVERLAP_CODES
    return [
        (step.text, len(piece))
        for step, count in zip(steps, counts, strict=True)
        for piece in np.array_split(range(count), max(1, -(-count // most)))
    ]


def _captioned_clips(corpus: Corpus, references: References) -> list["CaptionedClip"]:
    from gambol.models.moconvq.text_job import CaptionedClip

    clips = [
        CaptionedClip(
            [caption.text for caption in sample.captions],
            references[sample.clip][slice(*sample.captions[0].span or (None,))],
        )
        for sample in corpus.samples("train", _FEWEST_CODES * FRAMES_PER_CODE)
        if sample.clip in references
    ]
    if not clips:
        raise InputError("No flat-ground training clip lasts a second. Leave physics out.")
    return clips
