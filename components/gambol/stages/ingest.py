"""Check every clip and caption, and store the sound ones."""

import logging
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from gambol.data.capture import CaptureFolder
from gambol.data.dataset import Dataset
from gambol.data.humanml import HumanMLFolder
from gambol.data.layout import is_humanml
from gambol.data.splits import HELD_OUT, with_held_out_kept
from gambol.data.store import (
    FORMAT,
    Caption,
    Motions,
    Statistics,
    write_captions,
    write_motions,
    write_splits,
)
from gambol.errors import InputError
from gambol.motion.skeleton import Floats
from gambol.settings.capture import CaptureSettings
from gambol.settings.fine_tune import ReplaySettings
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
    base, replay = stage.base, stage.settings(ReplaySettings, "fine_tune", "replay")
    if base and base.skeleton != skeleton:
        raise InputError(
            f"The base bundle is for {base.skeleton.name}'s skeleton, and the data has "
            f"{skeleton.name}'s. Choose another base, or `--base-bundle none`."
        )
    replays: list[Caption] = []

    def clips() -> Iterator[tuple[str, Floats]]:
        yield from dataset.clips()
        if base:
            from gambol.stages.replay import replayed

            for caption, features in replayed(base, replay.clips):
                replays.append(caption)
                yield caption.clip, features

    write_motions(folder, clips(), skeleton, dataset.synthetic)
    write_captions(stage.output("captions"), dataset.captions + replays)
    splits = with_held_out_kept(dataset.splits, HELD_OUT)
    own, motions = splits["train"], Motions(folder)
    repeats = max(1, round(replay.own_share / (1 - replay.own_share) * len(replays) / len(own)))
    training = own * repeats + [caption.clip for caption in replays]
    write_splits(stage.output("splits"), splits | {"train": training})
    statistics = base.statistics if base else Statistics.of((motions[c] for c in own), skeleton)
    statistics.write(stage.output("statistics"))
    rejects = [asdict(reject) for reject in dataset.rejects]
    write_versioned(stage.output("rejects") / "rejects.json", FORMAT, rejects=rejects)

    counts = ", ".join(f"{len(clips)} {split}" for split, clips in splits.items())
    kind = "synthetic clips" if dataset.synthetic else "clips"
    log.info("%s %s of %s at %g fps.", counts, kind, skeleton.name, skeleton.fps)
    if replays:
        log.info("%d clips that the base bundle generated join the training split.", len(replays))
    for reject in dataset.rejects[:_REJECTS_SHOWN]:
        log.warning("Skipped: %s", reject.reason)
    if len(rejects) > _REJECTS_SHOWN:
        log.warning("All %d skips are in %s.", len(rejects), ARTIFACTS / "rejects/rejects.json")


if __name__ == "__main__":
    run_stage("ingest", run)
