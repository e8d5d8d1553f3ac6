"""Which files of a dataset's folder Gambol reads: HumanML3D's layout, Motion-X's, or any other."""

import re
from collections.abc import Iterator
from pathlib import Path

from gambol import tables
from gambol.errors import InputError
from gambol.motion.limits import MOTION_SUFFIXES, PICKLE_SUFFIXES, one_of

JOINTS, FEATURES, TEXTS = "new_joints", "new_joint_vecs", "texts"
NOTICE, BONE_MAP = "synthetic.txt", "bone_map.json"
NAMED_FILES = ("train.txt", "val.txt", "test.txt", NOTICE)
SHEET_SUFFIXES = (*tables.SUFFIXES, *tables.OTHER_SPREADSHEETS)

_MOTION_X = "motion_data"
# Motion-X keeps each form of the same motions in a folder of its own. The first found is read.
_MOTION_X_FORMS = ("smplx_322", "*623*", FEATURES, "*263*", JOINTS)
_STATISTICS = ("mean.npy", "std.npy")


def dataset_entries(folder: Path) -> dict[str, Path]:
    """The files and folders that Gambol reads in `folder`, by their place in a copy of it."""
    if not folder.is_dir():
        raise InputError(f"There is no folder at {folder}. Name one that holds motion files.")
    if is_humanml(folder):
        return _humanml_entries(folder)
    if (folder / "dvc.yaml").exists():
        raise InputError(f"{folder} is a workspace. Put the motion files in a folder of their own.")
    if is_motion_x(folder):
        forms = (
            path for form in _MOTION_X_FORMS for path in sorted(folder.glob(f"{_MOTION_X}/{form}"))
        )
        roots = [next(forms, folder / _MOTION_X), *sorted(folder.glob(f"{TEXTS}/semantic*"))[:1]]
        files = [path for root in roots for path in _files_below(root, set())]
        files += [path for path in sorted(folder.iterdir()) if path.name.lower() in NAMED_FILES]
    else:
        files = list(_files_below(folder, set()))
    if not any(map(is_motion, files)):
        raise InputError(
            f"{folder} has no {JOINTS} folder, and no {one_of(MOTION_SUFFIXES)} file. Name a "
            "folder of motion files, or one in the layout of HumanML3D or Motion-X."
        )
    return {
        path.relative_to(folder).as_posix(): path
        for path in files
        if is_motion(path)
        or path.suffix.lower() == ".txt"
        or path.name.lower() == BONE_MAP
        or (path.parent == folder and path.suffix.lower() in SHEET_SUFFIXES)
    }


def is_humanml(folder: Path) -> bool:
    return any(path.name.lower() in (JOINTS, FEATURES) for path in folder.glob("*/"))


def is_motion_x(folder: Path) -> bool:
    return (folder / _MOTION_X).is_dir() and (folder / TEXTS).is_dir()


def is_motion(path: Path) -> bool:
    """Pickles count, so that they are listed as refused."""
    is_named_so = path.suffix.lower() in MOTION_SUFFIXES + PICKLE_SUFFIXES
    return is_named_so and path.name.lower() not in _STATISTICS


def original_of(clip: str) -> str:
    """The name that a clip shares with its mirror, an M in front, and its other pieces, @N."""
    return re.sub(r"(^|/)m+|@\d+$", r"\1", clip.lower())


def _humanml_entries(folder: Path) -> dict[str, Path]:
    entries = {
        path.name.lower(): path
        for path in sorted(folder.iterdir())
        if path.name.lower() in ((JOINTS, FEATURES, TEXTS) if path.is_dir() else NAMED_FILES)
    }
    if missing := [name for name in (TEXTS, "train.txt") if name not in entries]:
        raise InputError(
            f"{folder} has no {', no '.join(missing)}. Name a folder in HumanML3D's layout: "
            f"{JOINTS}/ID.npy, {TEXTS}/ID.txt, and IDs in train.txt, val.txt and test.txt."
        )
    return entries


def _files_below(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """Links are followed once. Hidden files, office lock files and workspaces are passed over."""
    seen.add(folder.resolve())
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$", "__MACOSX")):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and path.resolve() not in seen and not (path / "dvc.yaml").exists():
            if is_humanml(path):
                raise InputError(f"{path} is a dataset in HumanML3D's layout. Name that folder.")
            yield from _files_below(path, seen)
