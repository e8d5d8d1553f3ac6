import numpy as np
import pytest
import torch
from scipy.cluster.vq import vq

from gambol.models.quantiser import ResidualQuantiser
from gambol.physics.poses import POINTS, path_of
from gambol.physics.retarget import retarget
from physics.small import motion_of


@pytest.fixture
def quantiser():
    torch.manual_seed(0)
    made = ResidualQuantiser(codebooks=3, codes=16, width=4)
    for _ in range(50):
        made(torch.randn(8, 16, 4), torch.full([8], 3))
    return made.eval()


def test_each_codebook_takes_what_is_left_as_scipy_would(quantiser):
    latents = torch.randn(40, 4)
    left, sizes = latents.numpy(), [latents.square().mean()]
    for chosen, codebook in zip(quantiser.choose(latents).T, quantiser.codebooks, strict=True):
        np.testing.assert_array_equal(chosen, vq(left, codebook.numpy())[0])
        left = left - codebook[chosen].numpy()
        sizes.append(np.square(left).mean())
    assert sizes == sorted(sizes, reverse=True)


def test_a_sample_keeps_its_own_depth_and_one_gradient(quantiser):
    latents = torch.randn(2, 5, 4, requires_grad=True)
    vectors, _ = quantiser(latents, torch.tensor([1, 3]))
    for row, depth in enumerate((1, 3)):
        expected = quantiser.vectors(quantiser.choose(latents[row], depth)).sum(-2)
        torch.testing.assert_close(vectors[row], expected)
    vectors.sum().backward()
    assert (latents.grad == 1).all()


def test_more_codebooks_decode_better(corpus, references, tracker):
    codec, clips = tracker.controller.codec, references.of(corpus.splits["val"])

    def error(depth):
        gaps = [codec.decode(codec.encode(rows, depth))[: len(rows)] - rows for rows in clips]
        return np.abs(np.concatenate(gaps)[:, POINTS]).mean()

    assert error(1) > error(2) > error(4)


def test_encoding_on_course_holds_a_long_path(corpus, tracker):
    walk = retarget(motion_of(corpus, "walk"), tracker.humanoid).rows
    codec, rows = tracker.controller.codec, np.tile(walk, (15, 1))

    def drift(codes):
        return np.linalg.norm(
            path_of(codec.decode(codes)[: len(rows)])[0] - path_of(rows)[0], axis=1
        )

    assert drift(codec.encode_on_course(rows)).mean() < drift(codec.encode(rows)).mean() / 2


@pytest.mark.parametrize("frames", [2, 5, 24, 25, 28, 49])
def test_a_clip_of_any_length_gets_a_code_for_every_four_frames(clips, tracker, frames):
    codes = tracker.controller.codec.encode_on_course(np.concatenate(clips)[:frames], 2)
    assert codes.shape == (np.ceil(frames / 4), 2)
