"""Score a researcher's own generator."""

from gambol.models.generator import import_generator
from gambol.settings.generator import GeneratorSettings
from gambol.stages.scoring import score
from gambol.stages.stage import ARTIFACTS, Stage, run_stage
from gambol.stages.training import context_for


def run(stage: Stage) -> None:
    kind = import_generator(stage.settings(GeneratorSettings, "generators", stage.item).path)
    score(stage, stage.item, kind(context_for(ARTIFACTS / "models" / stage.item)))


if __name__ == "__main__":
    run_stage("evaluate_generator", run)
