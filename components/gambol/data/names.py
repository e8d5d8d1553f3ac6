"""Matching the names that people type in lists and sheets to their files."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath

from gambol.errors import InputError
from gambol.motion.limits import MOTION_SUFFIXES


class Names:
    """Case, the suffix, leading folders and leading zeros may differ, as long as one file fits."""

    def __init__(self, names: Iterable[str]) -> None:
        self._exact: dict[str, list[str]] = defaultdict(list)
        self._loose: dict[str, list[str]] = defaultdict(list)
        for name in names:
            for whole in dict.fromkeys((_plain(name), without_suffix(_plain(name)))):
                self._exact[whole].append(name)
                for tail in tails(whole):
                    self._loose[_unpadded(tail)].append(name)

    def find(self, typed: str) -> str:
        text = _plain(typed)
        # A typed path may start above the folder. Its tail must then be a file's whole name.
        options = [self._exact.get(text), self._loose.get(_unpadded(text))]
        options += [self._exact.get(tail) for tail in tails(text)]
        options += [self._exact.get(without_suffix(text))]
        matches = next(filter(None, options), [])
        if len(matches) > 1:
            raise InputError(f"{typed} fits several motion files, such as {matches[0]}")
        if not matches:
            raise InputError(f"{typed} has no motion file")
        return matches[0]


def without_suffix(name: str) -> str:
    suffix = PurePosixPath(name).suffix
    return name.removesuffix(suffix) if suffix.lower() in MOTION_SUFFIXES else name


def tails(name: str) -> list[str]:
    """a/b/c, b/c and c."""
    parts = name.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _plain(name: str) -> str:
    # macOS stores an accent in a file's name as a character of its own.
    return unicodedata.normalize("NFC", name).casefold().replace("\\", "/")


def _unpadded(name: str) -> str:
    """A number as a spreadsheet may save it: 007975 as 7975, or as 7975.0."""
    return number[1] if (number := re.fullmatch(r"0*(\d+)(\.0+)?", name)) else name
