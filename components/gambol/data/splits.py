"""Which clips are trained on and which are held out."""

import logging
from collections.abc import Callable, Iterable, Mapping
from hashlib import sha256
from pathlib import Path

from gambol.data.dataset import Reject
from gambol.data.layout import original_of
from gambol.data.names import Names
from gambol.data.store import SPLITS, read_splits
from gambol.errors import InputError
from gambol.files import read_text

log = logging.getLogger(__name__)

HELD_OUT = Path("data/held_out")
_TEST_SHARE, _VAL_SHARE = 0.10, 0.05


def drawn_split(recording: str) -> str:
    """It follows from the name alone, so no recording moves when others are added."""
    draw = int.from_bytes(sha256(recording.encode(errors="replace")).digest()[:4]) / 2**32
    return "test" if draw < _TEST_SHARE else "val" if draw < _TEST_SHARE + _VAL_SHARE else "train"


def read_lists(
    lists: Mapping[str, Path], names: Names, rejects: list[Reject]
) -> list[tuple[str, str]]:
    """Each name in train.txt, val.txt and test.txt, with its split."""
    listings = []
    for split in SPLITS:
        path = lists.get(f"{split}.txt")
        for number, line in enumerate(read_text(path).splitlines() if path else [], start=1):
            if typed := line.strip().strip(" \t,;\"'"):
                try:
                    listings.append((names.find(typed), split))
                except InputError as error:
                    rejects.append(Reject(typed, f"{path}, line {number}: {error}."))
    return listings


def most_held_out(
    listings: Iterable[tuple[str, str]], recording_of: Callable[[str], str]
) -> dict[str, str]:
    """Each listed recording's split. If its clips are in several, the most held-out one."""
    ordered = sorted(listings, key=lambda listing: SPLITS.index(listing[1]))
    splits = {recording_of(name): split for name, split in ordered}
    if moved := {name for name, split in ordered if splits[recording_of(name)] != split}:
        log.warning(
            "%d clips, such as %s, share a recording or a mirror with a clip in another split. "
            "Each recording now stands in the more held-out one.",
            *(len(moved), min(moved)),
        )
    return splits


def with_held_out_kept(splits: Mapping[str, list[str]], folder: Path) -> dict[str, list[str]]:
    """No recording is less held out than in the earlier splits that `folder` may hold."""
    earlier = read_splits(folder) if any(folder.glob("*.json")) else {}
    least = {original_of(clip): SPLITS.index(s) for s in SPLITS for clip in earlier.get(s, ())}
    kept: dict[str, list[str]] = {split: [] for split in SPLITS}
    for place, split in enumerate(SPLITS):
        for clip in splits[split]:
            kept[SPLITS[max(place, least.get(original_of(clip), 0))]].append(clip)
    if not kept["train"]:
        raise InputError(f"Every training clip was held out before, as {folder} records.")
    if kept == splits:
        return kept
    log.warning("Clips that were held out before stay so, though the dataset now says otherwise.")
    # Back in the readers' order, so that a list that only moved a clip retrains nothing.
    return {split: sorted(clips, key=str.lower) for split, clips in kept.items()}
