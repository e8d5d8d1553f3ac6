"""Scoring unconditional text, as Lovelace et al. (2023) do."""

import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import spacy
import torch
from torch.nn.functional import cross_entropy

from gambol.data.texts import Texts
from gambol.models.batches import in_batches
from gambol.models.language import LanguageModel
from gambol.models.language_job import LoraJob
from gambol.models.padding import padded
from gambol.models.unitmge.text_decoder import TEMPERATURE
from gambol.motion.skeleton import Floats
from gambol.progress import Progress
from gambol.settings.language import LanguageSettings, LoraSettings
from gambol.settings.text_evaluation import TextEvaluationSettings
from gambol.text.conversation import Turn
from gambol.training.fit import fit

_MOST_TOKENS = 256
_AT_ONCE = 8
Words = Sequence[Sequence[str]]


def n_grams(texts: Words, size: int) -> Iterator[tuple[str, ...]]:
    for words in texts:
        yield from zip(*(words[start:] for start in range(size)), strict=False)


def diversity(texts: Words) -> float:
    each_size = (list(n_grams(texts, size)) for size in (2, 3, 4))
    return math.prod(len(set(grams)) / max(1, len(grams)) for grams in each_size)


def memorisation(texts: Words, training: Words) -> float:
    grams = list(n_grams(texts, 4))
    seen = set(grams).intersection(n_grams(training, 4))
    return sum(gram in seen for gram in grams) / max(1, len(grams))


def judged(judge: LanguageModel, texts: Sequence[str]) -> tuple[Floats, Floats]:
    """Each text's perplexity, and the judge's state at its last token."""
    network, progress = judge.network, Progress(len(texts), "texts")

    def work(rows: Sequence[list[int]]) -> Iterator[tuple[float, Floats]]:
        ids = padded([np.array(row) for row in rows])[0].to(network.device)
        for row, own, states in zip(rows, ids, network.base_model(ids)[0], strict=True):
            logits = network.get_output_embeddings()(states[: len(row) - 1]).float()
            perplexity = cross_entropy(logits, own[1 : len(row)]).exp().item()
            yield perplexity, states[len(row) - 1].float().cpu().numpy()
        progress.advance(len(rows))

    rows = [judge.opened(text or ".")[:_MOST_TOKENS] for text in texts]
    perplexities, states = zip(*in_batches(rows, [*map(len, rows)], work, _AT_ONCE), strict=True)
    return np.array(perplexities), np.array(states)


def baseline_texts(
    settings: LoraSettings, training: Sequence[str], count: int, max_tokens: int, checkpoint: Path
) -> list[str]:
    """From a causal model with a LoRA adapter that is tuned on the same texts."""
    # GPT-2's logits lie near -100, where bfloat16 tells only halves apart.
    language = LanguageModel(settings, "evaluate_text.baseline", exact=True)
    if settings.steps:
        turns = [Turn("", text) for text in training[: settings.steps * settings.batch_size]]
        keys, kinds = np.zeros((len(turns), 1)), [text for _, text in turns]
        fit(LoraJob(language, settings, "", turns, keys, kinds, examples=0), checkpoint)
    options: dict[str, Any] = {"temperature": TEMPERATURE, "max_tokens": max_tokens}
    with torch.no_grad():
        replies = dict(language.replies(["\n"] * count, range(count), **options))
    return [" ".join(replies[number][0].text.split()) for number in range(count)]


def score_texts(
    sources: Mapping[str, Sequence[str]], corpus: Texts, settings: TextEvaluationSettings
) -> dict[str, Any]:
    """The report. Its `real` row is training texts, which are set against the held-out ones."""
    import mauve

    count, tokeniser = len(next(iter(sources.values()))), spacy.blank("en")
    name = LanguageSettings(model=settings.judge, revision=settings.judge_revision, examples=0)
    judge, real = LanguageModel(name, "evaluate_text.judge", exact=True), corpus.train[-count:]
    reference = judged(judge, corpus.held_out[:count])[1]

    def words(texts: Sequence[str]) -> Words:
        return [[token.text for token in text] for text in tokeniser.pipe(texts)]

    training, scores = words(corpus.train), {}
    for row, texts in {**sources, "real": real}.items():
        perplexities, states = judged(judge, texts)
        figures = {
            "mauve": mauve.compute_mauve(p_features=states, q_features=reference).mauve,
            "perplexity": perplexities.mean(),
            "text_diversity": diversity(words(texts)),
            "memorisation": memorisation(
                words(texts), training[: -count if row == "real" else None]
            ),
        }
        scores[row] = {name: {"mean": round(float(value), 5)} for name, value in figures.items()}
    return {
        "title": "Unconditional text",
        "judge": {"model": settings.judge, "revision": judge.revision},
        "split": {"name": "held-out", "samples": count},
        "notes": [],
        "scores": scores,
        "examples": {row: list(texts[:20]) for row, texts in sources.items()},
    }
