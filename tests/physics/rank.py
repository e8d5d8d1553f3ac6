"""One of two processes that train a controller together. They meet in a file, not on a port."""

import os
import sys
from pathlib import Path

import torch

from gambol.data.store import read_splits
from gambol.models.moconvq.codec_job import CodecJob
from gambol.models.moconvq.control_job import ControlJob
from gambol.physics.references import References
from gambol.physics.simulator import MujocoSimulator
from gambol.training.fit import fit
from physics.small import new_controller

artifacts, folder = map(Path, sys.argv[1:])
rank = int(os.environ["RANK"])
torch.distributed.init_process_group("gloo", (folder / "meeting").as_uri(), rank=rank, world_size=2)
references = References(artifacts / "retarget")
clips = references.of(read_splits(artifacts / "splits")["train"])
model = new_controller(references, clips)
fit(CodecJob(model.codec, clips), folder / "codec.ckpt")
job = ControlJob(model, clips, MujocoSimulator(model.humanoid))
fit(job, folder / "control.ckpt")
torch.save({"weights": model.state_dict(), **job.replay.state_dict()}, folder / f"{rank}.pt")
