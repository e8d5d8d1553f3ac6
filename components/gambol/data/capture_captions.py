"""The captions of a plain folder: from side files, one sheet, or the file names."""

import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from gambol.data.dataset import Reject
from gambol.data.layout import NAMED_FILES, SHEET_SUFFIXES, is_motion
from gambol.data.names import Names, tails, without_suffix
from gambol.data.store import SPLITS
from gambol.errors import InputError
from gambol.files import read_text
from gambol.tables import Row, read_table
from gambol.text.captions import CaptionLine, parse_caption

_COLUMNS = {
    "file": ("file", "filename", "path", "clip", "take", "motion", "name", "id"),
    "caption": ("caption", "description", "text", "prompt", "label"),
    "start": ("start", "start s", "start time", "start seconds"),
    "end": ("end", "end s", "end time", "end seconds"),
    "split": ("split",),
}
_SPLIT_WORDS = {"training": "train", "validation": "val", "valid": "val", "testing": "test"}
_SIDE_LETTERS = {"l": "left", "r": "right"}
_TAKE_NUMBER = re.compile(r"\b(take|clip|tk|v) \d+|\d+")

Placed = tuple[str, CaptionLine]
"""A caption, after the place where it was written."""


class FolderCaptions:
    """The sheet is read at once, and each side file when its motion is asked for."""

    def __init__(self, entries: Mapping[str, Path], names: Names, rejects: list[Reject]) -> None:
        self._rejects = rejects
        self._side_files = _side_files(entries)
        self._rows: dict[str, list[Row]] = defaultdict(list)
        self.listings: list[tuple[str, str]] = []
        """The files that the sheet puts in a split."""
        sheet = _sheet(entries)
        for row in read_table(sheet, _COLUMNS, optional=("start", "end", "split")) if sheet else []:
            try:
                name = names.find(row["file"] or "a blank cell")
            except InputError as error:
                rejects.append(Reject(row["file"], f"{row.place('file')}: {error}."))
                continue
            self._rows[name] += [row] if row["caption"] else []
            self.listings += [(name, _split(row))] if row["split"] else []

    def are_written(self, name: str) -> bool:
        return bool(self._rows[name]) or name in self._side_files

    def of(self, name: str) -> list[Placed]:
        if not self.are_written(name):
            return [(name, caption_from_name(name))]
        written: list[tuple[str, Row | str]] = [(r.place("caption"), r) for r in self._rows[name]]
        if path := self._side_files.get(name):
            lines = enumerate(read_text(path).splitlines(), start=1)
            written += [(f"{path}, line {number}", line) for number, line in lines if line.strip()]
        captions = []
        for place, source in written:
            try:
                line = source if isinstance(source, str) else _line(source)
                captions.append((place, parse_caption(line)))
            except InputError as error:
                self._rejects.append(Reject(name, f"{place}: {error}."))
        if not captions:
            raise InputError(f"{name} has no usable caption. Write one in {_side_name(name)}.")
        return captions


def caption_from_name(name: str) -> CaptionLine:
    """KickL_take03.bvh is "kick left". A name of numbers alone takes its folder's words."""
    for part in reversed(without_suffix(name).split("/")):
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", part)
        text = " ".join(re.findall(r"[^\W\d_]+|\d+", spaced)).lower()
        words = [_SIDE_LETTERS.get(word, word) for word in _TAKE_NUMBER.sub("", text).split()]
        if any(len(word) > 1 for word in words):
            return CaptionLine(" ".join(words), "", None)
    raise InputError(
        f"{name} has no caption, and no words in its name. Write one in {_side_name(name)}."
    )


def _side_name(name: str) -> str:
    return f"{PurePosixPath(name).stem}.txt"


def _sheet(entries: Mapping[str, Path]) -> Path | None:
    sheets = [path for path in entries.values() if path.suffix.lower() in SHEET_SUFFIXES]
    sheets = [path for path in sheets if path.stem.lower() == "captions"] or sheets
    if len(sheets) > 1:
        raise InputError(
            f"{sheets[0]} and {sheets[1].name} could both hold the captions. Name just one "
            "of them captions.csv, .tsv or .xlsx."
        )
    return sheets[0] if sheets else None


def _side_files(entries: Mapping[str, Path]) -> dict[str, Path]:
    """Each motion's .txt: beside it, or else in another folder, with the most like path."""
    texts = {
        name[:-4].casefold(): path
        for name, path in entries.items()
        if path.suffix.lower() == ".txt" and name.lower() not in NAMED_FILES
    }
    keys = {name: name.casefold() for name, path in entries.items() if is_motion(path)}
    beside = {
        name: texts[form]
        for name, key in keys.items()
        for form in (without_suffix(key), key)
        if form in texts
    }
    taken, apart = set(beside.values()), defaultdict(list)
    for key, path in texts.items():
        for tail in tails(key) if path not in taken else []:
            apart[tail].append(path)
    for name, key in keys.items():
        fitting = next(filter(None, map(apart.get, tails(without_suffix(key)))), [])
        if len(fitting) == 1:
            beside.setdefault(name, fitting[0])
    return beside


def _line(row: Row) -> str:
    """The row as a side file would have it."""
    if not row["start"] and not row["end"]:
        return " ".join(row["caption"].split())
    start, end = _seconds(row["start"] or "0"), _seconds(row["end"] or "1000000")
    return f"{row['caption']}##{start}#{end}"


def _seconds(cell: str) -> float:
    if not re.fullmatch(r"(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d\d?)?\s?s?", cell, re.IGNORECASE):
        raise InputError(f"the time {cell!r} is not in seconds, such as 62.5")
    return float(cell.replace(",", ".").rstrip("sS"))


def _split(row: Row) -> str:
    split = _SPLIT_WORDS.get(row["split"].lower(), row["split"].lower())
    if split not in SPLITS:
        raise InputError(f"{row.place('split')}: {row['split']!r} is not train, val or test.")
    return split
