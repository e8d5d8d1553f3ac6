"""What scoring any generator involves."""

from gambol.evaluation.benchmark import FORMAT, Benchmark, Codec, generated_by
from gambol.models.generator import Generator
from gambol.settings.evaluation import EvaluationSettings
from gambol.stages.stage import ARTIFACTS, Stage
from gambol.versioned import write_versioned


def score(stage: Stage, name: str, generator: Generator, codec: Codec | None = None) -> None:
    stage.spread()
    benchmark = Benchmark(ARTIFACTS, stage.settings(EvaluationSettings, "evaluation"))
    report = benchmark.score(name, generated_by(generator), codec)
    write_versioned(stage.output(f"scores/{name}") / "metrics.json", FORMAT, **report)
