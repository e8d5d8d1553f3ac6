"""Model-written scenes, each with the plans that would answer it.

`val` and `test` hold situations of their own, and are in no training or retrieval.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Plan = Sequence[str]


@dataclass(frozen=True)
class Example:
    situation: str
    scene: str
    plans: Sequence[Plan]
    """The best first."""


def read_bank(split: str = "train") -> list[Example]:
    examples, situation = [], ""
    for path in sorted(Path(__file__).parent.glob(f"{split}*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("["):
                situation = line.strip("[]")
            elif "|" in line:
                scene, *plans = line.split(" | ")
                examples.append(Example(situation, scene, [plan.split(", ") for plan in plans]))
    return examples
