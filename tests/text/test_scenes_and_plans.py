import re
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpora import VERBS
from gambol.text import plans, scene_prompts
from gambol.text.bank import read_bank
from gambol.text.conversation import Reply
from gambol.text.nearest import groups_of_neighbours, nearest


def test_the_banks_held_out_scenes_come_from_situations_of_their_own():
    banks = [read_bank(split) for split in ("train", "val", "test")]
    assert (len(banks[0]) >= 1500, len(banks[2])) == (True, 150)
    situations = Counter(name for bank in banks for name in {each.situation for each in bank})
    scenes = Counter(example.scene for bank in banks for example in bank)
    assert set(situations.values()) == set(scenes.values()) == {1}
    for example in (example for bank in banks for example in bank):
        assert plans.plans_in(plans.turn_of(example).answer) == example.plans


def test_plans_are_read_from_a_chatty_answer():
    answer = "Sure (gladly):\n1. (Walk forward, bend down).\n- **(jump)**\n(jump)\n()\n(run, sto"
    assert plans.plans_in(answer) == [["walk forward", "bend down"], ["jump"]]


@given(st.randoms())
def test_the_grammar_has_no_dead_end_and_all_its_answers_parse(random):
    grammar, text = plans.grammar(["sit", "sip"], ["do", "down"], 2), ""
    while not grammar.fullmatch(text):
        allowed = [c for c in "sitpdown(), \nx" if grammar.fullmatch(text + c, partial=True)]
        text += random.choice(allowed)
    assert text.count("\n") == 1
    steps = [step for plan in plans.plans_in(text) for step in plan]
    assert steps
    assert all(re.fullmatch("si[tp]( do| down){0,5}", step) for step in steps)


def test_a_shortened_instruction_keeps_its_side():
    long = ["step over it very carefully indeed with left leg", "walk 3 steps while waving", "4"]
    assert plans.shortened(long) == ["step over it very carefully left", "walk steps"]


@pytest.mark.parametrize("left_out", plans.PROMPT_PARTS)
def test_each_part_of_thinks_prompt_can_be_switched_off(left_out):
    example = read_bank()[0]
    parts = set(plans.PROMPT_PARTS) - {left_out}
    said = str(plans.conversation_for("rain", [example], parts).messages())
    for name, text in plans.PROMPT_PARTS.items():
        assert ((text or example.scene) in said) == (name != left_out)


def test_each_design_lacks_what_the_paper_left_out_of_it():
    said = {
        d: scene_prompts.conversation_for("hop", [], d).instructions for d in scene_prompts.DESIGNS
    }
    assert {d for d in said if "cause and effect" not in said[d]} == {"no_cause"}
    assert {d for d in said if "two scenes" not in said[d]} == {"no_count"}
    assert {d for d in said if "Scene: " not in said[d]} == {"no_example"}
    assert {d for d in said if "verbs" in said[d]} == {"no_verbs"}


def test_scenes_are_read_from_a_chatty_or_cut_off_reply():
    text = 'Here are the two scenes:\n\n1. "A dog barks at gate #3."\n**Scene 2:** A bus is leaving'
    both = ["a dog barks at gate 3", "a bus is leaving"]
    assert scene_prompts.scenes_in(Reply(text, True)) == both
    assert scene_prompts.scenes_in(Reply(text, False)) == both[:1]


def test_a_restatement_is_told_from_a_cause():
    assert scene_prompts.restates("a man is running for the bus", ["run forward"], VERBS)
    assert not scene_prompts.restates("a man sees his bus pull away", ["run forward"], VERBS)


@given(st.integers(1, 40), st.integers(1, 4))
def test_groups_use_every_row_once_and_mix_kinds(count, size):
    rng = np.random.default_rng(count)
    keys, kinds = rng.normal(size=(count, 3)), rng.choice(list("abcd"), count)
    groups = groups_of_neighbours(keys, kinds, size, rng)
    assert sorted(row for group in groups for row in group) == list(range(count))
    assert all(len({*kinds[group]}) == len(group) <= size for group in groups)
    assert nearest(keys, keys, size).tolist() == np.argsort(-keys @ keys.T)[:, :size].tolist()
