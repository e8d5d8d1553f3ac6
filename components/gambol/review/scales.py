"""What raters are asked, and the ways in which they type an answer."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

REASONABLE, UNREASONABLE = "reasonable", "unreasonable"
_NUMBER = re.compile(r"[0-9]{1,9}([.,][0-9]+)?")


@dataclass(frozen=True)
class Grade:
    name: str
    number: int
    meaning: str
    synonyms: tuple[str, ...] = ()


@dataclass(frozen=True)
class Scale:
    question: str
    grades: tuple[Grade, ...]
    """The best first. No two have the same initial."""

    @property
    def names(self) -> list[str]:
        return [grade.name for grade in self.grades]

    def read(self, typed: str) -> str | None:
        """The name of the grade that a cell's text stands for, if any."""
        word = " ".join(typed.casefold().split()).rstrip(".!")
        number = float(word.replace(",", ".")) if _NUMBER.fullmatch(word) else None
        for grade in self.grades:
            if number == grade.number or word in (grade.name, grade.name[0], *grade.synonyms):
                return grade.name
        return None


SCALES: Mapping[str, Scale] = {
    "scenes": Scale(
        "Could the scene make a person do this action?",
        (
            Grade(REASONABLE, 1, "The scene is a plausible cause.", ("yes", "y", "true")),
            Grade(
                UNREASONABLE,
                0,
                "It is no cause of the action, or it only restates the action.",
                ("no", "n", "false", "not reasonable"),
            ),
        ),
    ),
    "motions": Scale(
        "Is the motion what a person might do in this scene?",
        (
            Grade("suitable", 3, "It fits the scene and looks natural.", ("yes", "y")),
            Grade("acceptable", 2, "It fits in part, or has flaws."),
            Grade("unsuitable", 1, "It does not fit the scene.", ("no", "n", "not suitable")),
        ),
    ),
}


def scale_of(study: str) -> Scale:
    """A study is named `scenes`, or `motions-` and a hash of the motions that it compares."""
    return SCALES[study.partition("-")[0]]
