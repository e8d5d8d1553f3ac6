import pytest
from hypothesis import given
from hypothesis import strategies as st

from gambol.text.cues import CUES, cues_in
from gambol.text.everyday import everyday_actions
from gambol.text.mirroring import mirror_words

PROMPTS = [prompt for action in everyday_actions() for prompt in action.prompts]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A person waves with the LEFT hand", {"arm": 1}),
        ("a right-footed kick", {"leg": -1}),
        ("she hops on her left foot", {"leg": -1}),
        ("he runs backwards", {"ahead": -1}),
        ("a man backs away", {"ahead": -1}),
        ("walks forward and turns to the left", {"ahead": 1, "turn": 1}),
        ("steps sideways to the right", {"aside": -1}),
        ("walks in a clockwise circle", {"turn": -1}),
        ("spins anti-clockwise", {"turn": 1}),
        ("waves the left hand and then the right hand", {}),
        ("steps left and right", {}),
        ("walks forward, turns around and walks back", {}),
        ("leans forward", {}),
        ("he left the room right away", {}),
        ("she runs right past the door", {}),
        ("do not raise the left arm", {}),
    ],
)
def test_cues_are_read_only_where_they_are_plain(text, expected):
    assert {name: cue for name, cue in zip(CUES, cues_in(text), strict=True) if cue} == expected


@given(st.lists(st.sampled_from(PROMPTS), min_size=1, max_size=3))
def test_a_mirrored_text_has_mirrored_cues(prompts):
    text = " and ".join(prompts)
    signs = [1 if name == "ahead" else -1 for name in CUES]
    mirrored = [sign * cue for sign, cue in zip(signs, cues_in(text), strict=True)]
    assert cues_in(mirror_words(text)) == mirrored
