import shutil

import pytest

from corpora import prepare
from gambol.models.moconvq.codec_job import CodecJob
from gambol.models.moconvq.control_job import ControlJob
from gambol.models.moconvq.tracker import Tracker
from gambol.motion import body
from gambol.physics.humanoid import SKELETON, Humanoid
from gambol.physics.references import References, write_references
from gambol.physics.retarget import fitted_humanoid
from gambol.physics.simulator import MujocoSimulator
from gambol.training.fit import fit
from physics.small import motion_of, new_controller


@pytest.fixture(scope="session")
def humanoid():
    return Humanoid(body.standard_offsets(SKELETON))


@pytest.fixture(scope="session")
def artifacts(starter, tmp_path_factory):
    folder = tmp_path_factory.mktemp("physics") / "artifacts"
    prepare(starter, folder)
    shutil.copytree(folder / "captions", folder / "annotate", dirs_exist_ok=True)
    return folder


@pytest.fixture(scope="session")
def references(corpus, artifacts):
    clips = [clip for split in corpus.splits.values() for clip in split]
    humanoid = fitted_humanoid([motion_of(corpus, "walk", "train")])
    write_references(artifacts / "retarget", corpus.motions, clips, humanoid)
    return References(artifacts / "retarget")


@pytest.fixture(scope="session")
def clips(corpus, references):
    return references.of(corpus.splits["train"])


@pytest.fixture(scope="session")
def tracker(references, clips, artifacts, tmp_path_factory):
    """A small controller that has learnt a little of the synthetic corpus."""
    sizes = {"steps": 400, "batch_size": 24}
    model = new_controller(references, clips, codec=sizes, **sizes)
    checkpoints = tmp_path_factory.mktemp("checkpoints")
    fit(CodecJob(model.codec, clips), checkpoints / "codec.ckpt")
    fit(ControlJob(model, clips, MujocoSimulator(model.humanoid)), checkpoints / "control.ckpt")
    (artifacts / "controller").mkdir()
    model.save(artifacts / "controller")
    return Tracker.load(artifacts / "controller")
