import numpy as np
import pytest
import torch
import transformers

from corpora import VERBS, profile, word_states, write_language_model
from gambol.data.actions import Actions
from gambol.models.language import LanguageModel
from gambol.models.language_job import LoraJob
from gambol.models.taat.think import Think
from gambol.text.conversation import Conversation, Turn
from gambol.text.plans import grammar

QUESTIONS = ["rain", "a dog barks at a man", "a bell", "a dog"]
CONVERSATIONS = [Conversation("say it", (Turn("snow", "(run)"),), each) for each in QUESTIONS]


@pytest.fixture(scope="module", params=["llama", "gpt2"])
def settings(request, tmp_path_factory):
    folder = write_language_model(tmp_path_factory.mktemp("model"), request.param)
    return profile().think.model_copy(update={"model": folder})


def test_batched_decoding_equals_the_librarys_one_prompt_at_a_time(settings):
    language = LanguageModel(settings, "think")
    replies = dict(language.replies(CONVERSATIONS, range(4), count=2, max_tokens=40))
    network = transformers.AutoModelForCausalLM.from_pretrained(settings.model)
    tokeniser = transformers.AutoTokenizer.from_pretrained(settings.model)
    for number, question in enumerate(QUESTIONS):
        ids = tokeniser(f"say it\n\nsnow\n(run)<end>{question}\n", return_tensors="pt").input_ids
        written = network.generate(ids, max_new_tokens=40, do_sample=False)[0, ids.shape[1] :]
        expected = (tokeniser.decode(written, skip_special_tokens=True), written[-1] == 0)
        assert replies[number] == [expected] * 2


@torch.no_grad()
@pytest.mark.parametrize("precision", ["float32", ""])
def test_narrow_weights_compute_as_wide_ones_of_the_same_values(settings, precision, monkeypatch):
    monkeypatch.setenv("GAMBOL_PRECISION", precision)
    monkeypatch.setattr("gambol.models.language.LARGE_WIDTH", 1)
    wide = transformers.AutoModelForCausalLM.from_pretrained(settings.model).bfloat16().float()
    narrow, ids = (
        LanguageModel(settings, "t", frozen=True).freeze().network,
        torch.arange(12).view(2, 6),
    )
    assert narrow.get_input_embeddings().weight.dtype == torch.bfloat16
    expected, tolerance = wide(ids).logits, 0.02
    if not precision:  # Then it may err as the library's own bfloat16 does.
        tolerance = 1.5 * (wide.bfloat16()(ids).logits - expected).abs().max().item()
    torch.testing.assert_close(narrow(ids).logits.float(), expected, atol=tolerance, rtol=0)


def test_a_reply_follows_from_its_own_seed(settings):
    language = LanguageModel(settings, "think")
    form = {"count": 3, "temperature": 1.0, "max_tokens": 20}
    together = dict(language.replies(CONVERSATIONS, [5, 6, 7, 8], **form))
    assert dict(language.replies(CONVERSATIONS[2:3], [7], **form))[0] == together[2]
    assert len(set(together[2])) == 3


def test_a_tuned_adapter_teaches_its_answers_and_survives_saving(settings, tmp_path):
    changes = {"steps": 60, "learning_rate": 0.02, "batch_size": 4, "tuned_share": 1.0}
    settings = settings.model_copy(update=changes)
    turns, language = [Turn("rain", "(run)"), Turn("snow", "(sit)")], LanguageModel(settings, "t")
    job = LoraJob(language, settings, "", turns, np.eye(2), ["a", "b"], examples=0)

    batch = job.batch(0, np.random.default_rng(0))
    labels = batch["ids"].where(batch["taught"], -100)
    torch.testing.assert_close(job.eval().loss(batch), job.model(batch["ids"], labels=labels).loss)

    job.tune(tmp_path, tmp_path / "job.ckpt")
    assert all("lora" in name for name in torch.load(tmp_path / "job.ckpt")["state_dict"])
    loaded = LanguageModel(settings, "t")
    loaded.load_adapter(tmp_path, settings)
    asked = [Conversation("", (), turn.question) for turn in turns]
    answers = loaded.replies(asked, [0, 0], grammar=grammar(["hop", "run", "sit"], ["up"], 1))
    assert dict(answers) == {0: [("(run)", True)], 1: [("(sit)", True)]}


def test_even_a_random_model_gives_plans_that_parse(settings, tmp_path):
    settings = settings.model_copy(update={"steps": 1, "plans": 2})
    Think.train(tmp_path, settings, [], Actions({}, VERBS), word_states, tmp_path / "job.ckpt")
    for tuned in (True, False):
        found = Think(tmp_path, word_states, tuned)(["<end> 雨 (", "a dog barks"])
        assert all(1 <= len(plans) <= 2 and all(map(all, plans)) for plans in found)
    think = Think(tmp_path, word_states)
    assert think(["a dog barks"], best_only=True)[0] == think(["a dog barks"])[0][:1]
