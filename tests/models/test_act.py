import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from corpora import profile, tiny, word_states
from gambol.models.attention import Transformer, sinusoids
from gambol.models.generator import Context, Request
from gambol.models.padding import padded
from gambol.models.sampler import draw, uniform_noise
from gambol.models.taat.act import Act
from gambol.models.taat.act_job import ActJob
from gambol.models.taat.act_model import MAX_CODES, ActModel
from gambol.models.taat.vqvae import Vqvae
from gambol.models.taat.vqvae_job import VqvaeJob
from gambol.text.steps import Step
from gambol.training.fit import fit

TEXTS = ["a person walks", "jump", "he waves his left hand", "she sits down"] * 2


@pytest.fixture(scope="module")
def context(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("act")
    torch.manual_seed(0)
    vqvae = Vqvae(tiny("vqvae"), corpus.skeleton)
    vqvae.set_statistics(corpus.statistics)
    fit(VqvaeJob(vqvae, [s.features for s in corpus.samples("train")]), folder / "vqvae.ckpt")
    vqvae.save(folder / "vqvae")
    context = Context(folder / "act", corpus.skeleton, word_states, folder.joinpath)
    Act.train(context, corpus, tiny("act").model_dump(), folder / "act.ckpt")
    return context


@pytest.mark.parametrize("causal", [True, False])
def test_the_transformer_matches_torchs(causal):
    torch.manual_seed(0)
    ours, states = Transformer(tiny("act", layers=1)).eval(), torch.randn(3, 7, 16)
    theirs = torch.nn.TransformerEncoderLayer(
        16, 2, 64, 0, "gelu", batch_first=True, norm_first=True
    )
    block, attention = ours.blocks[0], theirs.self_attn
    attention.in_proj_weight, attention.in_proj_bias = block.query_key_value.parameters()
    attention.out_proj, theirs.linear1, theirs.linear2 = block.merge, block.expand, block.contract
    present = torch.arange(7) < torch.tensor([[7], [2], [5]])
    masks = (torch.ones(7, 7).triu(1).bool(), None) if causal else (None, ~present)
    expected = ours.norm(theirs(states + sinusoids(7, 16), *masks))
    torch.testing.assert_close(ours(states, None if causal else present), expected)


@pytest.mark.parametrize(("guidance", "sides", "slots", "reach"), [(1, 0, 0, 0), (3, 2, 2, 7)])
@torch.no_grad()
def test_cached_batched_sampling_equals_one_prompt_at_a_time_without_a_cache(
    guidance, sides, slots, reach
):
    torch.manual_seed(0)
    model = (
        ActModel(tiny("act", guidance=guidance, side_guidance=sides, text_slots=slots), 12, 12)
        .double()
        .eval()
    )
    model.codes_left.weight[1:].normal_()
    model.no_text.normal_()
    prefix = torch.randn(8, 1 + slots, 16).double()
    lengths, noise = torch.tensor([0, 5, 0, 50, 0, 1, 0, 0]), uniform_noise(range(8), 50).double()
    contexts = torch.randint(13, (8, reach))
    rows = model.sample(prefix, contexts, lengths, noise, shortest=2, mirrored=-prefix)

    for row, own, before, length, uniforms in zip(
        rows, prefix, contexts, lengths, noise, strict=True
    ):
        codes = []
        while len(codes) < (length or MAX_CODES):
            so_far = torch.tensor([codes], dtype=torch.long)
            text, none, mirror = (
                model(p[None], before[None], so_far, length[None])[0, -1]
                for p in (own, model.no_text, -own)
            )
            logits = none + guidance * (text - none) + sides * (text - mirror)
            logits /= model.settings.temperature
            odds = logits[: 12 if length or len(codes) < 2 else 13].softmax(0)
            code = int((odds.cumsum(0) < uniforms[len(codes)]).sum())
            if code == model.end:
                break
            codes.append(code)
        assert row.tolist() == codes + [model.end] * (MAX_CODES - len(codes))


def test_draws_follow_the_distribution():
    odds = torch.tensor([0.0, 0.2, 0.5, 0.0, 0.3])
    drawn = draw(odds.log().expand(20_000, -1), uniform_noise([0], 20_000)[0])
    np.testing.assert_allclose(drawn.bincount() / 20_000, odds, atol=0.01)
    assert draw(odds.log().expand(2, -1), torch.tensor([1e-9, 1.0])).tolist() == [1, 4]


def test_a_motion_follows_from_its_own_seed(context):
    act = Act(context)
    requests = [Request(text, seed) for seed, text in enumerate(TEXTS)]
    together = act.generate(requests)
    np.testing.assert_allclose(act.generate(requests[2:3])[0], together[2], atol=1e-5)
    assert not np.array_equal(together[0], together[4])


@given(st.integers(1, 500))
def test_a_length_is_met_to_the_frame(context, frames):
    assert Act(context).generate([Request("jump", 0, frames)])[0].shape == (frames, 263)


@given(st.lists(st.integers(1, 130), min_size=1, max_size=4))
def test_steps_with_lengths_add_up_to_the_frame(context, lengths):
    steps = tuple(Step("jump", frames) for frames in lengths)
    assert len(Act(context).generate([Request("", 0, sum(lengths), steps)])[0]) == sum(lengths)


def test_each_step_is_capped_and_continues_from_the_codes_before_it(context, monkeypatch):
    act, calls = Act(context), []
    sample = act.model.sample

    def recording(prefix, before, *rest, **options):
        calls.append((before[0].tolist(), sample(prefix, before, *rest, **options)[0]))
        return calls[-1][1][None]

    monkeypatch.setattr(act.model, "sample", recording)
    (motion,) = act.generate([Request("", 3, steps=tuple(map(Step, TEXTS)))])
    so_far = []
    for before, codes in calls:
        assert before == ([24] * 7 + so_far)[-7:]
        assert len(codes) == act.model.settings.step_codes
        so_far += codes[codes != 24].tolist()
    assert (len(calls), len(motion)) == (len(TEXTS), 4 * len(so_far))


def test_inputs_are_corrupted_and_targets_are_clean(context, corpus):
    model, vqvae = (
        ActModel(tiny("act", keep_codes=0.5, batch_size=256), 24, 12),
        Vqvae.load(context.vqvae),
    )
    job = ActJob(model, corpus.samples("train"), corpus.actions.instructions, vqvae, word_states)
    batch = job.batch(0, np.random.default_rng(0))
    assert job.batch(1, np.random.default_rng(0))["context"].shape == (256, 7)
    targets = batch["targets"]
    assert (targets == model.end).sum(1).eq(1).all()
    is_code = ((targets >= 0) & (targets != model.end))[:, :-1]
    kept = (batch["codes"] == targets[:, :-1])[is_code].float().mean().item()
    assert kept == pytest.approx(0.5 + 0.5 / 24, abs=0.03)


def test_the_paper_profile_turns_our_additions_off():
    paper = profile("paper")
    act, vqvae = paper.act, paper.vqvae
    assert not any((act.text_slots, act.text_dropout, act.length_share, act.shifted_codes))
    assert not any(
        (act.joined_share, act.repeat_penalty, act.side_guidance, paper.scene_texts.examples)
    )
    assert not any((vqvae.joint_weight, vqvae.clip_start_share, paper.embed.token_states))
    assert (act.guidance, act.temperature, act.optimiser, vqvae.optimiser) == (
        1,
        1,
        "adamw",
        "adamw",
    )
    assert [vqvae.learning_rate_at(step) for step in (199_999, 200_000)] == [2e-4, 1e-5]
    assert [act.learning_rate_at(step) for step in (149_999, 150_000)] == [1e-4, 5e-6]
    with torch.device("meta"):
        model = ActModel(act, 512, 512)
        logits = model(
            model.prefix(*(t.to("meta") for t in padded([np.zeros((1, 512), "f")]))),
            torch.zeros(1, 0).long(),
            torch.zeros(1, 50).long(),
            torch.zeros(1).long(),
        )
    assert logits.shape == (1, 51, 513)
