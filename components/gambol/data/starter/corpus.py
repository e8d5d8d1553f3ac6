"""Writes the starter corpus in HumanML3D's layout."""

from collections.abc import Iterable
from pathlib import Path
from zlib import crc32

import numpy as np

from gambol.data.starter.actions import ACTIONS
from gambol.data.starter.captions import describe
from gambol.errors import InputError
from gambol.files import written_whole
from gambol.text.mirroring import mirror_words

_NOTICE = (
    "This corpus is synthetic: its motion is procedural, not captured from people. "
    "Its captions come from model-written templates."
)
_TEMPOS = {"slow": 0.72, "usual": 1.0, "quick": 1.35}
_PACE_CYCLE = ("usual", "slow", "usual", "quick")
_SPLITS = ("train", "val", "test")


def write_starter_corpus(folder: Path, clips_per_action: int, seed: int) -> None:
    """Write that many clips of every action, each with its mirror, in place of `folder`."""
    if clips_per_action < len(_SPLITS):
        raise InputError(
            f"clips_per_action is {clips_per_action}, but every split needs a clip of each action. "
            f"Set it to {len(_SPLITS)} or more."
        )
    val, test = (max(1, round(share * clips_per_action)) for share in (0.10, 0.15))
    split_of_take = np.repeat(_SPLITS, (clips_per_action - val - test, val, test))
    members: dict[str, list[str]] = {split: [] for split in _SPLITS}
    with written_whole(folder) as draft:
        (draft / "new_joints").mkdir(parents=True)
        (draft / "texts").mkdir()
        for action in ACTIONS:
            for take, split in enumerate(split_of_take):
                members[split] += _write_twins(draft, action, take, seed)
        for split, clip_ids in members.items():
            _write_lines(draft / f"{split}.txt", clip_ids)
        _write_lines(draft / "SYNTHETIC.txt", [_NOTICE])


def _write_twins(folder: Path, name: str, take: int, seed: int) -> tuple[str, str]:
    """Write one clip and its mirror, and return their IDs."""
    action, clip_id = ACTIONS[name], f"{name}_{take:03d}"
    rng = np.random.default_rng([seed, crc32(clip_id.encode())])
    pace = _PACE_CYCLE[take % len(_PACE_CYCLE)] if action.paced else "usual"
    body = action.animate(rng, _TEMPOS[pace])
    captions = describe(action.phrases, pace, rng)
    twins = clip_id, f"M{clip_id}"
    # Actions are animated on the left, so chance decides which twin is the right-sided one.
    for twin, mirrored in zip(twins, rng.permutation([False, True]), strict=True):
        np.save(folder / "new_joints" / f"{twin}.npy", body.joints(mirrored))
        lines = map(mirror_words, captions) if mirrored else captions
        _write_lines(folder / "texts" / f"{twin}.txt", lines)
    return twins


def _write_lines(path: Path, lines: Iterable[str]) -> None:
    path.write_bytes("".join(f"{line}\n" for line in lines).encode())
