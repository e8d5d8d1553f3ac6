"""Scoring captions by MotionGPT's protocol, beside the dataset's own and the commonest one."""

import warnings
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.rouge.rouge import Rouge

from gambol.data.store import Caption
from gambol.device import device_name
from gambol.evaluation.benchmark import Benchmark
from gambol.evaluation.scores import Figure, Scores
from gambol.motion.skeleton import Floats
from gambol.ranks import dealt
from gambol.text.annotation import load_tagger, tag
from gambol.text.hub import loading

_REFERENCES = 3
_CLIPS_AT_ONCE = 256


def lemmas(caption: Caption) -> str:
    return " ".join(token.rpartition("/")[0] for token in caption.tokens.lower().split())


def overlap(
    candidates: Sequence[str], references: Sequence[Sequence[str]]
) -> tuple[dict[str, float], dict[str, Floats]]:
    """BLEU over the whole set; and ROUGE-L and CIDEr for each candidate. All are times 100."""
    truth = {number: list(each) for number, each in enumerate(references)}
    said = {number: [candidate] for number, candidate in enumerate(candidates)}
    bleu = Bleu(4).compute_score(truth, said, verbose=0)[0]
    each = {"rouge_l": Rouge(), "cider": Cider()}
    return {"bleu_1": 100 * bleu[0], "bleu_4": 100 * bleu[3]}, {
        name: 100 * metric.compute_score(truth, said)[1] for name, metric in each.items()
    }


def bert_scores(
    candidates: Mapping[str, Sequence[str]], references: Sequence[Sequence[str]], model: str
) -> dict[str, Floats]:
    """F1 times 100, with idf, rescaled. One call, so that each reference is embedded once."""
    from bert_score import score

    everything = [text or "." for texts in candidates.values() for text in texts]
    options = {"lang": "en", "idf": True, "rescale_with_baseline": True, "nthreads": 0}
    setting = "tasks.bert_score_model"
    with (
        loading(model, "main", "BERTScore model", setting),
        warnings.catch_warnings(action="ignore"),
    ):
        scores = score(
            everything, [*references] * len(candidates), model, device=device_name(), **options
        )
    return dict(zip(candidates, 100 * scores[2].numpy().reshape(len(candidates), -1), strict=True))


def score_captions(
    benchmark: Benchmark,
    name: str,
    caption: Callable[[Sequence[Floats]], list[str]],
    bert_score_model: str | None,
) -> dict[str, Any]:
    """The report, with what `caption` says of each clip's features as the row `name`."""
    protocol, evaluator, tagger = benchmark.protocol, benchmark.evaluator, load_tagger()
    samples, settings = protocol.samples, protocol.settings
    clips, features = [s.clip for s in samples], [s.features for s in samples]
    training = (c.text.lower() for s in protocol.corpus.samples("train") for c in s.captions)
    texts = {
        name: dealt(caption, features, _CLIPS_AT_ONCE),
        "commonest": [Counter(training).most_common(1)[0][0]] * len(clips),
    }
    written = {
        row: [Caption("", *pair, None) for pair in zip(each, tag(tagger, each), strict=True)]
        for row, each in texts.items()
    }
    rows = {
        row: Scores(benchmark.skeleton, protocol.pool, settings.seed)
        for row in (*texts, "reference")
    }
    motions = evaluator.embed_motions(features)
    for number in range(settings.passes):
        rng = np.random.default_rng([settings.seed, number])
        order = rng.permutation(len(clips))[: len(clips) - len(clips) % protocol.pool]
        own = [s.captions[rng.integers(len(s.captions))] for s in samples]
        for row, captions in (written | {"reference": own}).items():
            drawn, names = [captions[n] for n in order], [clips[n] for n in order]
            rows[row].add_retrieval(names, evaluator.embed_captions(drawn), motions[order])
            rows[row].add_values("words", names, [len(c.text.split()) for c in drawn])

    references = [[*map(lemmas, s.captions * _REFERENCES)][:_REFERENCES] for s in samples]
    candidates = {row: [*map(lemmas, captions)] for row, captions in written.items()}
    bert = bert_scores(candidates, references, bert_score_model) if bert_score_model else {}
    overall: dict[str, dict[str, Figure]] = {"reference": {}}
    for row, said in candidates.items():
        whole, each = overlap(said, references)
        overall[row] = {metric: {"mean": round(value, 5)} for metric, value in whole.items()}
        for metric, values in (each | ({"bert_score": bert[row]} if bert else {})).items():
            rows[row].add_values(metric, clips, values)
    scores = {row: each.figures() | overall[row] for row, each in rows.items()}
    examples = [{"clip": clips[n], "caption": texts[name][n]} for n in order[:20]]
    return benchmark.report(scores, settings.passes, fid_samples=0) | {
        "title": "Captions",
        "examples": examples,
    }
