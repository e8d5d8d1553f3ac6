"""Asking for scenes that would cause an action, and telling a cause from a restatement."""

import re
from collections.abc import Sequence

import regex

from gambol.text.conversation import Conversation, Reply
from gambol.text.instructions import Verbs
from gambol.text.prompts import words_in

OWN_EXAMPLE = (
    "a person stops and stoops to lift something",
    "a woman hears her ring hit the tiles",
)
_EXAMPLES = "To show what is meant:\n{examples}"
_CLOSE = "A scene and its action are tightly linked, as cause and effect."
_BEFORE = "Each scene comes just before its action, and brings it about."
_TWO = "Give two scenes for the action below, one short sentence on each line, and nothing else."
_ANY_NUMBER = "Give scenes for the action below, one short sentence on each line, and nothing else."

DESIGNS = {
    "causal": (_EXAMPLES, _CLOSE, _BEFORE, _TWO),
    "no_verbs": (_EXAMPLES, _CLOSE, "No scene may use its action's verbs.", _TWO),
    "no_cause": (_EXAMPLES, "Each scene sums up what happened around its action.", _TWO),
    "no_count": (_EXAMPLES, _CLOSE, _BEFORE, _ANY_NUMBER),
    "no_example": (_CLOSE, _BEFORE, _TWO),
}
"""TAAT's five designs. It chose the first."""

_STATES = "sees|hears|feels|notices|realises|realizes|remembers|wants|needs"
_WORDS = range(4, 31)
_ANY_ACTION = frozenset(["do", "get", "go", "make", "take", "use", "have", "be", "see", "come"])


def conversation_for(action: str, examples: Sequence[tuple[str, str]], design: str) -> Conversation:
    """`examples` pairs actions with scenes."""
    shown = "\n".join(f"Action: {a}\nScene: {s}" for a, s in examples or [OWN_EXAMPLE])
    instructions = "\n".join(DESIGNS[design]).format(examples=shown)
    return Conversation(instructions, (), f"Action: {action}")


def completion_for(action: str, examples: Sequence[tuple[str, str]], design: str) -> str:
    """The design as a list to continue by one scene. A small model follows that far better."""
    parts = DESIGNS[design]
    shown = (examples or [OWN_EXAMPLE]) if _EXAMPLES in parts else []
    heading = " ".join(part for part in parts if part not in (_EXAMPLES, _TWO, _ANY_NUMBER))
    entries = (f"Action: {a}\nCause: {s}" for a, s in [*shown, (action, "")])
    return "\n\n".join([heading, *entries]).rstrip()


def cause_grammar(scenes: Sequence[str]) -> regex.Pattern[str]:
    """Someone whom `scenes` name, then what they perceive or want.

    Left free, a small model retells the action.
    """
    openings = (re.match(rf"(an? [a-z]+) (?:{_STATES}) ", scene) for scene in scenes)
    people = {found[1] for found in openings if found} | {"a person"}
    return regex.compile(rf" ?\L<people> (?:{_STATES}) [a-z ,'-]{{8,}}\.?\n", people=people)


def scenes_in(reply: Reply) -> list[str]:
    """Its sentences, with no numbering, heading or unfinished last line."""
    lines = reply.text.splitlines()[: None if reply.is_whole else -1]
    scenes = []
    for line in lines:
        scene = re.sub(r"^[\W\d]*(scene( text)?[\W\d]*?:\W*)?", "", line.lower())
        scene = " ".join(scene.replace("#", " ").split()).rstrip('.*"” ')
        if len(words_in(scene)) in _WORDS and ":" not in scene:
            scenes.append(scene)
    return scenes


def restates(scene: str, instructions: Sequence[str], verbs: Verbs) -> bool:
    """Whether the scene has one of the action's own verbs, or most of its words."""
    said = {verbs.get(word, word) for word in words_in(scene)}
    acted = {step.split()[0] for step in instructions} - _ANY_ACTION
    words = {verbs.get(w, w) for step in instructions for w in words_in(step) if len(w) > 3}
    return bool(said & acted) or 2 * len(said & words) > max(2, len(words))
