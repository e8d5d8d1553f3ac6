"""Who rates what, and the workspace's record of it."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from math import ceil
from pathlib import Path
from typing import TypeVar

from gambol.files import value_hash
from gambol.review.ratings import FORMAT, Assignment
from gambol.versioned import read_versioned, write_versioned

DEALT = Path("data/dealt")
"""Outside data/ratings, so that an export reruns no stage."""

T = TypeVar("T")


def deal(
    items: Sequence[T], raters: int, each: int, overlap: float, rng: random.Random
) -> dict[str, list[T]]:
    """Give every rater `each` different items from the front, or all if there are fewer.

    Args:
        overlap: The share of a hand that a second rater also has. With few items it is more.
    """
    each = min(each, len(items))
    places = raters * each
    count = min(len(items), max(each, places - ceil(places * overlap / 2)))
    digits = max(2, len(str(raters)))
    hands: dict[str, list[T]] = {f"rater-{n:0{digits}}": [] for n in range(1, raters + 1)}
    for number, item in enumerate(items[:count]):
        copies = places // count + (number < places % count)
        for hand in sorted(hands.values(), key=lambda hand: (len(hand), rng.random()))[:copies]:
            hand.append(item)
    return hands


def row_id(assignment: Assignment) -> str:
    """Names the rater too. Its letter keeps spreadsheets from taking it for a number or a date."""
    return "x" + value_hash([assignment.rater, assignment.item])[:11]


def record_deal(root: Path, study: str, assignments: Iterable[Assignment]) -> None:
    rows = {row_id(each): asdict(each) for each in assignments}
    path = root / DEALT / f"{study}-{value_hash(rows)}.json"
    write_versioned(path, FORMAT, study=study, rows=rows)


def read_deals(root: Path) -> dict[str, tuple[str, Assignment]]:
    """The study and the assignment behind every id that this workspace has dealt."""
    deals = (read_versioned(path, FORMAT) for path in sorted((root / DEALT).glob("*.json")))
    return {
        name: (fields["study"], Assignment(**row))
        for fields in deals
        for name, row in fields["rows"].items()
    }
