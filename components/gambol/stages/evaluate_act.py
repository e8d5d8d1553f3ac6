"""Score Act and its codes."""

from gambol.models.taat.act import Act
from gambol.stages.scoring import score
from gambol.stages.stage import ARTIFACTS, Stage, run_stage, system_is_on
from gambol.stages.training import context_for


def run(stage: Stage) -> None:
    if system_is_on("act"):
        act = Act(context_for(ARTIFACTS / "models/act"))
        score(stage, "act", act, codec=act.vqvae.reconstruct)
    else:
        stage.output("scores/act")


if __name__ == "__main__":
    run_stage("evaluate_act", run)
