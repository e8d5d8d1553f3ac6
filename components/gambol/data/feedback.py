"""What users kept, rejected or corrected: a small file for each verdict, so that stores merge."""

from dataclasses import asdict, dataclass
from hashlib import sha256
from pathlib import Path

import numpy as np

from gambol.errors import InputError
from gambol.files import value_hash, written_whole
from gambol.motion.npy import read_npy
from gambol.motion.skeleton import Floats, Skeleton
from gambol.versioned import read_versioned, write_versioned

FORMAT = 1
FEEDBACK = Path("data/feedback")
VERDICTS = ("keep", "reject", "correct")


@dataclass(frozen=True)
class Entry:
    text: str
    verdict: str
    skeleton: str
    motion: str
    """The name of its joints, which are stored at the skeleton's frame rate."""
    corrected: str | None

    @property
    def name(self) -> str:
        """The same for every verdict on one result, so the latest stands."""
        return value_hash([self.text, self.motion])[:12]


def name_of(joints: Floats) -> str:
    return sha256(np.ascontiguousarray(joints, "<f4").data).hexdigest()[:16]


class FeedbackStore:
    def __init__(self, root: Path) -> None:
        self.folder = root / FEEDBACK

    def add(
        self, text: str, verdict: str, skeleton: Skeleton, joints: Floats, corrected: Floats | None
    ) -> Entry:
        mended = None if corrected is None else self._store(corrected)
        entry = Entry(text, verdict, skeleton.name, self._store(joints), mended)
        write_versioned(self.folder / f"{entry.name}.json", FORMAT, entry=asdict(entry))
        return entry

    def entries(self) -> list[Entry]:
        return [self._read(path) for path in sorted(self.folder.glob("[!.]*.json"))]

    def find(self, text: str, motion: str) -> Entry | None:
        """The verdict that stands on this result, if any."""
        path = self.folder / f"{Entry(text, '', '', motion, None).name}.json"
        return self._read(path) if path.exists() else None

    def joints(self, name: str) -> Floats:
        return read_npy(self._path(name))

    def forget(self, name: str) -> None:
        entries = self.entries()
        if not (gone := next((entry for entry in entries if entry.name == name), None)):
            raise InputError(f"There is no feedback {name!r}. `gambol feedback list` names them.")
        (self.folder / f"{name}.json").unlink()
        used = {each for e in entries if e != gone for each in (e.motion, e.corrected)}
        for each in {gone.motion, gone.corrected} - used:
            if each:
                self._path(each).unlink(missing_ok=True)

    def _store(self, joints: Floats) -> str:
        name = name_of(joints)
        with written_whole(self._path(name)) as draft:
            np.save(draft, np.ascontiguousarray(joints, "<f4"))
        return name

    def _path(self, name: str) -> Path:
        return self.folder / "motions" / f"{name}.npy"

    def _read(self, path: Path) -> Entry:
        try:
            entry = Entry(**read_versioned(path, FORMAT)["entry"])
            names = entry.motion + (entry.corrected or "")
            if entry.verdict in VERDICTS and names.isalnum() and entry.name == path.stem:
                return entry
        except (KeyError, TypeError):
            pass
        raise InputError(f"{path} is damaged. Restore it from git, or delete it.")
