"""Write the synthetic starter corpus."""

from pathlib import Path

from gambol.data.starter.corpus import write_starter_corpus
from gambol.settings.ingest import STARTER, StarterSettings
from gambol.stages.stage import Stage, run_stage


def run(stage: Stage) -> None:
    settings = stage.settings(StarterSettings, "starter")
    write_starter_corpus(Path(STARTER), settings.clips_per_action, settings.seed)


if __name__ == "__main__":
    run_stage("starter", run)
