import numpy as np

from corpora import profile, tiny
from gambol.models.unitmge.clips import Clip, retimed, training_clips
from gambol.models.unitmge.examples import Examples
from gambol.models.unitmge.mcre import Mcre
from gambol.models.unitmge.step_clips import StepClips
from gambol.motion.features import features_to_joints
from gambol.settings.fine_tune import TuningSettings
from gambol.text.everyday import everyday_actions

NEW_KEYS = {"step_share", "everyday_share", "paraphrases", "condition_noise", "tempo_range"}
NEW_KEYS |= {"cue_share", "spotted_share"}


def test_retiming_keeps_the_path(corpus):
    poses = max((clip.poses for clip in training_clips(corpus)), key=lambda p: p[:, 2].sum())
    faster = retimed(poses, 1.25)
    assert abs(len(faster) - len(poses) / 1.25) <= 1
    ends = [features_to_joints(each, corpus.skeleton)[-1, 0] for each in (poses, faster)]
    # The faster clip stops up to a frame short, and a run covers 0.2 m in one.
    assert np.linalg.norm(ends[0]) > 2 and np.linalg.norm(ends[0] - ends[1]) < 0.25


def test_a_step_is_told_its_context_and_none_of_its_own_frames(context, corpus):
    changes = {"step_share": 1, "paraphrases": 2, "condition_noise": 0.3, "tempo_range": 0.1}
    clips, rng = training_clips(corpus)[::3], np.random.default_rng(0)
    examples = Examples(clips, context, tiny("diffusion", condition_dropout=0, **changes))
    examples.add_steps(StepClips(clips, corpus.actions.instructions, examples.vae))
    drawn = [examples.draw(0, rng) for _ in range(40)]
    counts = [int(each.clues[:, 67].sum()) for each in drawn]
    assert 0 in counts and max(counts) > 16
    for each, known in zip(drawn, counts, strict=True):
        assert each.clues[:known, 3].all() and not each.clues[known:].any()
        assert known < len(each.clues)
        np.testing.assert_allclose(np.linalg.norm(each.condition), 1, atol=1e-5)


def test_an_everyday_prompt_comes_with_a_clip_that_is_captioned_so(context, corpus):
    plans, rng = corpus.actions.instructions, np.random.default_rng(0)
    clips = [c for c in training_clips(corpus) if all("kick" in text for text in c.texts)][:1]
    clips += [Clip(clips[0].poses[:9], ("a person hums",))]
    settings = tiny(
        "diffusion", everyday_share=1, condition_dropout=0, masked_share=0, motion_share=0
    )
    examples = Examples(clips, context, settings)
    examples.add_everyday(plans | {"a person hums": ["hum"]})
    prompts = [p for each in everyday_actions() if "kick" in each.name for p in each.prompts]
    conditions = Mcre.load(context.part("mcre")).of_texts(prompts, context.embed)
    for drawn in (examples.draw(1, rng) for _ in range(10)):
        assert len(drawn.clues) > 9
        assert np.abs(conditions - drawn.condition).max(1).min() < 1e-5


def test_settings_stored_before_the_new_keys_mean_what_they_did():
    paper = profile("paper").diffusion
    assert type(paper)(**paper.model_dump(exclude=NEW_KEYS)) == paper
    old = {"steps": 10, "learning_rate": 0.1}
    for cap, size in (({}, 256), ({"largest_batch": 64}, 64), ({"largest_batch": 512}, 256)):
        assert TuningSettings(**old, **cap).applied_to({"batch_size": 256})["batch_size"] == size
