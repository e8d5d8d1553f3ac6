import numpy as np
import pytest
import torch
from diffusers import DDPMScheduler, DPMSolverMultistepScheduler
from scipy.integrate import quad
from torch.distributions import Normal, kl_divergence

from corpora import profile, tiny, word_states, write_language_model
from gambol.models.unitmge.clips import clues, in_tokens, training_clips
from gambol.models.unitmge.denoiser import Denoiser, Sizes
from gambol.models.unitmge.gaussian import Gaussian
from gambol.models.unitmge.mcre_job import margin_loss
from gambol.models.unitmge.motion_vae import MotionVae
from gambol.models.unitmge.painter import Painter, piece_spans
from gambol.models.unitmge.sampling import Guided, carry, noise_for, sample
from gambol.models.unitmge.steering import course_correction
from gambol.models.unitmge.text_decoder import TextDecoder
from gambol.models.unitmge.writer import Writer
from gambol.models.unitmge.writer_job import train_writer
from gambol.motion.features import face_forward, facing_yaw, features_to_joints
from gambol.motion.poses import joints_to_poses
from gambol.motion.skeleton import HUMANML3D
from motion.clips import walk


def test_the_divergences_are_torchs():
    torch.manual_seed(0)
    first, second = (Gaussian(*torch.randn(2, 5)) for _ in range(2))
    p, q = (Normal(each.mean, (each.log_variance / 2).exp()) for each in (first, second))
    torch.testing.assert_close(first.divergence(second), kl_divergence(p, q))
    torch.testing.assert_close(first.divergence(), kl_divergence(p, Normal(0, 1)))


def test_the_margin_loss_by_hand():
    cosines = torch.tensor([[0.9, 0.5, 0.1], [0.0, 0.6, 0.4], [-1.0, 0.2, 0.3]])
    assert margin_loss(cosines, 0.2).item() == pytest.approx(
        (0.1 + 0.4 + 0.7 + 0.3 / 2 + 0.2 / 2) / 3
    )


@pytest.mark.parametrize("prediction", ["epsilon", "v_prediction"])
def test_noise_and_targets_are_those_of_diffusers_with_the_papers_betas(prediction):
    model = Denoiser(tiny("diffusion", prediction=prediction), Sizes(2, 4, 3, 0))
    theirs, levels = DDPMScheduler(1000, 0.0004, 0.012), torch.tensor([0, 400, 999])
    clean, noise = torch.randn(2, 3, 2, 4, generator=torch.Generator().manual_seed(0))
    noisy = model.noised(clean, noise, levels)
    torch.testing.assert_close(noisy, theirs.add_noise(clean, noise, levels))
    wanted = noise if prediction == "epsilon" else theirs.get_velocity(clean, noise, levels)
    torch.testing.assert_close(model.target(clean, noisy, levels), wanted, atol=1e-4, rtol=0)
    torch.testing.assert_close(model.estimate(wanted, noisy, levels), clean, atol=1e-4, rtol=0)


class Exact(Denoiser):
    """For data with a deviation of 0.5 about the condition's value."""

    def forward(self, noisy, levels, conditions, frames=None):
        signal, mean = self.signal[levels][:, None, None], conditions[:, None]
        gain = 0.25 * signal.sqrt() / (0.25 * signal + 1 - signal)
        return self.target(mean + gain * (noisy - signal.sqrt() * mean), noisy, levels)


@pytest.mark.parametrize("prediction", ["epsilon", "v_prediction"])
def test_sampling_with_an_exact_denoiser_gives_the_guided_gaussian(prediction):
    model = Exact(tiny("diffusion", prediction=prediction), Sizes(1, 4000, 1, 0))
    guided = Guided(model, [[(np.array([0.5]), 3), (np.zeros(1), -2)]], None)
    latents = sample(guided, noise_for(model, [0], [1]), steps=20)
    assert (latents.mean().item(), latents.std().item()) == pytest.approx((1.5, 0.5), abs=0.06)


@pytest.mark.parametrize("steps", [1, 2, 8, 50])
def test_the_solver_is_that_of_diffusers(steps):
    model = Exact(tiny("diffusion"), Sizes(1, 50, 1, 0))
    guided, latents = Guided(model, [[(np.array([0.5]), 1)]], None), noise_for(model, [0], [1])
    ours = sample(guided, latents, steps)
    theirs = DPMSolverMultistepScheduler(1000, 0.0004, 0.012, prediction_type="sample")
    theirs.set_timesteps(timesteps=[round(999 * (1 - n / steps) ** 1.5) for n in range(steps)])
    for level in theirs.timesteps:
        latents = theirs.step(guided.estimate(latents, level[None]), level, latents).prev_sample
    torch.testing.assert_close(ours, latents, atol=1e-4, rtol=0)


