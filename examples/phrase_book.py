"""A whole generator: a chain over the VQ-VAE's codes, steered by a linear map of the text.

Copy this file into a workspace, and run

    gambol run -S generators.phrase_book.path=phrase_book:PhraseBook
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save_file

from gambol.data.corpus import Corpus
from gambol.models.generator import Context, Generator, Request
from gambol.models.taat.vqvae import FRAMES_PER_CODE, Vqvae
from gambol.motion.skeleton import Floats

DEFAULT_FRAMES = 80


class PhraseBook(Generator):
    needs_length = True

    @classmethod
    def train(
        cls, context: Context, corpus: Corpus, options: Mapping[str, Any], checkpoint: Path
    ) -> None:
        samples, vqvae = corpus.samples("train", FRAMES_PER_CODE), Vqvae.load(context.vqvae)
        sequences = vqvae.encode([sample.features for sample in samples])
        count = vqvae.settings.codes
        usage = np.array([np.bincount(codes, minlength=count) / len(codes) for codes in sequences])
        follows = np.full((count, count), 1e-4)
        for codes in sequences:
            np.add.at(follows, (codes[:-1], codes[1:]), 1)
        texts = _sentence_vectors(context, [sample.captions[0].text for sample in samples])
        ridge = options.get("ridge", 1.0) * np.eye(texts.shape[1])
        wishes = np.linalg.solve(texts.T @ texts + ridge, texts.T @ usage)
        save_file({"wishes": wishes, "follows": follows}, context.folder / "tables.safetensors")

    def __init__(self, context: Context) -> None:
        self._context, self._vqvae = context, Vqvae.load(context.vqvae)
        self._tables = load_file(context.folder / "tables.safetensors")

    def generate(self, requests: Sequence[Request]) -> list[Floats]:
        texts = _sentence_vectors(self._context, [request.text for request in requests])
        lengths = [request.frames or DEFAULT_FRAMES for request in requests]
        sequences = []
        for request, frames, text in zip(requests, lengths, texts, strict=True):
            rng, codes = np.random.default_rng(request.seed), list[int]()
            wish = (text @ self._tables["wishes"]).clip(1e-6) ** 2
            while len(codes) * FRAMES_PER_CODE < frames:
                odds = wish * self._tables["follows"][codes[-1]] if codes else wish
                codes.append(rng.choice(len(odds), p=odds / odds.sum()))
            sequences.append(np.array(codes))
        motions = self._vqvae.decode(sequences)
        return [motion[:frames] for motion, frames in zip(motions, lengths, strict=True)]


def _sentence_vectors(context: Context, texts: list[str]) -> Floats:
    return np.array([states[0] for states in context.embed(texts)], float)
