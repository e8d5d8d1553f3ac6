"""Stage outputs by their hash, in the layout that DVC gives its cache and its remotes.

`dvc pull` and `dvc push` work on the same files. Unlike them, this checks each object whenever it
is used, reads one file of an output without the rest, and waits out an outage.
"""

import json
import os
import re
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from gambol.errors import InputError
from gambol.files import file_hash
from gambol.storage.store import Store, is_below, side_by_side

OBJECTS = "files/md5"
EMPTY_FOLDER = "d751713988987e9331980363e24189ce.dir"
"""The hash of the listing `[]`."""
_MOST_ASKED_FOR = 200
"""Beyond this many files, listing the remote is quicker than asking for each."""
HASH = re.compile(r"\b[0-9a-f]{32}\b(?:\.dir)?")
LockEntry = Mapping[str, Any]
"""A stage's part of dvc.lock."""


class LostObjectError(InputError):
    pass


def key_of(md5: str) -> str:
    return f"{OBJECTS}/{md5[:2]}/{md5[2:]}"


def outputs_of(entries: Iterable[LockEntry]) -> dict[str, str]:
    """Each output's hash, by its path."""
    return {out["path"]: out["md5"] for entry in entries for out in entry.get("outs", ())}


class Objects:
    def __init__(self, cache: Path, remote: Store | None = None) -> None:
        self._cache, self._remote = cache, remote

    def path(self, md5: str) -> Path:
        """A sound copy in the cache. A damaged one is deleted wherever it is found."""
        path = self._cache / key_of(md5)
        if HASH.fullmatch(md5):
            if _is_sound(path, md5):
                return path
            if self._remote and self._remote.download(key_of(md5), path):
                if _is_sound(path, md5):
                    return path
                self._remote.delete([key_of(md5)])
        where = self._remote.url if self._remote else self._cache
        raise LostObjectError(f"The object {md5} in {where} is missing or was damaged.")

    def files(self, md5: str) -> dict[str, str]:
        """The hash of each file in an output. An output that is one file names it ''."""
        if not md5.endswith(".dir"):
            return {"": md5}
        listed = json.loads(self.path(md5).read_bytes())
        return {each["relpath"]: each["md5"] for each in listed if is_below(each["relpath"])}

    def documents(self, md5: str, pattern: str) -> dict[str, Any]:
        """The JSON files of an output whose names match."""
        found = {n: each for n, each in self.files(md5).items() if n and Path(n).match(pattern)}
        return {name: json.loads(self.path(each).read_bytes()) for name, each in found.items()}

    def link(self, md5: str, place: Path) -> None:
        """Lay an output out at `place`, which must be new, for reading only."""
        files = self.files(md5)
        hashes = list(set(files.values()))
        sound = dict(zip(hashes, side_by_side(self.path, hashes), strict=True))
        if md5.endswith(".dir"):
            place.mkdir(parents=True)
        for name, each in files.items():
            (place / name).parent.mkdir(parents=True, exist_ok=True)
            try:
                os.link(sound[each], place / name)
            except OSError:  # Another disk, or too many links.
                shutil.copyfile(sound[each], place / name)

    def is_stored(self, md5: str) -> bool:
        """Whether the remote has all of an output."""
        assert self._remote
        has = self._remote.has
        return has(key_of(md5)) and all(side_by_side(has, map(key_of, self.files(md5).values())))

    def push(self, md5: str) -> None:
        remote, hashes = self._remote, set(self.files(md5).values()) - {md5}
        assert remote
        if is_listed := len(hashes) > _MOST_ASKED_FOR:
            hashes -= {name.replace("/", "") for name in remote.listing(OBJECTS)}

        def send(each: str, is_absent: bool = is_listed) -> None:
            if is_absent or not remote.has(key_of(each)):
                remote.upload(self.path(each), key_of(each))

        # The folder's own object goes last, since DVC takes it to mean that its files are there.
        side_by_side(send, hashes)
        send(md5, is_absent=False)


def _is_sound(path: Path, md5: str) -> bool:
    if path.exists() and file_hash(path, "md5") != md5.removesuffix(".dir"):
        path.unlink(missing_ok=True)
    return path.exists()
