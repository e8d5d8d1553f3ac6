"""The reports on a workspace's simulated body."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

from gambol.evaluation.benchmark import Benchmark, generated_by
from gambol.evaluation.tracking import Measures, summary
from gambol.evaluation.tracking_benchmark import Row, TrackingBenchmark
from gambol.files import value_hash
from gambol.models.generator import Generator, Request
from gambol.models.moconvq.generator import Moconvq
from gambol.motion.motion import Motion
from gambol.motion.skeleton import Floats
from gambol.physics.references import References
from gambol.progress import Progress
from gambol.ranks import dealt, gathered, rank_count
from gambol.settings.evaluate_physics import EvaluatePhysicsSettings
from gambol.settings.evaluation import EvaluationSettings

Report = dict[str, Any]
T = TypeVar("T")


class PhysicsReports:
    def __init__(
        self,
        artifacts: Path,
        model: Moconvq,
        evaluation: EvaluationSettings,
        settings: EvaluatePhysicsSettings,
    ) -> None:
        self._model, self._evaluation, self._settings = model, evaluation, settings
        self._benchmark = Benchmark(artifacts, evaluation)
        self._corpus = self._benchmark.protocol.corpus
        self._references = References(artifacts / "retarget")

    def tracking(self) -> dict[str, Report]:
        """On the split's flat-ground clips, with assistance and without."""
        corpus, split = self._corpus, self._evaluation.split
        clips = self._some([clip for clip in corpus.splits[split] if clip in self._references])
        if not clips:
            return {"tracking": self._no_flat_ground()}
        benchmark = self._tracking_of(clips, [corpus.motions[clip] for clip in clips])
        most = self._model.tracker.controller.codec.settings.codebooks
        depths = sorted({min(depth, most) for depth in (*self._settings.codebooks, most)})
        trials = {"plain_pd": (most, True)} | {f"codebooks_{n}": (n, False) for n in depths}
        reports, progress = {}, Progress(2 * len(trials), "runs")

        def simulated(batch: Sequence[tuple[bool, int, bool]]) -> list[Row]:
            rows = [benchmark.simulated(*trial) for trial in batch]
            progress.advance(rank_count())
            return rows

        for name, assist in (("tracking", True), ("tracking_unassisted", False)):
            done = dealt(simulated, [(assist, depth, plain) for depth, plain in trials.values()], 1)
            rows = dict(zip(trials, done, strict=True))
            if assist:
                rows[f"codebooks_{most}"] |= benchmark.foresight(most)
                rows["kinematic"] = benchmark.kinematic()
            reports[name] = self._report("Assisted" if assist else "Unassisted", clips, rows)
        return reports

    def simulated(self, name: str, generator: Generator) -> Report:
        """A generator's motion for the captions of flat-ground clips, before and after the body."""
        if refusal := self._benchmark.refusal:
            return {"notes": [refusal], "scores": {}}
        drawn = self._benchmark.protocol.draw(0)
        places = self._some([n for n, c in enumerate(drawn.captions) if c.clip in self._references])
        if not places:
            return self._no_flat_ground()
        clips = [drawn.captions[place].clip for place in places]
        made = generated_by(generator)([drawn.requests[place] for place in places])
        benchmark = self._tracking_of(clips, made)
        rows = {
            name: benchmark.kinematic(),
            f"{name}_grounded": benchmark.kinematic(grounded=True),
            f"{name}_simulated": benchmark.simulated(assist=True),
        }
        return self._report("Generated", clips, rows)

    def from_text(self) -> Report:
        """The usual scores. A body that falls is scored as it lies."""
        texts: list[str] = []
        outcomes: list[Measures] = []

        def source(requests: Sequence[Request]) -> list[Floats]:
            guides = self._model.guides([Request(r.text, r.seed) for r in requests])
            performances = self._model.tracker.perform(guides)
            texts.extend(request.text for request in requests)
            outcomes.extend({"success": (each.succeeded, 1)} for each in performances)
            return [performances.pop(0).motion.features() for _ in requests]

        report = self._benchmark.score("physics", source, passes=self._settings.passes)
        texts, outcomes = gathered(texts), gathered(outcomes)
        if outcomes:
            report["scores"]["physics"] |= summary(texts, outcomes, self._evaluation.seed)
        return report

    def _no_flat_ground(self) -> Report:
        note = f"Nothing is scored: the {self._evaluation.split} split has no flat-ground clip."
        return {"notes": [note], "scores": {}}

    def _some(self, items: Sequence[T]) -> Sequence[T]:
        """No more than `clips` of them, evenly spaced."""
        count = min(len(items), self._settings.clips or len(items))
        return [items[n * len(items) // count] for n in range(count)]

    def _tracking_of(self, clips: Sequence[str], features: Sequence[Floats]) -> TrackingBenchmark:
        motions = [Motion.from_features(each, self._corpus.skeleton) for each in features]
        return TrackingBenchmark(self._model.tracker, clips, motions, self._evaluation.seed)

    def _report(self, title: str, clips: Sequence[str], rows: dict[str, Row]) -> Report:
        notes = ["Flat-ground clips only. A failed attempt is measured up to its failure."]
        notes += ["The data is synthetic."] * self._corpus.motions.synthetic
        split = {"name": self._evaluation.split, "hash": value_hash(clips), "samples": len(clips)}
        return {"title": title, "split": split, "notes": notes, "scores": rows}
