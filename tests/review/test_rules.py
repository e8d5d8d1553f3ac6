import random
from collections import Counter
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gambol.review.agreement import ordinal_alpha
from gambol.review.dealing import deal
from gambol.review.scales import SCALES


def test_alpha_matches_the_published_example():
    # Krippendorff (2011), "Computing Krippendorff's Alpha-Reliability": 4 observers, 12 units.
    observers = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
    units = [[int(rank) for rank in unit if rank != "."] for unit in zip(*observers, strict=True)]
    assert ordinal_alpha(units) == pytest.approx(0.815, abs=5e-4)  # Printed to three places.


@given(st.lists(st.lists(st.integers(0, 1), max_size=4), max_size=12))
def test_alpha_of_two_grades_is_the_nominal_one_counted_pair_by_pair(units):
    values = [value for unit in units if len(unit) > 1 for value in unit]
    if len(set(values)) < 2:
        assert ordinal_alpha(units) is None
        return
    within = sum((a != b) / (len(unit) - 1) for unit in units for a, b in permutations(unit, 2))
    between = sum(a != b for a, b in permutations(values, 2)) / (len(values) - 1)
    assert ordinal_alpha(units) == pytest.approx(1 - within / between)


@given(st.integers(1, 60), st.integers(1, 8), st.integers(1, 12), st.floats(0, 1), st.integers())
def test_hands_are_full_without_repeats_and_spread_evenly(count, raters, each, overlap, seed):
    hands = deal(range(count), raters, each, overlap, random.Random(seed)).values()
    assert [(len(hand), len(set(hand))) for hand in hands] == [(min(each, count),) * 2] * raters
    copies = Counter(item for hand in hands for item in hand).values()
    assert max(copies) - min(copies) <= 1
    assert max(copies) > 1 or raters == 1 or overlap < 0.01


def test_a_fifth_of_each_of_twenty_sheets_is_shared():
    hands = deal(range(5000), 20, 100, 0.2, random.Random(0))
    copies = Counter(item for hand in hands.values() for item in hand)
    assert [sum(copies[item] == 2 for item in hand) for hand in hands.values()] == [20] * 20


@pytest.mark.parametrize(
    ("study", "grade", "spellings"),
    [
        ("scenes", "reasonable", "REASONABLE|Reasonable.|r|Yes|y|TRUE|1|1.0|1,00"),
        ("scenes", "unreasonable", "Unreasonable|Not  reasonable|U|no|N|FALSE|0|0,0"),
        ("scenes", None, "2|-1|0,5|3,5|4.0|n/a|?|nan|1e0|1/1/2024|suitable|reasonable?"),
        ("motions", "suitable", "Suitable|S|yes|3|3.0"),
        ("motions", "acceptable", "ACCEPTABLE|a|2|2,0"),
        ("motions", "unsuitable", "unsuitable|not suitable|u|no|1"),
        ("motions", None, "0|2,5|4.0|3-Jan|unacceptable|TRUE"),
    ],
)
def test_what_people_type(study, grade, spellings):
    assert {SCALES[study].read(typed) for typed in spellings.split("|")} == {grade}
