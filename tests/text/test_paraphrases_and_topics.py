import re

import numpy as np
import pytest

from gambol.text.nearest import directions
from gambol.text.paraphrases import paraphrase, paraphrase_step, third_person
from gambol.text.topics import Topics, write_topics

WORDS = ["person", "walk", "jump", "kick", "soup", "swim"]


def embed(texts):
    """Which of a few words a text has. All texts share a little, as real ones do."""
    return [np.array([[0.3, *(word in text for word in WORDS)]], np.float16) for text in texts]


@pytest.mark.parametrize(
    ("plain", "inflected"),
    [("sit down", "sits down"), ("crouch", "crouches"), ("carry it", "carries it"), ("go", "goes")],
)
def test_the_third_person(plain, inflected):
    assert third_person(plain) == inflected


def test_paraphrases_vary_the_words_and_keep_sides_and_grammar():
    rng = np.random.default_rng(0)
    said = {paraphrase("A man is running left, then jumps.", rng) for _ in range(300)}
    assert len(said) > 200
    assert all(re.search(r" is \w+ing left, then \w+s\b", text) for text in said)
    assert any("dashing" in text for text in said) and any("leaps" in text for text in said)
    steps = {paraphrase_step("sit down", rng) for _ in range(300)}
    assert {"sit down", "take a seat"} < steps
    assert any(text.endswith(" takes a seat") for text in steps)


def test_only_a_far_prompt_gets_a_notice_and_only_known_actions_are_offered(tmp_path, caplog):
    write_topics(tmp_path / "base", directions(["person walk", "walk", "jump"], embed))
    topics = Topics(tmp_path / "base", embed)
    topics.warn_if_far(["a person walks", "jump"])
    assert not caplog.messages
    topics.warn_if_far(["jump", "swim through soup"])
    (notice,) = caplog.messages
    assert notice.startswith("'swim through soup' is far")
    assert all(re.search("walk|jump", each) for each in notice.split(": ")[1].split(", "))


def test_fine_tuned_topics_keep_the_bases(tmp_path, caplog):
    write_topics(tmp_path / "base", directions(["walk", "jump"], embed))
    write_topics(tmp_path / "tuned", directions(["swim"], embed), tmp_path / "base")
    Topics(tmp_path / "tuned", embed).warn_if_far(["walk", "swim"])
    assert not caplog.messages
