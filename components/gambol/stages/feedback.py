"""Fine-tune the denoiser on users' feedback. With none, its weights pass on unchanged."""

import logging
import shutil
from pathlib import Path

from gambol.data.feedback import FEEDBACK, FeedbackStore
from gambol.files import folder_hash
from gambol.settings.feedback import FeedbackSettings
from gambol.settings.sampling import SAMPLING, SamplingSettings
from gambol.stages.stage import ARTIFACTS, Stage, run_stage, system_is_on
from gambol.versioned import write_versioned

log = logging.getLogger(__name__)


def run(stage: Stage) -> None:
    if not system_is_on("diffusion"):
        stage.output("models/diffusion")
        return
    settings, store = stage.settings(FeedbackSettings, "feedback"), FeedbackStore(Path())
    inputs = ("motions", "splits", "annotate", "embed", "ctmv", "mcre", "denoiser")
    folder, checkpoint = stage.training_output(
        "models/diffusion", *inputs, feedback=folder_hash(FEEDBACK)
    )
    if base := stage.base_part("models/diffusion"):
        shutil.copyfile(base / SAMPLING, folder / SAMPLING)
    else:
        sampling = stage.settings(SamplingSettings, "sampling")
        write_versioned(folder / SAMPLING, 1, settings=sampling.model_dump())
    for name in ("part.json", "weights.safetensors"):
        shutil.copyfile(ARTIFACTS / "denoiser" / name, folder / name)
    if entries := store.entries():
        from gambol.data.corpus import Corpus
        from gambol.models.unitmge.feedback_job import tune
        from gambol.stages.training import context_for

        log.info("Learning from %d verdicts.", len(entries))
        tune(context_for(folder), Corpus(ARTIFACTS, "annotate"), store, settings, checkpoint)


if __name__ == "__main__":
    run_stage("feedback", run)
