"""Fit the simulated body to the corpus, and make each flat-ground clip a reference for it."""

import logging

from gambol.data.corpus import Corpus
from gambol.files import read_json
from gambol.motion.motion import Motion
from gambol.physics.humanoid import Humanoid, check_skeleton
from gambol.physics.references import write_references
from gambol.physics.retarget import fitted_humanoid
from gambol.stages.stage import ARTIFACTS, Stage, run_stage, system_is_on

log = logging.getLogger(__name__)

_MEASURED_CLIPS = 64


def run(stage: Stage) -> None:
    folder = stage.output("retarget")
    if not system_is_on("physics"):
        return
    corpus = Corpus(ARTIFACTS)
    check_skeleton(corpus.skeleton)
    if base := stage.base_part("controller"):
        humanoid = Humanoid(read_json(base / "part.json")["offsets"])
    else:
        training = corpus.splits["train"]
        measured = training[:: -(-len(training) // _MEASURED_CLIPS)]
        humanoid = fitted_humanoid(
            Motion.from_features(corpus.motions[clip], corpus.skeleton) for clip in measured
        )
    clips = sorted({clip for split in corpus.splits.values() for clip in split})
    set_aside = write_references(folder, corpus.motions, clips, humanoid)
    log.info(
        "Set aside %d of %d clips. artifacts/retarget/set_aside.json says why.",
        len(set_aside),
        len(clips),
    )


if __name__ == "__main__":
    run_stage("retarget", run)
