"""Scoring a source of motion beside real motion and the baselines."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np

from gambol.data.corpus import Corpus
from gambol.data.embeddings import Embeddings
from gambol.errors import InputError
from gambol.evaluation.contrastive import ContrastiveEvaluator
from gambol.evaluation.evaluator import Evaluator
from gambol.evaluation.metrics import POOL
from gambol.evaluation.nearest_caption import NearestCaption
from gambol.evaluation.protocol import Pass, Protocol, scored_frames
from gambol.evaluation.published import PublishedEvaluator
from gambol.evaluation.scores import Figure, Scores
from gambol.files import folder_hash, value_hash
from gambol.models.generator import Generator, Request
from gambol.models.parts import read_part
from gambol.motion.features import feature_width, features_to_joints
from gambol.motion.skeleton import Floats
from gambol.progress import Progress
from gambol.ranks import dealt, rank_count
from gambol.settings.evaluation import EvaluationSettings

Source = Callable[[Sequence[Request]], list[Floats]]
Codec = Callable[[Sequence[Floats]], list[Floats]]

FORMAT = 1
_MIN_SAMPLES = 4
_REQUESTS_AT_ONCE = 256


def generated_by(generator: Generator) -> Source:
    if generator.needs_length:
        return generator.generate
    return lambda requests: generator.generate([replace(r, frames=None) for r in requests])


class Benchmark:
    """The prepared data and the evaluator of one workspace."""

    def __init__(
        self, artifacts: Path, settings: EvaluationSettings, evaluator: Path | None = None
    ) -> None:
        self._artifacts, self._evaluator = artifacts, evaluator or artifacts / "evaluator"
        self.protocol = Protocol(Corpus(artifacts, captions="annotate"), settings)
        self.skeleton = self.protocol.corpus.skeleton

    @property
    def refusal(self) -> str | None:
        """Why nothing can be scored, if so."""
        count, lengths = len(self.protocol.samples), scored_frames(self.skeleton)
        if count >= _MIN_SAMPLES:
            return None
        return (
            f"Nothing is scored: the {self.protocol.settings.split} split has {count} clips of "
            f"{lengths.start} to {lengths.stop - 1} frames, and scores need {_MIN_SAMPLES}."
        )

    @cached_property
    def evaluator_identity(self) -> dict[str, str]:
        return {"kind": read_part(self._evaluator)["kind"], "hash": folder_hash(self._evaluator)}

    @cached_property
    def evaluator(self) -> Evaluator:
        is_ours = self.evaluator_identity["kind"] == "trained"
        kind = ContrastiveEvaluator if is_ours else PublishedEvaluator
        return kind.load(self._evaluator)

    def score(
        self, name: str, source: Source, codec: Codec | None = None, passes: int | None = None
    ) -> dict[str, Any]:
        """The report, with `source` as the row `name`. `codec` adds a `reconstructed` row."""
        protocol, settings = self.protocol, self.protocol.settings
        passes = passes or settings.passes
        if self.refusal:
            return {"notes": [self.refusal], "scores": {}}
        nearest = NearestCaption(
            protocol.corpus.samples("train"), Embeddings(self._artifacts / "embed")
        )
        rows: dict[str, Scores] = defaultdict(
            lambda: Scores(self.skeleton, protocol.pool, settings.seed)
        )
        progress = Progress(passes * len(protocol.draw(0).requests), "motions")

        def produce(requests: Sequence[Request]) -> list[Floats]:
            motions = self._checked(source(requests), requests, name)
            progress.advance(len(requests) * rank_count())
            return motions

        for number in range(passes):
            drawn = protocol.draw(number)
            others = {"real": drawn.real} | ({"reconstructed": codec(drawn.real)} if codec else {})
            others["nearest_caption"] = nearest([caption.text for caption in drawn.captions])
            _score_pass(drawn, others, name, produce, self.evaluator, rows)
        if codec:
            self._add_joint_error(rows["reconstructed"], codec)
        figures = {row: scores.figures() for row, scores in rows.items()}
        report = self.report(figures, passes, len(protocol.samples))
        pairing = value_hash([report["evaluator"], report["split"], settings.model_dump()])
        return report | {"pairing": pairing, "resamples": {name: rows[name].resamples}}

    def report(
        self, scores: dict[str, dict[str, Figure]], passes: int, fid_samples: int
    ) -> dict[str, Any]:
        """The scores, with what they were measured by and on."""
        protocol = self.protocol
        return {
            "evaluator": self.evaluator_identity,
            "split": {
                "name": protocol.settings.split,
                "hash": self._split_hash(),
                "samples": len(protocol.samples),
                "pool": protocol.pool,
                "passes": passes,
            },
            "notes": self._notes(fid_samples),
            "scores": scores,
        }

    def _checked(
        self, motions: list[Floats], requests: Sequence[Request], name: str
    ) -> list[Floats]:
        width = feature_width(self.skeleton)
        motions = [np.asarray(motion, np.float32) for motion in motions]
        sound = all(m.shape[1:] == (width,) and len(m) and np.isfinite(m).all() for m in motions)
        if not sound or len(motions) != len(requests):
            raise InputError(
                f"{name} must give one finite (frames, {width}) array for each request."
            )
        return motions

    def _add_joint_error(self, scores: Scores, codec: Codec) -> None:
        """On whole clips with no alignment, so that all drift in heading counts."""
        samples = self.protocol.samples
        errors = []
        for sample, output in zip(samples, codec([s.features for s in samples]), strict=True):
            gaps = features_to_joints(output, self.skeleton)
            gaps -= features_to_joints(sample.features[: len(output)], self.skeleton)
            errors.append(1000 * np.linalg.norm(gaps - gaps[:, :1], axis=-1).mean())
        clips, frames = [s.clip for s in samples], [len(s.features) for s in samples]
        scores.add_values("joint_error_mm", clips, errors, frames)

    def _split_hash(self) -> str:
        return value_hash(
            [
                (s.clip, sha256(s.features.data).hexdigest(), [c.text for c in s.captions])
                for s in self.protocol.samples
            ]
        )

    def _notes(self, fid_samples: int) -> list[str]:
        count, notes = len(self.protocol.samples), []
        if self.protocol.corpus.motions.synthetic:
            notes.append("The data is synthetic.")
        if self.evaluator_identity["kind"] == "trained":
            notes.append("The evaluator was trained here: do not compare with published figures.")
        if count < POOL:
            notes.append(f"Pools hold {count} motions, not {POOL}, which raises R-precision.")
        if 0 < fid_samples < 10 * POOL:
            notes.append(f"FID is biased upwards with only {fid_samples} samples.")
        return notes


def _score_pass(
    drawn: Pass,
    others: dict[str, list[Floats]],
    name: str,
    produce: Source,
    evaluator: Evaluator,
    rows: dict[str, Scores],
) -> None:
    clips, count = [caption.clip for caption in drawn.captions], len(drawn.captions)
    texts, real = evaluator.embed_captions(drawn.captions), evaluator.embed_motions(drawn.real)
    generated = dealt(produce, drawn.requests[:count], _REQUESTS_AT_ONCE)
    repeats = dealt(
        lambda requests: list(evaluator.embed_motions(produce(requests))),
        drawn.requests[count:],
        _REQUESTS_AT_ONCE,
    )
    for row, motions in ({name: generated} | others).items():
        embedded = real if row == "real" else evaluator.embed_motions(motions)
        rows[row].add_matching(clips, texts, real, embedded)
        rows[row].add_feet(clips, motions)
    if repeats:
        rows[name].add_multimodality(clips, np.array(repeats))
    # The pass is in random order, so a caption from halfway along it is a random one.
    rows["shuffled_captions"].add_matching(clips, np.roll(texts, count // 2, 0), real, real)
