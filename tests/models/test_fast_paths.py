"""Each shortcut against the plain path."""

from copy import deepcopy

import numpy as np
import pytest
import torch

from corpora import tiny, word_states
from gambol.device import has_fast_bfloat16
from gambol.errors import InputError
from gambol.models.attention import Transformer
from gambol.models.padding import like_lengths
from gambol.models.taat.act_job import ActJob
from gambol.models.taat.act_model import ActModel
from gambol.models.taat.vqvae import Vqvae
from gambol.training.fit import fit
from gambol.training.precision import precision_for


@pytest.fixture
def native(monkeypatch):
    monkeypatch.delenv("GAMBOL_PRECISION")
    if not has_fast_bfloat16("cpu"):
        pytest.skip("needs a processor with bfloat16 units")


def act_job(corpus, **changes):
    torch.manual_seed(0)
    vqvae = Vqvae(tiny("vqvae"), corpus.skeleton)
    vqvae.quantiser.codebook.normal_(std=0.05)
    model, plans = (
        ActModel(tiny("act", step_share=0, **changes), 24, 12),
        corpus.actions.instructions,
    )
    return ActJob(model, corpus.samples("train"), plans, vqvae, word_states)


@torch.no_grad()
def gap_of_frozen_steps(**sizes):
    torch.manual_seed(0)
    plain, states = Transformer(tiny("act", **sizes)).eval(), torch.randn(3, 6, sizes["width"])
    frozen = deepcopy(plain)
    frozen.freeze()
    cache = frozen.new_cache(3, 6)
    steps = [frozen(part, cache=cache) for part in states.split([3, 1, 1, 1], 1)]
    return (torch.cat(steps, 1) - plain(states)).abs().max()


def test_packed_weights_give_the_plain_result():
    assert gap_of_frozen_steps(width=32) < 1e-5


def test_a_large_model_in_bfloat16_stays_near_the_plain_result(native):
    assert 1e-5 < gap_of_frozen_steps(width=512, layers=4) < 0.03


def test_training_in_bfloat16_ends_near_float32(corpus, tmp_path, native, monkeypatch):
    mixed, plain = (act_job(corpus, width=128, steps=20) for _ in range(2))
    assert precision_for(mixed, "cpu") == "bf16-mixed"
    curve = fit(mixed, tmp_path / "mixed.ckpt")
    monkeypatch.setenv("GAMBOL_PRECISION", "Float32")
    assert precision_for(plain, "cpu") == "32-true"
    assert curve[0]["loss"] == pytest.approx(
        fit(plain, tmp_path / "plain.ckpt")[0]["loss"], rel=0.02
    )


def test_an_unknown_precision_is_refused(monkeypatch):
    monkeypatch.setenv("GAMBOL_PRECISION", "int8")
    with pytest.raises(InputError, match="float32"):
        has_fast_bfloat16("cpu")


def test_grouping_rows_by_length_leaves_the_loss_as_it_is(corpus):
    job = act_job(corpus, batch_size=96).eval()
    batch = job.batch(0, np.random.default_rng(0))
    present = batch["targets"] >= 0
    assert sum(len(rows) * width for rows, width in like_lengths(present)) < present.numel()
    alone = [job.loss({name: each[[row]] for name, each in batch.items()}) for row in range(96)]
    expected = torch.stack(alone) @ present.sum(1).float() / present.sum()
    torch.testing.assert_close(job.loss(batch), expected)
