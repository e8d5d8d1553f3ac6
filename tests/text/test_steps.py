import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpora import VERBS
from gambol.errors import InputError
from gambol.text.annotation import load_tagger, parse_actions
from gambol.text.instructions import instructions_in
from gambol.text.mirroring import mirror_words
from gambol.text.steps import Step, read_steps


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "A person jumps first, then walks forward, then sits down, and finally starts running.",
            "jump|walk forward|sit down|run",
        ),
        ("a man slowly walks back and forth, waving", "walk back and forth waving slowly"),
        ("she kicks with her left leg and then her right", "kick with left leg|right"),
        ("he steps left then right", "step left|step right"),
        ("a person sits down after running", "run|sit down"),
        ("before sitting down, the man waves", "wave|sit down"),
        ("he waves before sitting down", "wave|sit down"),
        ("he sits down after a long day", "sit down after long day"),
        ("she waves before lunch", "wave before lunch"),
        ("he sits down after sprinting", "sprinting|sit down"),
        ("he jumps. after that he runs", "jump|run"),
        ("a person walks while waving and stops", "walk while waving|stop"),
        ("the left arm raises; a kick follows", "raise left arm|kick follows"),
    ],
)
def test_instructions_keep_order_and_sides(text, expected):
    assert instructions_in(text, VERBS) == expected.split("|")


def test_the_parse_finds_the_verbs():
    texts = ["a woman crouched, then hopped to her left", "the man is swinging his right arm"]
    instructions, verbs = parse_actions(load_tagger(parser=True), [*texts, "he swings"])
    assert instructions[texts[0]] == ["crouch", "hop to left"]
    assert instructions[texts[1]] == ["swing right arm"]
    assert "left" not in verbs


@pytest.mark.parametrize(
    ("prompt", "frames", "expected"),
    [
        ("a person walks and waves", None, ("a person walks and waves", None, ())),
        ("he runs and sits down", None, (None, None, (Step("run"), Step("sit down")))),
        ("a big and happy jump", None, ("a big and happy jump", None, ())),
        ("a man, tired, walks", None, ("a man, tired, walks", None, ())),
        ("she runs for 2,5 seconds", None, ("she runs", 50, ())),
        ("a dance of the 1920's", 40, ("a dance of the 1920's", 40, ())),
        ("(shrug)", None, (None, None, (Step("shrug"),))),
        ("walk 1.5 s, then sit", None, (None, None, (Step("walk", 30), Step("sit")))),
        ("walk 1.5 s, then sit", 100, (None, 100, (Step("walk", 30), Step("sit", 70)))),
        ("(run for one minute, hop 2s)", None, (None, 1240, (Step("run", 1200), Step("hop", 40)))),
    ],
)
def test_prompts_become_steps_with_lengths(prompt, frames, expected):
    assert read_steps(prompt, VERBS, 20, frames) == (expected[0] or prompt, *expected[1:])


@pytest.mark.parametrize(
    ("prompt", "frames", "message"),
    [
        ("walk for 0 seconds", None, "not 0"),
        ("jump, then walk for -2 s", None, "not -2"),
        ("walk for 6 minutes, then run for 6 minutes", None, "over 600 s"),
        ("walk for 3 s, then run", 60, "do not fit a length of 3 s"),
        ("walk for 3 s", 80, "do not fit a length of 4 s"),
    ],
)
def test_impossible_lengths_are_refused(prompt, frames, message):
    with pytest.raises(InputError, match=message):
        read_steps(prompt, VERBS, 20, frames)


@given(
    st.lists(
        st.sampled_from(
            [
                *VERBS,
                *[",", ".", "(", ")", "then", "after", "before", "and", "he", "left", "to", "3"],
            ]
        )
    )
)
def test_any_words_share_a_length_exactly(words):
    read = read_steps(" ".join(["go", *words]), VERBS, 20, 997)
    assert read.frames == 997
    assert all(step.text and step.frames > 0 for step in read.steps)


def test_mirroring_swaps_each_side_once():
    text = "Left hand to the right, leftward, upright, counter-clockwise then CLOCKWISE, leftover"
    assert mirror_words(text) == (
        "Right hand to the left, rightward, upright, clockwise then COUNTERCLOCKWISE, leftover"
    )
