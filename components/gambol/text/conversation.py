"""What is put to a language model, local or behind an endpoint."""

from dataclasses import dataclass
from typing import NamedTuple


class Turn(NamedTuple):
    question: str
    answer: str


@dataclass(frozen=True)
class Conversation:
    instructions: str
    examples: tuple[Turn, ...]
    question: str

    def messages(self) -> list[dict[str, str]]:
        """The instructions open the first message, since some models have no system role."""
        texts = [*(text for turn in self.examples for text in turn), self.question]
        texts[0] = f"{self.instructions}\n\n{texts[0]}".strip()
        roles = ("user", "assistant")
        return [{"role": roles[n % 2], "content": text} for n, text in enumerate(texts)]


class Reply(NamedTuple):
    text: str
    is_whole: bool
    """False if it was cut off at a limit."""
