import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch

from corpora import tiny
from gambol.data.feedback import FeedbackStore
from gambol.models.generator import Request
from gambol.models.unitmge.denoiser import Denoiser, Frames
from gambol.models.unitmge.examples import Examples, batch_of
from gambol.models.unitmge.feedback_job import judged_clips, tune
from gambol.motion.motion import Motion
from gambol.motion.skeleton import HUMANML3D
from gambol.text.steps import Step
from motion.clips import walk


def capture(seconds, fps):
    """A small actor with rotations, away from the origin and above the floor."""
    motion = Motion(0.8 * walk(seconds).joints + [2, 0.5, -3]).resampled(fps)
    return Motion.from_animation(motion.animation(), HUMANML3D)


def bone_lengths(motion):
    return np.linalg.norm(HUMANML3D.bones(motion.joints), axis=-1)


def test_a_motion_has_its_length_and_follows_from_its_own_seed(model):
    plan = (Step("walk", 30), Step("jump"))
    requests = [Request("walk left", 3, n) for n in (1, 47, 450)] + [Request("", 1, None, plan)]
    together = model.generate(requests)
    assert [len(features) for features in together] == [1, 47, 450, 90]
    (alone,), (other,) = (model.generate([Request("walk left", seed, 47)]) for seed in (3, 4))
    np.testing.assert_allclose(alone[:, :67], together[1][:, :67], atol=2e-3)
    assert not np.array_equal(alone, other)
    assert 40 <= len(model.generate([Request("jump", 0)])[0]) <= 200


@pytest.mark.parametrize("fps", [12.5, 20, 30, 120])
@pytest.mark.parametrize("span_s", [(0, 1), (1, 1.1), (1.5, 13), (14, 16.5)])
def test_completion_keeps_the_other_frames_and_never_reads_the_span(model, fps, span_s):
    clip, (start, stop) = capture(14, fps), (round(time * fps) for time in span_s)
    spoilt = replace(clip, joints=clip.joints.copy())
    spoilt.joints[start:stop] = -9
    result, same = model.complete([(each, start, stop, 5) for each in (clip, spoilt)], "walk", True)
    assert (len(result), result.fps) == (max(stop, len(clip)), fps)
    np.testing.assert_allclose(result.joints, same.joints, atol=1e-3)
    for kept in (np.s_[:start], np.s_[stop : len(clip)]):
        assert np.array_equal(result.joints[kept], clip.joints[kept])
        assert np.array_equal(result.rotations[kept], clip.rotations[kept])
    assert np.abs(bone_lengths(result) - bone_lengths(clip)[0]).max() < 1e-4


def test_one_frame_can_be_continued_and_an_hour_is_touched_only_in_the_span(model):
    pose, hour = walk()[:1], Motion(np.tile(walk(1.2).joints, (3000, 1, 1)))
    short, long = model.complete([(pose, 1, 21, 0), (hour, 40_000, 40_030, 0)])
    assert np.array_equal(short.joints[0], pose.joints[0])
    assert len(short) == 21
    changed = np.flatnonzero((long.joints != hour.joints).any(axis=(1, 2)))
    assert changed.tolist() == list(range(40_000, 40_030))


def test_an_edit_takes_texts_or_motions_and_stays_in_its_span(model):
    clip = capture(14, 30)
    (whole,) = model.edit([(clip, 0, len(clip), 0)], "walk", "run", 1)
    np.testing.assert_allclose(whole.joints[0, 0, ::2], clip.joints[0, 0, ::2], atol=1e-5)
    assert len(whole) == len(clip)
    (part,) = model.edit([(clip, 60, 120, 0)], walk(2, speed_m_s=0.5), walk(2, speed_m_s=2), -0.5)
    changed = np.flatnonzero((part.joints != clip.joints).any(axis=(1, 2)))
    assert changed.tolist() == list(range(60, 120))


def test_an_action_that_is_captured_in_short_clips_is_made_in_short_windows(model, monkeypatch):
    seen, latents = [], model.painter.latents
    monkeypatch.setattr(model, "_lengths", {"mean": 48, "slopes": np.zeros(12)})
    monkeypatch.setattr(
        model.painter, "latents", lambda some, noise: seen.extend(some) or latents(some, noise)
    )
    model.generate([Request("run", 0, 160)])
    model.edit([(walk(6), 0, 120, 0)], "walk", "run", 1)
    model.complete([(walk(6), 120, 220, 0)], "run")
    assert max(len(window.clues) for window in seen) == 48


def test_a_caption_does_not_depend_on_the_batch_or_on_the_body(model):
    clips = [walk(3), walk(25, speed_m_s=2)]
    first, _ = model.describe(clips)
    assert model.describe([Motion(0.7 * clips[0].joints + 1)]) == [first]


def test_feedback_pulls_towards_kept_clips_and_away_from_rejected_ones(context, corpus, tmp_path):
    store, settings = FeedbackStore(tmp_path), tiny("diffusion")
    kept, rejected = walk(3).joints, walk(3, speed_m_s=-2).joints * [1, 0.7, 1]
    store.add("stroll", "correct", HUMANML3D, rejected, kept)
    clips, wanted = judged_clips(store, HUMANML3D)
    assert wanted == [False, True]
    examples, rng = Examples(clips, context, settings), np.random.default_rng(0)
    batch = batch_of([examples.plain(pick, rng) for pick in (0, 1) * 40], examples.vae)

    def errors(folder):
        model, levels = Denoiser.load(folder), torch.arange(80) // 2 * 25
        clean = model.scaled(batch["latents"])
        frames = Frames(examples.vae.clue_tokens(batch["clues"]), batch["present"])
        noise = torch.randn(clean.shape, generator=torch.Generator().manual_seed(0))
        noisy = model.noised(clean, noise, levels)
        gaps = model(noisy, levels, batch["conditions"], frames) - model.target(
            clean, noisy, levels
        )
        return gaps.square().mean((1, 2)).view(-1, 2).mean(0)

    tuned = replace(context, folder=shutil.copytree(context.folder, tmp_path / "tuned"))
    schedule = tiny("feedback", steps=40, learning_rate=0.003, feedback_share=0.75)
    tune(tuned, corpus, store, schedule, tmp_path / "feedback.ckpt")
    for_rejected, for_kept = errors(tuned.folder) / errors(context.folder)
    assert for_kept < min(1, for_rejected)
