import multiprocessing
import os
import signal
from copy import deepcopy

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from corpora import tiny, word_states
from gambol.errors import InputError
from gambol.evaluation.contrastive import ContrastiveEvaluator
from gambol.evaluation.contrastive_job import ContrastiveJob
from gambol.models.parts import load_weights, save_part
from gambol.models.taat.act_job import ActJob
from gambol.models.taat.act_model import ActModel
from gambol.models.taat.vqvae import Vqvae
from gambol.models.taat.vqvae_job import VqvaeJob
from gambol.training.feed import Feed
from gambol.training.fit import fit
from gambol.training.optimisers import orthogonalise


def build(name, corpus, **changes):
    torch.manual_seed(0)
    samples = corpus.samples("train")
    if name == "vqvae":
        model = Vqvae(tiny(name, **changes), corpus.skeleton)
        return VqvaeJob(model, [sample.features for sample in samples])
    if name == "act":
        vqvae = Vqvae(tiny("vqvae"), corpus.skeleton)
        vqvae.quantiser.codebook.normal_(std=0.05)
        return ActJob(
            ActModel(tiny(name, dropout=0.2, **changes), 24, 12),
            samples,
            corpus.actions.instructions,
            vqvae,
            word_states,
        )
    return ContrastiveJob(ContrastiveEvaluator(tiny(name, **changes), corpus.skeleton), samples)


@pytest.mark.parametrize(
    ("name", "optimiser", "number"),
    [
        ("vqvae", "muon", signal.SIGTERM),
        ("act", "adamw", signal.SIGINT),
        ("evaluator", "muon", signal.SIGINT),
    ],
)
def test_a_stopped_and_resumed_job_ends_as_an_unbroken_one(
    corpus, tmp_path, name, optimiser, number
):
    unbroken, stopped, resumed = (
        build(name, corpus, optimiser=optimiser, steps=9) for _ in range(3)
    )
    curve = fit(unbroken, tmp_path / "unbroken.ckpt")

    loss = stopped.loss

    def loss_then_signal(batch):
        if stopped.global_step == 3:
            os.kill(os.getpid(), number)
        return loss(batch)

    stopped.loss = loss_then_signal
    with pytest.raises(SystemExit) as stop:
        fit(stopped, tmp_path / "job.ckpt")
    assert stop.value.code == 128 + number

    steps, batch = [], resumed.batch
    resumed.batch = lambda step, rng: steps.append(step) or batch(step, rng)
    assert fit(resumed, tmp_path / "job.ckpt") == curve
    assert steps == [4, 5, 6, 7, 8]
    torch.testing.assert_close(resumed.state_dict(), unbroken.state_dict(), rtol=0, atol=0)


def test_a_job_stopped_after_its_last_step_only_loads(corpus, tmp_path):
    finished, again = build("vqvae", corpus), build("vqvae", corpus)
    assert fit(finished, tmp_path / "job.ckpt") == fit(again, tmp_path / "job.ckpt")
    torch.testing.assert_close(again.state_dict(), finished.state_dict(), rtol=0, atol=0)


def test_each_pass_meets_every_sample_once(corpus):
    job = build("vqvae", corpus, batch_size=4)
    picks = [pick for step in range(5) for pick in job.picks(step, 10)]
    assert sorted(picks[:10]) == sorted(picks[10:]) == list(range(10))
    assert picks[:10] != picks[10:]


def test_a_loss_that_is_no_number_stops_training(corpus, tmp_path):
    job = build("vqvae", corpus)
    job.model.std.zero_()
    with pytest.raises(InputError, match="The loss became nan at step 0"):
        fit(job, tmp_path / "job.ckpt")


@pytest.mark.parametrize("shape", [(8, 24), (24, 8)])
def test_orthogonalising_comes_near_the_polar_factor(shape):
    matrix = np.random.default_rng(0).normal(size=shape)
    left, _, right = np.linalg.svd(matrix, full_matrices=False)
    inner = left.T @ orthogonalise(torch.tensor(matrix)[None])[0].numpy() @ right.T
    # The iteration trades exactness for speed: it leaves singular values between 0.68 and 1.2.
    np.testing.assert_allclose(inner, np.diag(np.diag(inner).clip(0.68, 1.2)), atol=1e-9)


def test_workers_draw_the_same_batches_and_end_with_the_job(corpus, tmp_path, monkeypatch):
    alone, helped = build("act", corpus), build("act", corpus)
    curve = fit(alone, tmp_path / "alone.ckpt")
    monkeypatch.setattr("gambol.training.fit.Feed", lambda job, _: Feed(job, workers=2))
    assert fit(helped, tmp_path / "helped.ckpt") == curve
    assert not multiprocessing.active_children()


def test_the_environment_sets_the_time_between_checkpoints(corpus, tmp_path, monkeypatch):
    monkeypatch.setenv("GAMBOL_CHECKPOINT_SECONDS", "0")
    job = build("vqvae", corpus)
    loss = job.loss
    job.loss = lambda batch: loss(batch) * (np.nan if job.global_step == 3 else 1)
    with pytest.raises(InputError, match="nan at step 3"):
        fit(job, tmp_path / "job.ckpt")
    assert torch.load(tmp_path / "job.ckpt", weights_only=True)["global_step"] == 3
    monkeypatch.setenv("GAMBOL_CHECKPOINT_SECONDS", "soon")
    with pytest.raises(InputError, match="GAMBOL_CHECKPOINT_SECONDS must be a number"):
        fit(job, tmp_path / "job.ckpt")


def test_a_part_halves_its_matrices_unless_that_would_overflow(tmp_path):
    model = torch.nn.Sequential(torch.nn.Linear(3, 3), torch.nn.Linear(3, 3))
    model[1].weight.data[0, 0] = 1e6
    save_part(tmp_path, model)
    stored = load_file(tmp_path / "weights.safetensors")
    assert [name for name, each in stored.items() if each.dtype == torch.half] == ["0.weight"]
    # Half precision keeps 11 bits.
    loaded = load_weights(tmp_path, deepcopy(model))
    torch.testing.assert_close(loaded.state_dict(), model.state_dict(), rtol=2**-11, atol=1e-7)