def test_carrying_shifts_a_latent_to_the_new_condition_and_keeps_its_pattern():
    model = Exact(tiny("diffusion"), Sizes(1, 4000, 1, 0))
    before, after = (Guided(model, [[(np.array([mean]), 1)]], None) for mean in (0, 1))
    source, noise = 0.5 * noise_for(model, [0], [1]), noise_for(model, [1], [1])
    carried = carry(source, before, after, noise, 0.9, steps=200)
    # Solved by hand: at noisiness t, the gap to the new mean closes at this rate.
    start = 1 / (1 + (model.signal[899] / (1 - model.signal[899])).sqrt().item())
    closed = quad(lambda t: t / (t**2 + 0.25 * (1 - t) ** 2), 0, start)[0]
    assert carried.mean().item() == pytest.approx(1 - np.exp(-closed), abs=0.03)
    assert np.corrcoef(source.ravel(), carried.ravel())[0, 1] > 0.8


def test_clues_tell_nothing_of_hidden_frames():
    joints = walk().joints
    other = joints.copy()
    other[20:50] = np.random.default_rng(0).normal(size=(30, 22, 3))
    told = [clues(joints_to_poses(each, HUMANML3D), 20, 50) for each in (joints, other)]
    np.testing.assert_allclose(*told, atol=1e-6)
    assert told[0][19, 3] == pytest.approx(joints[19, 0, 1])


def test_an_untrained_timeline_already_holds_the_motion(corpus):
    torch.manual_seed(0)
    vae = MotionVae(tiny("ctmv", latent_width=48), corpus.skeleton)
    vae.fit(training_clips(corpus))
    features = corpus.samples("train")[0].features
    (joints,) = Painter(vae.requires_grad_(False), None, 1).reconstruct([features])
    gaps = joints - face_forward(features_to_joints(features, HUMANML3D), HUMANML3D)
    assert np.linalg.norm(gaps - gaps[:, :1], axis=-1).mean() < 0.02


def test_course_corrections_bring_a_path_to_the_far_end(corpus):
    vae = MotionVae(tiny("ctmv", latent_width=48), corpus.skeleton).requires_grad_(False)
    vae.fit(training_clips(corpus))
    poses, way = joints_to_poses(walk().joints, HUMANML3D), np.array([-0.005, 0.02, 0.03])
    told, present = in_tokens([clues(poses, 21, 60, way), clues(poses, 21, 80)], 8)
    latents = first = torch.from_numpy(np.array(vae.latents([poses] * 2)))
    for _ in range(4):
        latents = latents + course_correction(vae, latents, told, present)
    made = vae.scale.undo(vae.decode(latents, vae.clue_tokens(told), present))[0].numpy()
    joints = features_to_joints(made, HUMANML3D)
    np.testing.assert_allclose((joints[60, 0] - joints[20, 0])[::2], 40 * way[1:], atol=0.1)
    assert facing_yaw(joints[60], HUMANML3D) == pytest.approx(0.4, abs=0.1)
    assert torch.equal(latents[1], first[1])


@pytest.mark.parametrize(("start", "stop", "total"), [(0, 200, 200), (0, 201, 201), (9, 999, 1200)])
def test_pieces_cover_the_span_and_leave_room_for_context(start, stop, total):
    spans = piece_spans(start, stop, total, 200)
    assert [frame for span in spans for frame in range(*span)] == list(range(start, stop))
    assert len(spans) == 1 or max(b - a for a, b in spans) <= 200 - 16 - 16 * (stop < total)


@pytest.mark.parametrize("kind", ["bart", "gpt2"])
def test_a_pretrained_decoders_loss_is_its_own_and_it_is_never_saved(kind, tmp_path):
    settings = tiny("text_generation.vae", text_model=write_language_model(tmp_path, kind))
    words, vectors = TextDecoder(settings, tmp_path), torch.randn(2, 3, 32)
    ids, (network,) = words.ids(["a dog", "the rain falls"]), words._held
    labels = ids.where(ids >= 0, -100)
    if kind == "bart":
        expected = network(encoder_outputs=(vectors,), labels=labels).loss
    else:
        read = torch.cat([vectors, network.get_input_embeddings()(ids.clamp(min=0))], 1)
        expected = network(
            inputs_embeds=read, labels=torch.cat([torch.full((2, 3), -100), labels], 1)
        ).loss
    torch.testing.assert_close(words.loss(vectors, ids), expected)
    assert not words.state_dict()


def test_the_writer_learns_a_corpus_and_each_text_follows_from_its_seed(tmp_path):
    texts = [f"the {who} {does}." for who in ("dog", "cat") for does in ("barks", "sleeps")]
    settings = profile().text_generation.model_copy(
        update={
            "vae": tiny("text_generation.vae", width=32, layers=1, steps=70, learning_rate=0.02),
            "denoiser": tiny("text_generation.denoiser", steps=20),
        }
    )
    train_writer(tmp_path, settings, texts, word_states, tmp_path / "vae.ckpt")
    writer = Writer(tmp_path)
    written = list(writer.write(range(20)))
    assert sum(text in texts for text in written) >= 16
    assert len(set(written)) >= 3
    assert list(writer.write([13])) == written[13:14]
