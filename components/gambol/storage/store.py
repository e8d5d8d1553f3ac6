"""Files by name, in a folder or in a bucket."""

import json
import os
import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from filelock import FileLock

from gambol.errors import InputError
from gambol.files import file_hash, written_whole

FORMAT = 1
"""Of every record in a store."""
AT_ONCE = 16
T = TypeVar("T")
R = TypeVar("R")


class Stored(NamedTuple):
    size: int
    modified: float
    md5: str | None = None


def side_by_side(work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    with ThreadPoolExecutor(AT_ONCE) as pool:
        return list(pool.map(work, items))


class Store(ABC):
    """Each write is whole or absent. Keys are paths with `/` in them."""

    url: str

    @abstractmethod
    def read(self, key: str) -> bytes | None: ...

    @abstractmethod
    def write(self, key: str, content: bytes) -> None: ...

    @abstractmethod
    def swap(self, key: str, old: bytes | None, new: bytes) -> bool:
        """Write `new` only if the key holds `old`, in one step. Whether it now holds `new`."""

    @abstractmethod
    def has(self, key: str) -> bool: ...

    @abstractmethod
    def listing(self, folder: str) -> dict[str, Stored]:
        """Everything below `folder`, by its path from there."""

    @abstractmethod
    def delete(self, keys: Iterable[str]) -> None: ...

    @abstractmethod
    def upload(self, path: Path, key: str) -> None: ...

    @abstractmethod
    def download(self, key: str, path: Path) -> bool:
        """Whether there is such a key."""

    def read_record(self, key: str) -> dict[str, Any] | None:
        """None if it is absent or cut off."""
        try:
            record = json.loads(self.read(key) or b"")
            found = record.pop("format")
        except (ValueError, KeyError, TypeError, AttributeError):
            return None
        if found != FORMAT:
            raise InputError(f"{self.url}/{key} has format {found}. Upgrade Gambol to read it.")
        return record

    def write_record(self, key: str, **fields: Any) -> None:
        self.write(key, record_bytes(**fields))

    def clear(self, folder: str) -> None:
        self.delete(f"{folder}/{name}" for name in self.listing(folder))

    def send(self, files: Mapping[str, Path], folder: str) -> int:
        """Upload the files that differ from those in `folder`, and return how many do."""
        there = self.listing(folder)
        changed = [
            name
            for name, path in files.items()
            if name not in there or there[name].md5 != file_hash(path, "md5")
        ]
        side_by_side(lambda name: self.upload(files[name], f"{folder}/{name}"), changed)
        return len(changed)

    def mirror(self, folder: str, place: Path) -> bool:
        """Make `place` a copy of `folder`, fetching only what changed. Whether it holds a file."""
        there, here = self.listing(folder), FolderStore(place)
        if outside := [name for name in there if not is_below(name)]:
            raise InputError(f"{self.url}/{folder} holds {outside[0]!r}, which is no file's name.")
        held = here.listing("")
        here.delete(held.keys() - there.keys())

        def fetch(name: str) -> None:
            if self.download(f"{folder}/{name}", place / name):
                os.utime(place / name, (there[name].modified,) * 2)

        side_by_side(fetch, [n for n in there if n not in held or held[n][:2] != there[n][:2]])
        return bool(there)


def record_bytes(**fields: Any) -> bytes:
    return json.dumps({"format": FORMAT, **fields}).encode()


def is_below(name: str) -> bool:
    return not (Path(name).anchor or ".." in Path(name).parts)


class FolderStore(Store):
    def __init__(self, root: Path) -> None:
        self.root, self.url = root, str(root)

    def read(self, key: str) -> bytes | None:
        return (self.root / key).read_bytes() if self.has(key) else None

    def write(self, key: str, content: bytes) -> None:
        with written_whole(self.root / key) as draft:
            draft.write_bytes(content)

    def swap(self, key: str, old: bytes | None, new: bytes) -> bool:
        with FileLock(self.root / ".gambol" / "swap.lock"):
            if self.read(key) == old:
                self.write(key, new)
            return self.read(key) == new

    def has(self, key: str) -> bool:
        return (self.root / key).is_file()

    def listing(self, folder: str) -> dict[str, Stored]:
        top = self.root / folder
        stats = {p.relative_to(top).as_posix(): p.stat() for p in top.rglob("*") if p.is_file()}
        return {name: Stored(stat.st_size, stat.st_mtime) for name, stat in stats.items()}

    def delete(self, keys: Iterable[str]) -> None:
        for key in keys:
            (self.root / key).unlink(missing_ok=True)
            for folder in (self.root / each for each in Path(key).parents[:-1]):
                if not folder.is_dir() or any(folder.iterdir()):
                    break
                folder.rmdir()

    def upload(self, path: Path, key: str) -> None:
        with written_whole(self.root / key) as draft:
            shutil.copyfile(path, draft)

    def download(self, key: str, path: Path) -> bool:
        if found := self.has(key):
            FolderStore(path.parent).upload(self.root / key, path.name)
        return found
