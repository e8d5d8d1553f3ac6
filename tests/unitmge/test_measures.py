import numpy as np
import pytest
import torch

from corpora import write_language_model
from gambol.data.store import Caption
from gambol.evaluation.captions import lemmas, overlap
from gambol.evaluation.completion import frame_errors, hidden_span
from gambol.evaluation.texts import diversity, judged, memorisation
from gambol.models.language import LanguageModel
from gambol.settings.language import LanguageSettings
from motion.clips import walk


def test_caption_overlap_by_hand():
    caption = Caption("", "A man walks.", "A/DET man/NOUN walk/VERB", None)
    assert lemmas(caption) == "a man walk"
    references = [["a man walk in circle"], ["she jump high up twice"]]
    whole, each = overlap(["a man walk in circle", "she jump high up once"], references)
    assert whole["bleu_1"] == pytest.approx(90, abs=1e-3)
    assert whole["bleu_4"] == pytest.approx(
        100 * (9 / 10 * 7 / 8 * 5 / 6 * 3 / 4) ** 0.25, abs=1e-3
    )
    np.testing.assert_allclose(each["rouge_l"], [100, 80])
    assert each["cider"][0] == pytest.approx(1000)


def test_a_frames_error_is_the_norm_of_all_its_coordinates():
    joints = walk().joints
    np.testing.assert_allclose(
        frame_errors(np.add(joints, [0.3, 0, 0.4]), joints), 0.5 * 22**0.5, 1e-5
    )
    assert hidden_span("prediction", walk()[:59], 0) == (11, 59)
    assert hidden_span("middle_half", walk()[:59], 0) == (14, 45)


def test_n_gram_figures_by_hand():
    texts = [list("ababa"), list("abac")]
    assert diversity(texts) == pytest.approx(3 / 7 * 3 / 5 * 3 / 3)
    assert memorisation(texts, [list("xabac"), list("ab"), list("ab")]) == pytest.approx(1 / 3)


def test_batched_perplexities_are_the_models_own(tmp_path):
    name = write_language_model(tmp_path, "gpt2")
    judge = LanguageModel(LanguageSettings(model=name, revision="main", examples=0), "judge")
    texts = ["the rain falls on a dog", "a bell"]
    for text, perplexity, state in zip(texts, *judged(judge, texts), strict=True):
        ids = torch.tensor([judge.opened(text)])
        output = judge.network(ids, labels=ids, output_hidden_states=True)
        assert perplexity == pytest.approx(output.loss.exp().item(), rel=1e-4)
        np.testing.assert_allclose(state, output.hidden_states[-1][0, -1].detach(), atol=1e-4)
