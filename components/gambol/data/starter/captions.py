"""Turns phrase templates into captions."""

import re

import numpy as np

_CAPTIONS_PER_CLIP = 3
# Subject, possessive, reflexive. No subject gives a bare form, such as "walk forward".
_SUBJECTS = (
    ("a person", "their", "themselves"),
    ("(a|the) person", "their", "themselves"),
    ("(someone|somebody)", "their", "themselves"),
    ("(a|the) man", "his", "himself"),
    ("a woman", "her", "herself"),
    ("", "your", "yourself"),
)
_PACE_FORMS = {
    "slow": ("slowly {}", "{} slowly", "{} (slowly|at a slow pace)"),
    "usual": ("{}",),
    "quick": ("quickly {}", "{} quickly", "{} (fast|rapidly|at a fast pace)"),
}


def describe(phrases: str, pace: str, rng: np.random.Generator) -> list[str]:
    """Captions from different templates of `phrases`, which semicolons separate.

    In a template, `(a|b)` is a choice, `+s` and `+es` are verb endings that the bare form drops,
    and `{their}` and `{self}` agree with the subject.
    """
    captions = []
    for template in rng.permutation(phrases.split(";"))[:_CAPTIONS_PER_CLIP]:
        subject, their, self = _SUBJECTS[rng.integers(len(_SUBJECTS))]
        phrase = _choose(template.strip(), rng).format(their=their, self=self)
        # After a second verb, an adverb would describe only that one.
        forms = _PACE_FORMS[pace][:1] if " and " in phrase else _PACE_FORMS[pace]
        caption = _choose(f"{subject} {rng.choice(forms).format(phrase)}", rng)
        captions.append(re.sub(r"\+(e?s)", r"\1" if subject else "", caption).strip())
    return captions


def _choose(template: str, rng: np.random.Generator) -> str:
    return re.sub(r"\((.*?)\)", lambda choice: str(rng.choice(choice[1].split("|"))), template)
