"""Reading prompts, and saying what a model will not make of them."""

import logging
import re
from collections.abc import Sequence, Set

from gambol.errors import InputError
from gambol.text.steps import NUMBER_WORDS

log = logging.getLogger(__name__)

MAX_CHARACTERS = 2000
_NUMBER = rf"(\d+|{'|'.join(NUMBER_WORDS[1:])})"
_COUNT = re.compile(rf"\b(twice|{_NUMBER} (times|steps))\b", re.IGNORECASE)


def words_in(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text.lower())


def clean_prompt(text: str) -> str:
    if not words_in(text):
        raise InputError('The prompt has no words. Describe a motion, such as "a person waves".')
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"A prompt has over {MAX_CHARACTERS} characters. Shorten it.")
    return " ".join(text.encode(errors="replace").decode().split())


def warn_of_limits(prompts: Sequence[str], vocabulary: Set[str]) -> None:
    """One warning of each kind, however many prompts there are."""
    unknown = [word for prompt in prompts for word in words_in(prompt) if word not in vocabulary]
    if unknown:
        log.warning(
            "The model never saw these words in its English training captions, and may ignore "
            "them: %.200s",
            ", ".join(dict.fromkeys(unknown)),
        )
    if count := next(filter(None, map(_COUNT.search, prompts)), None):
        log.warning("Counts such as %r are not enforced.", count[0])
