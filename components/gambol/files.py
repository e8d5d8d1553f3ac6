"""Reading text, and writing files and folders whole or not at all."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gambol.errors import InputError


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Yield a scratch path for a file or folder, and move it to `path` if the block succeeds."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        scratch = Path(tempfile.mkdtemp(prefix=".partial-", dir=path.parent))
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error
    try:
        draft = scratch / path.name
        yield draft
        if draft.is_dir() and path.is_dir():
            path.rename(scratch / f"{path.name}.replaced")
        draft.replace(path)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def encoding_of(content: bytes) -> str | None:
    """UTF-8 wherever the bytes allow it, as other text seldom does by chance. None for no text."""
    from charset_normalizer import from_bytes

    found = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0)
    names = ["utf_8_sig" if "utf_8" in m.could_be_from_charset else m.encoding for m in found]
    return min(names, key=lambda name: name != "utf_8_sig", default=None)


def read_text(path: Path) -> str:
    """A user's text file, however their editor saved it."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if not (encoding := encoding_of(content)):
        raise InputError(f"{path} is not a text file. Save it as UTF-8.")
    return content.decode(encoding)


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_json(path: Path, value: Any) -> None:
    with written_whole(path) as draft:
        draft.write_bytes(json.dumps(value, indent=1).encode() + b"\n")


def file_hash(path: Path, kind: str = "sha256") -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, kind).hexdigest()


def value_hash(value: Any) -> str:
    """A short, stable name for anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def folder_hashes(folder: Path) -> dict[str, str]:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): file_hash(path) for path in files}


def folder_hash(folder: Path) -> str:
    return value_hash(folder_hashes(folder))
