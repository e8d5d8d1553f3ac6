"""Think's prompt, and the format of its answer: a plan on each line, `(walk forward, sit down)`."""

import re
from collections.abc import Collection, Sequence

import regex

from gambol.text.bank import Example, Plan
from gambol.text.conversation import Conversation, Turn

MAX_STEPS, MAX_WORDS = 4, 6
PROMPT_PARTS = {
    "introduction": "You will read a scene. Say what the person in it does next with their body.",
    "relationship": "The scene is the cause, and the movement is its direct effect.",
    "example": "",  # The examples are earlier turns.
    "requirements": (
        "Think of who the person is and where they are, and give each movement that is likely, the "
        "likeliest first. Give no sentences, only short instructions that name no object."
    ),
    "format": (
        "Write nothing but the answers, with no reasons. Each takes one line, with its actions in "
        "order, like this: (walk forward, bend down)"
    ),
}


def plan_line(plan: Plan) -> str:
    return f"({', '.join(plan)})"


def shortened(instructions: Sequence[str]) -> list[str]:
    """A caption's instructions, cut to a plan's size. A side that the cut would lose is kept."""
    plan = []
    for instruction in instructions[:MAX_STEPS]:
        words = re.findall("[a-z]+", re.split(r" (?:while|as|when) ", instruction)[0])
        sides = [word for word in words[MAX_WORDS:] if word in ("left", "right")][:1]
        plan.append(" ".join(words[: MAX_WORDS - len(sides)] + sides))
    return [step for step in plan if step]


def turn_of(example: Example) -> Turn:
    return Turn(example.scene, "\n".join(map(plan_line, example.plans)))


def instructions_of(parts: Collection[str]) -> str:
    return " ".join(text for name, text in PROMPT_PARTS.items() if name in parts and text)


def conversation_for(
    scene: str, examples: Sequence[Example], parts: Collection[str]
) -> Conversation:
    turns = tuple(map(turn_of, examples)) if "example" in parts else ()
    return Conversation(instructions_of(parts), turns, scene)


def grammar(verbs: Collection[str], words: Collection[str], plans: int) -> regex.Pattern[str]:
    """Exactly the answers with that many plans. It is finite, so decoding under it always ends."""
    step = rf"\L<verbs>(?: \L<words>){{0,{MAX_WORDS - 1}}}"
    plan = rf"\({step}(?:, {step}){{0,{MAX_STEPS - 1}}}\)"
    return regex.compile(rf"{plan}(?:\n{plan}){{{plans - 1}}}", verbs=verbs, words=words)


def plans_in(answer: str) -> list[list[str]]:
    """The distinct plans, in order, from lines that hold one and nothing but a list's mark."""
    lines = re.findall(r"^[\W\d]*\(([a-z][a-z\d ,'-]*)\)\W*$", answer.lower(), re.MULTILINE)
    plans = (tuple(filter(None, map(str.strip, line.split(",")))) for line in lines)
    return [list(plan) for plan in dict.fromkeys(plans)]
