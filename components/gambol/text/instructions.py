"""From a sentence to its action instructions, in order: `walk forward`, `raise left arm`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise

Verbs = Mapping[str, str]
"""Each inflected form's base form."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_LATER = _words("then finally afterwards afterward lastly before after ; . > → !")
_JOINING = _words("and but , ( ) &")
_FILLING = _words(
    "a an the his her their its your my is are was were be being been has have first firstly next "
    "just also now that"
)
_OPENING = _words("start begin proceed continue appear seem try attempt see")
_BEFORE_A_NOUN = _words("a an the his her their its your with of in on both one two some")
_SIMULTANEOUS = _words("while whilst as like when")
_DIRECTIONS = _words(
    "left right forward forwards back backward backwards sideways up down to in around clockwise "
    "counterclockwise with again forth side"
)
_SUBJECTS = _words("he she they it person man woman figure someone")
_NO_VERBS = _FILLING | _DIRECTIONS | _words("hand hands arm arms motion position")


@dataclass
class _Clause:
    opener: list[str] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    manner: list[str] = field(default_factory=list)


def instructions_in(text: str, verbs: Verbs) -> list[str]:
    """What happens at one time, such as "walks while waving", stays in one instruction."""
    actions: list[_Clause] = []
    in_participles = has_verb = False
    for clause in _clauses(text):
        words, place = clause.words, _main_verb(clause.words, verbs)
        is_participle = place is not None and words[place].endswith("ing")
        goes_with_last = place is None or (is_participle and has_verb and not in_participles)
        # "After lunch" and "before a crowd" are settings, not actions.
        is_setting = place is None and clause.opener[-1:] in (["after"], ["before"])
        is_setting = is_setting and not words[0].endswith("ing") and words[0] not in _SUBJECTS
        is_joined = actions and (is_setting or _LATER.isdisjoint(clause.opener))
        if is_joined and goes_with_last:
            actions[-1].words += [word for word in clause.opener if word.isalpha()] + words
            continue
        manner: list[str] = []
        if place is not None:
            # What leads up to the verb may name what moves, as in "the left arm rises".
            lead, words = words[:place], [verbs[words[place]], *words[place + 1 :]]
            manner = [w for w in lead if w.endswith("ly") or {"left", "right"} & {*lead}]
            if is_joined and not has_verb:
                manner += actions.pop().words
        elif actions and words[0] in _DIRECTIONS:
            words = [actions[-1].words[0], *words]
        elif words[-1] in _SUBJECTS:
            continue
        actions.append(_Clause(clause.opener, words, manner))
        in_participles, has_verb = is_participle, has_verb or place is not None
    # "A after B" and "Before A, B" name the later action first.
    for place in range(1, len(actions)):
        opens_with_before = place == 1 and actions[0].opener == ["before"]
        if actions[place].opener == ["after"] or opens_with_before:
            actions[place - 1 : place + 1] = actions[place], actions[place - 1]
    trimmed = ([word for word in a.words + a.manner if word not in _FILLING] for a in actions)
    return [" ".join(words) for words in trimmed if words]


def openings(instruction: str) -> tuple[str, str]:
    """Its first word and its first two: as short as the steps of a plan mostly are."""
    words = instruction.split()
    return words[0], " ".join(words[:2])


def _clauses(text: str) -> list[_Clause]:
    clauses = [_Clause()]
    text = re.sub(r"\bafter (that|this|which)\b", "then", text.lower())
    for word in re.findall(r"-?\d*\.\d+|-?\d+(?:,\d+)?|[^\W\d_]+|[,;.()&>→!]", text):
        if word not in _LATER | _JOINING:
            clauses[-1].words.append(word)
        elif clauses[-1].words:
            clauses.append(_Clause([word]))
        else:
            clauses[-1].opener.append(word)
    return [clause for clause in clauses if clause.words]


def _main_verb(words: list[str], verbs: Verbs) -> int | None:
    """The first verb, or the one that it opens, as in "starts to run"."""
    found = None
    for place, (before, word) in enumerate(pairwise(["", *words])):
        if word in _SIMULTANEOUS and place:
            break
        if word in verbs and word not in _NO_VERBS and before not in _BEFORE_A_NOUN:
            found = place
            if verbs[word] not in _OPENING:
                break
    return found
