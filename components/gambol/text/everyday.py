"""A model-written list of everyday actions, with ways that people might ask for each."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from gambol.text.paraphrases import third_person


class EverydayAction(NamedTuple):
    name: str
    pattern: re.Pattern[str]
    """It is found in the instructions that show the action."""
    prompts: list[str]

    def share_of(self, plan: Sequence[str]) -> float:
        return sum(bool(self.pattern.search(step)) for step in plan) / max(1, len(plan))


def everyday_actions() -> list[EverydayAction]:
    actions = []
    for line in Path(__file__).with_name("actions.txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            name, pattern, ways = line.split(" | ")
            prompts = [
                name,
                *f"~ {third_person(name)}; {ways}".replace("~", "a person").split("; "),
            ]
            actions.append(EverydayAction(name, re.compile(pattern), prompts))
    return actions
