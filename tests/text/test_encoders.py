import numpy as np
import pytest
import torch

from corpora import write_text_encoder
from gambol.data.embeddings import Embeddings, write_embeddings
from gambol.errors import InputError
from gambol.settings.embed import EmbedSettings
from gambol.text.annotation import load_tagger, tag
from gambol.text.encoder import TextEncoder

TEXTS = ["a person walks forward", "jump", "someone waves"]
# States are stored as float16.
TOLERANCE = {"atol": 3e-3}


def encoder_of(folder, token_states=True):
    return TextEncoder(EmbedSettings(model=str(folder), revision="main", token_states=token_states))


def test_tokens_follow_humanml3ds_rule():
    texts = ["a man walks counter-clockwise, 2 times.", "she left and kicked with her left leg"]
    first, second = tag(load_tagger(), texts)
    words = [token.split("/")[0] for token in first.split()]
    assert words == ["a", "man", "walk", "counterclockwise", "time"]
    assert second == "she/PRON left/VERB and/CCONJ kick/VERB with/ADP her/PRON left/ADJ leg/NOUN"


def test_a_batch_gives_each_texts_own_states(tmp_path):
    model, tokeniser = write_text_encoder(tmp_path)
    for text, states in zip(TEXTS, encoder_of(tmp_path)(TEXTS), strict=True):
        with torch.no_grad():
            alone = model(tokeniser(text, return_tensors="pt").input_ids).last_hidden_state[0]
        np.testing.assert_allclose(states, np.vstack([alone.mean(0), alone]), **TOLERANCE)


def test_clip_gives_its_projected_sentence_vector(tmp_path):
    model, tokeniser = write_text_encoder(tmp_path, "clip")
    for text, states in zip(TEXTS, encoder_of(tmp_path, token_states=False)(TEXTS), strict=True):
        with torch.no_grad():
            output = model.get_text_features(tokeniser(text, return_tensors="pt").input_ids)
        np.testing.assert_allclose(states, output.pooler_output, **TOLERANCE)


def test_a_long_text_says_what_was_cut(tmp_path, caplog):
    write_text_encoder(tmp_path)
    assert len(encoder_of(tmp_path)(["a" * 75 + "then sits"])[0]) == 1 + 77
    assert "Cut: 'then sits'" in caplog.text


def test_the_cache_answers_as_the_encoder_does(tmp_path):
    write_text_encoder(tmp_path / "model")
    encoder = encoder_of(tmp_path / "model")
    write_embeddings(tmp_path / "cache", TEXTS[:2], encoder)
    for cached, fresh in zip(Embeddings(tmp_path / "cache")(TEXTS), encoder(TEXTS), strict=True):
        np.testing.assert_allclose(cached, fresh, **TOLERANCE)


def test_a_folder_with_no_model_is_named(tmp_path):
    with pytest.raises(InputError, match="Cannot load the text encoder"):
        encoder_of(tmp_path)
