"""A corpus of plain texts, as users bring it and as it is stored."""

import json
import re
import zlib
from pathlib import Path
from typing import Any, NamedTuple

from gambol import tables
from gambol.data.store import read_captions
from gambol.errors import InputError
from gambol.files import read_text
from gambol.versioned import read_versioned, write_versioned

FORMAT = 1
_STORED = "texts.json"
_FEWEST, _HELD_OUT_ONE_IN = 20, 8


class Texts(NamedTuple):
    train: list[str]
    held_out: list[str]


def read_corpus_file(path: Path) -> list[str]:
    """Each line's text: the whole line, or the longest cell or JSON string in it."""
    suffix = path.suffix.lower()
    if suffix in (*tables.SUFFIXES, *tables.OTHER_SPREADSHEETS):
        found = tables.read_prose(path)
    elif suffix in (".txt", ".jsonl"):
        found = re.split("\r\n?|\n", read_text(path))
        if suffix == ".jsonl":
            found = [_json_text(path, n, line) for n, line in enumerate(found, 1) if line.strip()]
    else:
        raise InputError(f"Cannot read {path}. Give a .txt, .jsonl, .csv, .tsv or .xlsx file.")
    texts = {" ".join(text.encode(errors="replace").decode().split()) for text in found} - {""}
    if len(texts) < _FEWEST:
        raise InputError(f"{path} has {len(texts)} different texts, and needs {_FEWEST} or more.")
    return sorted(texts)


def write_texts(folder: Path, texts: list[str]) -> None:
    write_versioned(folder / _STORED, FORMAT, texts=texts)


def read_texts(folder: Path) -> Texts:
    """A stored corpus, or the captions, shuffled. A text's own hash decides its split."""
    if (folder / "captions.json").exists():
        texts = {caption.text for caption in read_captions(folder)}
    else:
        texts = set(read_versioned(folder / _STORED, FORMAT)["texts"])
    ordered = sorted((zlib.crc32(text.encode()), text) for text in texts)
    held_out = [text for number, text in ordered if number % _HELD_OUT_ONE_IN == 0]
    return Texts([text for number, text in ordered if number % _HELD_OUT_ONE_IN], held_out)


def _json_text(path: Path, number: int, line: str) -> str:
    try:
        value: Any = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}, line {number} is not JSON. Mend or delete it.") from error
    if isinstance(value, dict):
        value = list(value.values())
    strings = [
        each for each in (value if isinstance(value, list) else [value]) if type(each) is str
    ]
    return max(strings, key=len, default="")
