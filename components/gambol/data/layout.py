"""The names in a HumanML3D or KIT-ML folder."""

import re
from pathlib import Path

from gambol.errors import InputError

JOINTS, FEATURES, TEXTS = "new_joints", "new_joint_vecs", "texts"
_FILES = ("train.txt", "val.txt", "test.txt", "synthetic.txt")


def dataset_entries(folder: Path) -> dict[str, Path]:
    """What Gambol reads in `folder`, by lower-case name."""
    if not folder.is_dir():
        raise InputError(f"There is no folder at {folder}. Name one in HumanML3D's layout.")
    entries = {
        path.name.lower(): path
        for path in sorted(folder.iterdir())
        if path.name.lower() in ((JOINTS, FEATURES, TEXTS) if path.is_dir() else _FILES)
    }
    missing = [name for name in (TEXTS, "train.txt") if name not in entries]
    if JOINTS not in entries and FEATURES not in entries:
        missing.insert(0, f"{JOINTS} (or {FEATURES})")
    if missing:
        raise InputError(
            f"{folder} has no {', no '.join(missing)}. Name a folder in HumanML3D's layout: "
            f"{JOINTS}/ID.npy, {TEXTS}/ID.txt, and IDs in train.txt, val.txt and test.txt."
        )
    return entries


def original_of(clip: str) -> str:
    """The name that a clip shares with its mirror, which has an M in front."""
    return re.sub("^m+", "", clip.lower())
