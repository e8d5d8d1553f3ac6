"""Train a researcher's own generator."""

from gambol.models.generator import import_generator
from gambol.settings.generator import GeneratorSettings
from gambol.stages.stage import Stage, run_stage
from gambol.stages.training import train


def run(stage: Stage) -> None:
    settings = stage.settings(GeneratorSettings, "generators", stage.item)
    train(stage, stage.item, import_generator(settings.path), settings.options)


if __name__ == "__main__":
    run_stage("generator", run)
