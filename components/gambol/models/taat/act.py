"""Act as a generator: text to codes to features."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch

from gambol.data.corpus import Corpus
from gambol.errors import InputError
from gambol.models.generator import Context, Generator, Request
from gambol.models.padding import padded
from gambol.models.parts import load_weights, read_part, save_part
from gambol.models.sampler import uniform_noise
from gambol.models.taat.act_model import MAX_CODES, ActModel
from gambol.models.taat.vqvae import FRAMES_PER_CODE, Codes, Vqvae
from gambol.motion.skeleton import Floats
from gambol.settings.act import ActSettings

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
        curve = fit(ActJob(model, samples, vqvae, context.embed), checkpoint)
        save_part(context.folder, model, settings=settings.model_dump(), sizes=sizes, curve=curve)

    def __init__(self, context: Context) -> None:
        part = read_part(context.folder)
        model = ActModel(ActSettings(**part["settings"]), **part["sizes"])
        self.model, self.vqvae = load_weights(context.folder, model), Vqvae.load(context.vqvae)
        self._embed, self._fps = context.embed, context.skeleton.fps

    def generate(self, requests: Sequence[Request]) -> list[Floats]:
        limit = MAX_CODES * FRAMES_PER_CODE
        if any((request.frames or 0) > limit for request in requests):
            raise InputError(f"Act makes clips of at most {limit / self._fps:g} s. Ask for less.")
        settings = self.model.settings
        bytes_each = 2 * 2 * 4 * settings.layers * settings.width * MAX_CODES
        size = max(1, min(_MAX_BATCH, _CACHE_BYTES // bytes_each))
        codes = [
            sequence
            for start in range(0, len(requests), size)
            for sequence in self._sample(requests[start : start + size])
        ]
        motions = self.vqvae.decode(codes)
        return [motion[: r.frames] for motion, r in zip(motions, requests, strict=True)]

    def _sample(self, requests: Sequence[Request]) -> list[Codes]:
        model, device = self.model, self.model.no_text.device
        states, present = padded(self._embed([request.text for request in requests]))
        lengths = torch.tensor([-(-(r.frames or 0) // FRAMES_PER_CODE) for r in requests])
        rows = model.sample(
            model.prefix(states.to(device), present.to(device)),
            lengths.to(device),
            uniform_noise([request.seed for request in requests], MAX_CODES).to(device),
            shortest=max(1, model.settings.min_frames // FRAMES_PER_CODE),
        )
        return [row[row != model.end] for row in rows.cpu().numpy()]
