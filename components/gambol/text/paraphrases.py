"""Saying a caption in other words, by rules, so that a model heeds the action alone."""

import re
from functools import cache
from itertools import chain
from pathlib import Path

import numpy as np

_SUBJECTS = (
    *("a person", "someone", "somebody", "he", "she", "a man", "a woman", "a guy", "a lady"),
    *("a girl", "a boy", "the character", "a figure", "the hero", "a worker", "a student"),
    *("the player", "a stranger", "an actor", "a teenager", "my friend", "a visitor", "a human"),
    *("a chef", "a farmer", "a teacher", "the doctor", "a knight", "a sailor", "a mother"),
    *("a father", "the neighbour", "a customer", "a pilot", "a villager", "the boss", "a pirate"),
    *("a kid", "the child", "a little girl", "a young man", "an old man", "grandma", "grandpa"),
    *("my sister", "my brother", "dad", "mum", "a tourist", "a commuter", "a shopper", "a nurse"),
    *("an athlete", "a coach", "a waiter", "a guard", "a soldier", "a gardener", "the postman"),
    *("a businessman", "an office worker", "a hiker", "a fan", "the host", "a wizard", "a clown"),
    *("a tired woman", "a cheerful boy", "a nervous man", "an excited girl", "a tall guy", "a spy"),
)
_SETTINGS = (
    *("in the park", "at home", "in the kitchen", "in a field", "on the beach", "in the office"),
    *("on a stage", "in the garden", "at school", "in the rain", "at night", "in a shop"),
    *("in the forest", "outside", "in a large room", "on the road", "near a river", "in town"),
    *("for fun", "after lunch", "in the morning", "while others watch", "as usual", "at the gym"),
    *("in the living room", "on the pavement", "in the yard", "at the station", "in the hallway"),
    *("at a party", "in the playground", "on the lawn", "by the window", "at the bus stop"),
    *("with a smile", "with a sigh", "after a long day", "before breakfast", "at the market"),
    *("in front of the crowd", "near the door", "on a sunny day", "during practice", "once more"),
)
_SUBJECT = re.compile(
    r"^(?:(?:(?:an?|the|this) )?(?:person|man|woman|figure|sim|toon)|someone|he|she)\b(?!')"
)
_SWAPPED_SHARE = 0.5
_SENTENCE_SHARE = 0.5
_SETTING_SHARE = 0.4
_DOUBLES_ITS_END = re.compile(r"[^aeiou]*[aeiou][bdgmnpt]|squat|spar")


def third_person(phrase: str) -> str:
    """`sit down` to `sits down`."""
    verb, space, rest = phrase.partition(" ")
    if verb == "have":
        return f"has{space}{rest}"
    verb = re.sub(r"(?<=[^aeiou])y$", "ie", verb)
    return f"{verb}{'es' if re.search('(s|x|o|sh|ch)$', verb) else 's'}{space}{rest}"


def _participle(phrase: str) -> str:
    verb, space, rest = phrase.partition(" ")
    stem = re.sub("(?<![eio])e$", "", re.sub("(?<=^.)ie$", "y", verb))
    return f"{stem}{verb[-1] * bool(_DOUBLES_ITS_END.fullmatch(verb))}ing{space}{rest}"


@cache
def _synonyms() -> tuple[re.Pattern[str], dict[str, list[str]]]:
    table = {}
    for line in Path(__file__).with_name("synonyms.txt").read_text("utf-8").splitlines():
        if found := re.fullmatch(r"(\w.*?) ?([:=]) (.*)", line):
            for form in (str, third_person, _participle) if found[2] == ":" else (str,):
                table[form(found[1])] = [form(each) for each in found[3].split(", ")]
    return re.compile(rf"\b({'|'.join(sorted(table, key=len, reverse=True))})\b"), table


def paraphrase(caption: str, rng: np.random.Generator) -> str:
    """With another subject, some synonyms, and at times a setting. Sides stay as they are."""
    pattern, table = _synonyms()

    def swapped(found: re.Match[str]) -> str:
        others = table[found[0]]
        return others[rng.integers(len(others))] if rng.random() < _SWAPPED_SHARE else found[0]

    text = _SUBJECT.sub(_SUBJECTS[rng.integers(len(_SUBJECTS))], caption.lower())
    text = pattern.sub(swapped, text.rstrip(".") if rng.random() < 0.5 else text)
    if rng.random() < _SETTING_SHARE:
        return f"{text.rstrip('.')} {_SETTINGS[rng.integers(len(_SETTINGS))]}"
    return text


def paraphrase_words() -> list[str]:
    """Every phrase that a paraphrase may bring in."""
    return [*_SUBJECTS, *_SETTINGS, *chain.from_iterable(_synonyms()[1].values())]


def paraphrase_step(instruction: str, rng: np.random.Generator) -> str:
    """As `paraphrase`, for an instruction such as `sit down`, which may become a sentence."""
    is_sentence = rng.random() < _SENTENCE_SHARE
    return paraphrase(f"a person {third_person(instruction)}" if is_sentence else instruction, rng)
