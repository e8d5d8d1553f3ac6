"""Check every clip and caption, and store the sound ones."""

import logging
from dataclasses import asdict
from pathlib import Path

from gambol.data.capture import CaptureFolder
from gambol.data.dataset import Dataset
from gambol.data.humanml import HumanMLFolder
from gambol.data.layout import is_humanml
from gambol.data.store import (
    FORMAT,
    Motions,
    Statistics,
    write_captions,
    write_motions,
    write_splits,
)
from gambol.settings.capture import CaptureSettings
from gambol.settings.ingest import IngestSettings
from gambol.stages.stage import ARTIFACTS, Stage, run_stage
from gambol.versioned import write_versioned

log = logging.getLogger(__name__)

_REJECTS_SHOWN = 5


def _dataset(stage: Stage) -> Dataset:
    folder = Path(stage.settings(IngestSettings, "ingest").data)
    if is_humanml(folder):
        return HumanMLFolder(folder)
    return CaptureFolder(folder, stage.settings(CaptureSettings, "capture"))


def run(stage: Stage) -> None:
    dataset = _dataset(stage)
    skeleton, folder = dataset.skeleton, stage.output("motions")
    write_motions(folder, dataset.clips(), skeleton, dataset.synthetic)
    write_captions(stage.output("captions"), dataset.captions)
    write_splits(stage.output("splits"), dataset.splits)
    motions = Motions(folder)
    training_clips = (motions[clip] for clip in dataset.splits["train"])
    Statistics.of(training_clips, skeleton).write(stage.output("statistics"))
    rejects = [asdict(reject) for reject in dataset.rejects]
    write_versioned(stage.output("rejects") / "rejects.json", FORMAT, rejects=rejects)

    counts = ", ".join(f"{len(clips)} {split}" for split, clips in dataset.splits.items())
    kind = "synthetic clips" if dataset.synthetic else "clips"
    log.info("%s %s of %s at %g fps.", counts, kind, skeleton.name, skeleton.fps)
    for reject in dataset.rejects[:_REJECTS_SHOWN]:
        log.warning("Skipped: %s", reject.reason)
    if len(rejects) > _REJECTS_SHOWN:
        log.warning("All %d skips are in %s.", len(rejects), ARTIFACTS / "rejects/rejects.json")


if __name__ == "__main__":
    run_stage("ingest", run)
