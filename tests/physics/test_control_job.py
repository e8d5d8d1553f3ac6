import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

from gambol.errors import InputError
from gambol.models.moconvq.buffer import ReplayBuffer
from gambol.models.moconvq.codec_job import CodecJob
from gambol.models.moconvq.control_job import ControlJob, unsteadiness
from gambol.models.moconvq.controller import Controller
from gambol.models.moconvq.networks import moved_offsets
from gambol.physics.poses import PATH, path_of
from gambol.physics.simulator import MujocoSimulator
from gambol.settings.controller import ControllerSettings
from gambol.settings.fine_tune import TuningSettings
from gambol.training.fit import fit
from physics.small import new_controller

AS_IN_THE_PAPER = {
    "end_to_end": True,
    "optimiser": "adamw",
    "codec": {"steps": 0, "control_width": 8},
    "policy": {"experts": 3},
}


def new_job(references, clips, simulator=MujocoSimulator, **changes):
    model = new_controller(references, clips, **changes)
    return ControlJob(model, clips, simulator(model.humanoid))


class Explosive(MujocoSimulator):
    """Kicks the first body of a batch far too hard, 0.2 s in."""

    def step(self, states, actions):
        states = states.copy()
        states[0, -1] += 1e12 * np.isclose(states[0, 0], 0.2)
        return super().step(states, actions)


@pytest.mark.parametrize("changes", [{}, AS_IN_THE_PAPER])
def test_a_resumed_job_ends_as_an_unbroken_one(references, clips, tmp_path, changes):
    unbroken, stopped, resumed = (new_job(references, clips, **changes) for _ in range(3))
    curve, loss = fit(unbroken, tmp_path / "unbroken.ckpt"), stopped.loss

    def loss_then_signal(batch):
        if stopped.global_step == 1:
            os.kill(os.getpid(), signal.SIGTERM)
        return loss(batch)

    stopped.loss = loss_then_signal
    with pytest.raises(SystemExit):
        fit(stopped, tmp_path / "job.ckpt")
    assert fit(resumed, tmp_path / "job.ckpt") == curve
    torch.testing.assert_close(resumed.state_dict(), unbroken.state_dict(), rtol=0, atol=0)


@pytest.mark.parametrize(
    ("changes", "loss", "learners"),
    [
        ({}, "world_loss", {"world"}),
        ({}, "policy_loss", {"policy"}),
        (AS_IN_THE_PAPER, "policy_loss", {"policy", "codec"}),
    ],
)
def test_each_loss_teaches_only_its_own_networks(references, clips, changes, loss, learners):
    job = new_job(references, clips, **changes)
    job.collect(np.random.default_rng(0))
    getattr(job, loss)(torch.linspace(0, 0.99, 8)).backward()
    taught = {n.split(".")[0] for n, p in job.model.named_parameters() if p.grad is not None}
    assert taught == learners


def test_a_diverged_episode_reaches_neither_buffer_nor_weights(references, clips, tmp_path, caplog):
    job = new_job(references, clips, Explosive)
    fit(job, tmp_path / "job.ckpt")
    assert job.replay.added == 2 * (8 - 1)
    assert "Left out 1 simulations" in caplog.text
    for values in (*job.replay.fields.values(), *job.model.parameters()):
        assert values.abs().max() < 200


def test_training_stops_if_every_episode_diverges(references, clips, tmp_path):
    job = new_job(references, clips, Explosive, experience={"bodies": 1})
    with pytest.raises(InputError, match="Every simulation diverged"):
        fit(job, tmp_path / "job.ckpt")


def test_the_buffer_keeps_the_latest_episodes_and_deals_each_step_once():
    buffer = ReplayBuffer(3)
    for frames in ([9, 1], [4, 3]):
        buffer.add({"frames": torch.tensor(frames)})
    episodes, starts = buffer.steps_at((torch.arange(5) + 0.5) / 5)
    assert (episodes.tolist(), starts.tolist()) == ([0, 0, 2, 2, 2], [0, 1, 0, 1, 2])


def test_offsets_follow_the_gap_between_two_paths():
    body, guide = np.random.default_rng(0).normal(0, 0.3, (2, 12, PATH.stop))
    offsets = torch.zeros(1, 3, dtype=torch.float64)
    for steps in zip(torch.tensor(body[1:, None]), torch.tensor(guide[1:, None]), strict=True):
        offsets = moved_offsets(offsets, *steps)
    (here, facing), (there, wanted) = ((p[-1], h[-1]) for p, h in map(path_of, (body, guide)))
    gap = complex(*(there - here)[::-2]) * np.exp(-1j * facing)
    np.testing.assert_allclose(offsets[0], (gap.imag, gap.real, wanted - facing), atol=1e-9)


def test_the_action_average_is_the_papers():
    actions = torch.tensor([0.0, 1, 1])[None, :, None]
    torch.testing.assert_close(unsteadiness(actions), torch.tensor([[0, 0.2, 0.04]]))


@pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback interface")
def test_two_ranks_gather_their_own_experience_and_end_alike(references, artifacts, tmp_path):
    environment = os.environ | {"WORLD_SIZE": "2", "GLOO_SOCKET_IFNAME": "lo", "MASTER_PORT": "0"}
    environment |= {"GAMBOL_DEVICE": "cpu", "OMP_NUM_THREADS": "1"}
    ranks = [
        subprocess.Popen(
            [sys.executable, "-m", "physics.rank", artifacts, tmp_path],
            env=environment | {"RANK": rank, "LOCAL_RANK": rank},
            cwd=Path(__file__).parents[1],
        )
        for rank in "01"
    ]
    try:
        assert [rank.wait(240) for rank in ranks] == [0, 0]
    finally:
        for rank in ranks:
            rank.kill()
    first, second = (torch.load(tmp_path / f"{rank}.pt") for rank in "01")
    torch.testing.assert_close(first["weights"], second["weights"], rtol=0, atol=0)
    assert first["weights"]["policy.network.last.weight"].any()
    assert first["added"] == second["added"] == 2 * 8 // 2
    assert not torch.equal(first["fields"]["states"], second["fields"]["states"])


def test_fine_tuning_keeps_what_codes_mean(tracker, artifacts, clips, tmp_path):
    model, base = Controller.load(artifacts / "controller"), tracker.controller.state_dict()
    tuning = TuningSettings(steps=2, learning_rate=0.001)
    model.prepare_tuning(ControllerSettings(**tuning.applied_to(model.settings.model_dump())))
    assert fit(CodecJob(model.codec, clips), tmp_path / "codec.ckpt")[-1]["step"] == 2
    fit(ControlJob(model, clips, tracker.simulator), tmp_path / "control.ckpt")
    changed = [name for name, now in model.state_dict().items() if not now.equal(base[name])]
    parts = {name.removeprefix("codec.").partition(".")[0] for name in changed}
    assert parts == {"upsampler", "policy", "world"}
