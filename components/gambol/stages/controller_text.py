"""Train the model that writes the controller's codes for a text."""

from dataclasses import replace

from gambol.settings.controller_text import ControllerTextSettings
from gambol.stages.stage import ARTIFACTS, Stage, run_stage, system_is_on

_PART = "models/physics"


def run(stage: Stage) -> None:
    if not system_is_on("physics"):
        stage.output(_PART)
        return
    from gambol.data.corpus import Corpus
    from gambol.models.moconvq.generator import Moconvq
    from gambol.stages.training import context_for

    base = stage.base_part(_PART)
    options = stage.training_settings(ControllerTextSettings, base).model_dump()
    inputs = ("splits", "annotate", "embed", "retarget", "controller")
    folder, checkpoint = stage.training_output(_PART, *inputs)
    context = replace(context_for(folder), base=base)
    Moconvq.train(context, Corpus(ARTIFACTS, captions="annotate"), options, checkpoint)


if __name__ == "__main__":
    run_stage("controller_text", run)
