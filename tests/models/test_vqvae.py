import numpy as np
import pytest
import torch

from corpora import profile, tiny
from gambol.models.joint_error import joint_errors_m
from gambol.models.quantiser import Quantiser
from gambol.models.taat.vqvae import Vqvae
from gambol.models.taat.vqvae_job import VqvaeJob
from gambol.motion.features import features_to_joints
from gambol.motion.skeleton import HUMANML3D
from gambol.training.fit import fit


def test_the_quantiser_picks_the_nearest_code_and_passes_the_gradient():
    torch.manual_seed(0)
    quantiser, latents = Quantiser(9, 4).eval(), torch.randn(3, 5, 4, requires_grad=True)
    quantiser.codebook.normal_()
    codes, commitment = quantiser(latents)
    expected = quantiser.codebook[torch.cdist(latents, quantiser.codebook).argmin(-1)]
    torch.testing.assert_close(codes, expected)
    torch.testing.assert_close(commitment, (latents - expected).square().mean())
    codes.sum().backward()
    assert latents.grad.eq(1).all()


def test_codes_move_to_the_clusters_and_dead_ones_restart():
    torch.manual_seed(0)
    centres, quantiser = 10 * torch.eye(4), Quantiser(16, 4)
    quantiser.codebook.fill_(1000)
    quantiser.counts.fill_(1)
    for _ in range(1500):
        quantiser(centres.repeat(16, 1) + 0.01 * torch.randn(64, 4))
    assert torch.cdist(centres, quantiser.codebook).min(1).values.max() < 0.1


def test_the_joint_loss_is_the_error_of_the_decoded_joints(corpus):
    target = np.array(corpus.motions["walk_curve_000"])
    output = target + np.random.default_rng(0).normal(0.01, 0.02, target.shape).astype("f")
    gaps = features_to_joints(output, HUMANML3D) - features_to_joints(target, HUMANML3D)
    expected = np.linalg.norm(gaps[:, 1:] - gaps[:, :1], axis=-1).mean()
    actual = joint_errors_m(
        torch.tensor(output)[None], torch.tensor(target)[None], HUMANML3D
    ).mean()
    assert actual.item() == pytest.approx(expected, rel=1e-4)


def test_the_paper_profile_has_t2m_gpts_parameter_count():
    with torch.device("meta"):
        model = Vqvae(profile("paper").vqvae, HUMANML3D)
    residual_blocks = 12 * (512 * 512 * 4 + 2 * 512)
    convolutions = 5 * 3 * 512 * 512 + 2 * 4 * 512 * 512 + 2 * 3 * 512 * 263 + 8 * 512 + 263
    assert sum(p.numel() for p in model.parameters()) == residual_blocks + convolutions


def test_training_beats_the_mean_pose_and_survives_saving(corpus, tmp_path):
    torch.manual_seed(0)
    model = Vqvae(tiny("vqvae", width=32, depth=1, steps=240, learning_rate=0.005), HUMANML3D)
    model.set_statistics(corpus.statistics)
    fit(VqvaeJob(model, [s.features for s in corpus.samples("train")]), tmp_path / "job.ckpt")
    model.save(tmp_path)
    clips = [sample.features for sample in corpus.samples("val")]
    outputs = Vqvae.load(tmp_path).reconstruct(clips)
    assert [len(output) for output in outputs] == [len(clip) // 4 * 4 for clip in clips]
    codes = model.encode(clips[3:4])
    # Matrices are stored with 11 bits of precision.
    np.testing.assert_allclose(Vqvae.load(tmp_path).decode(codes), model.decode(codes), atol=5e-3)
    truth = np.concatenate([c[: len(o), 4:67] for c, o in zip(clips, outputs, strict=True)])
    error = np.abs(np.concatenate(outputs)[:, 4:67] - truth).mean()
    assert error < 0.7 * np.abs(truth - truth.mean(0)).mean()
