"""What only a GPU does, against what a processor does."""

import os
import signal

import numpy as np
import pytest
import torch

from corpora import tiny
from gambol.errors import InputError
from gambol.models.sampler import uniform_noise
from gambol.models.taat.act_model import ActModel
from gambol.models.taat.vqvae import Vqvae
from gambol.models.taat.vqvae_job import VqvaeJob
from gambol.models.unitmge.denoiser import Denoiser, Frames, Sizes
from gambol.models.unitmge.sampling import Guided, noise_for, sample
from gambol.training.fit import fit

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.fixture(autouse=True)
def on_the_gpu(monkeypatch):
    monkeypatch.setenv("GAMBOL_DEVICE", "cuda")
    monkeypatch.delenv("GAMBOL_PRECISION")


def job_for(corpus, **changes):
    torch.manual_seed(0)
    model = Vqvae(tiny("vqvae", **changes), corpus.skeleton)
    model.set_statistics(corpus.statistics)
    return VqvaeJob(model, [each.features for each in corpus.samples("train")])


def test_act_draws_the_processors_codes():
    torch.manual_seed(0)
    model = ActModel(tiny("act"), 24, 12).eval()
    rounds = [
        (torch.randn(3, 4, 16), torch.randint(24, (3, 7)), torch.tensor([0, 9, n]), noise)
        for n, noise in enumerate(uniform_noise(range(12), 20).chunk(4))
    ]
    expected = [model.sample(*inputs, 5) for inputs in rounds]
    model.cuda()
    for inputs, codes in zip(rounds, expected, strict=True):
        assert torch.equal(model.sample(*(each.cuda() for each in inputs), 5).cpu(), codes)


def test_a_latent_follows_from_its_seed_on_either_device_and_in_any_batch():
    torch.manual_seed(0)
    model = Denoiser(tiny("diffusion"), Sizes(2, 8, 6, 5)).eval()
    for weight in model.parameters():
        torch.nn.init.normal_(weight, std=0.2)
    guide = [(np.eye(6)[0], 2.5), (np.zeros(6), -1.5)]

    def last_of(seeds):
        count, device = len(seeds), model.mean.device
        frames = Frames(torch.ones(count, 4, 5).to(device), torch.ones(count, 4).bool().to(device))
        noise = noise_for(model, seeds, [6] * count)
        return sample(Guided(model, [guide] * count, frames), noise, 4)[-1].cpu()

    expected = last_of([7])
    model.cuda()
    for seeds in ([7], [1, 2, 7], [7]):
        torch.testing.assert_close(last_of(seeds), expected, atol=1e-3, rtol=0)


def test_a_large_model_learns_in_bfloat16_and_keeps_float32_weights(corpus, tmp_path):
    job = job_for(corpus, width=512, depth=3, steps=100, learning_rate=0.0005)
    kinds = set()
    job.model.decoder.register_forward_hook(lambda _, __, output: kinds.add(output.dtype))
    first, last = fit(job, tmp_path / "job.ckpt")
    assert kinds == {torch.bfloat16} and last["loss"] < 0.9 * first["loss"]
    assert {each.dtype for each in job.model.state_dict().values()} == {torch.float32}


def test_a_stopped_job_resumes_to_the_same_weights(corpus, tmp_path, monkeypatch):
    # Else the order of a GPU's sums differs from run to run.
    monkeypatch.setenv("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    torch.use_deterministic_algorithms(True, warn_only=True)
    unbroken, stopped, resumed = (job_for(corpus, steps=25, joint_weight=0) for _ in range(3))
    loss = stopped.loss

    def loss_then_signal(batch):
        if stopped.global_step == 3:
            os.kill(os.getpid(), signal.SIGTERM)
        return loss(batch)

    stopped.loss = loss_then_signal
    try:
        curve = fit(unbroken, tmp_path / "unbroken.ckpt")
        with pytest.raises(SystemExit, match="143"):
            fit(stopped, tmp_path / "job.ckpt")
        assert fit(resumed, tmp_path / "job.ckpt") == curve
    finally:
        torch.use_deterministic_algorithms(False)
    torch.testing.assert_close(resumed.state_dict(), unbroken.state_dict(), rtol=0, atol=0)


def test_a_nan_between_two_looks_reaches_no_checkpoint(corpus, tmp_path, monkeypatch):
    monkeypatch.setenv("GAMBOL_CHECKPOINT_SECONDS", "0")
    job = job_for(corpus, steps=30)
    loss = job.loss
    job.loss = lambda batch: loss(batch) * (np.nan if job.global_step == 13 else 1)
    with pytest.raises(InputError, match="nan at step 13"):
        fit(job, tmp_path / "job.ckpt")
    saved = torch.load(tmp_path / "job.ckpt", weights_only=True)
    assert saved["global_step"] == 10
    assert all(each.isfinite().all() for each in saved["state_dict"].values())
