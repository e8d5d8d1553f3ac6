"""The bundles in a workspace or a team's store, which of them is current, and how that came about.

bundles/NAME holds a bundle, bundles/current a name, and bundles/log a record of each decision.
"""

import json
import tempfile
import time
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from gambol.bundle import CLIPS, MANIFEST, Bundle
from gambol.data.layout import original_of
from gambol.errors import InputError
from gambol.storage.store import Store, side_by_side

BUNDLES = "bundles"
_CURRENT, _LOG = f"{BUNDLES}/current", f"{BUNDLES}/log"
Action = Literal["built", "promoted", "refused", "rolled back", "pinned", "unpinned"]


@dataclass(frozen=True)
class Decision:
    at: float
    action: Action
    bundle: str
    run: str = ""
    note: str = ""
    replaced: str | None = None


@dataclass
class Entry:
    name: str
    stored_at: float
    size: int
    history: list[Decision] = field(default_factory=list)

    @property
    def runs(self) -> list[str]:
        return list(dict.fromkeys(each.run for each in self.history if each.run))

    @property
    def is_pinned(self) -> bool:
        pins = [each.action for each in self.history if each.action in ("pinned", "unpinned")]
        return pins[-1:] == ["pinned"]

    @property
    def built_at(self) -> float:
        return max((e.at for e in self.history if e.action == "built"), default=self.stored_at)


class Registry:
    def __init__(self, store: Store) -> None:
        self.store = store

    def current(self) -> str | None:
        return (self.store.read(_CURRENT) or b"").decode().strip() or None

    def entries(self) -> dict[str, Entry]:
        """The whole bundles, the oldest first."""
        files, sizes = self.store.listing(BUNDLES), defaultdict[str, int](int)
        for path, stored in files.items():
            sizes[path.partition("/")[0]] += stored.size
        entries = {
            name: Entry(name, files[f"{name}/{MANIFEST}"].modified, size)
            for name, size in sizes.items()
            if f"{name}/{MANIFEST}" in files
        }
        for decision in self._log():
            if decision.bundle in entries:
                entries[decision.bundle].history.append(decision)
        return dict(sorted(entries.items(), key=lambda each: each[1].built_at))

    def find(self, name: str | None) -> Entry:
        """By a bundle's name or its start, or by the run that built it. None is the current one."""
        if not (wanted := name or self.current()):
            raise InputError(f"{self.store.url} has no current bundle. A finished run makes one.")
        entries = self.entries().values()
        found = [each for each in entries if wanted in each.runs][-1:]
        found = found or [each for each in entries if each.name.startswith(wanted.lower())]
        if len(found) != 1:
            many = "Several bundles match" if found else "There is no bundle or run"
            raise InputError(f"{many} {wanted!r} in {self.store.url}. `gambol models` lists them.")
        return found[0]

    def add(self, folder: Path, run: str) -> str:
        bundle = Bundle(folder)
        place, files = f"{BUNDLES}/{bundle.name}", bundle.files()
        self.record("built", bundle.name, run)
        # A bundle counts as there once its manifest is.
        self.store.send({name: path for name, path in files.items() if name != MANIFEST}, place)
        self.store.upload(files[MANIFEST], f"{place}/{MANIFEST}")
        return bundle.name

    def fetch(self, name: str, place: Path) -> Bundle:
        self.store.mirror(f"{BUNDLES}/{name}", place)
        try:
            bundle = Bundle(place)
            if bundle.files() and bundle.name == name:
                return bundle
        except InputError:
            pass
        raise InputError(
            f"The bundle {name} in {self.store.url} is missing or damaged. Repeat the run that "
            "built it, which stores it again."
        )

    def check(self, name: str) -> None:
        with tempfile.TemporaryDirectory() as folder:
            self.fetch(name, Path(folder))

    def promote(self, name: str, over: str | None, note: str = "") -> None:
        """Make it current in one step, unless another bundle has taken `over`'s place."""
        if name != over:
            self._move(name, over)
            self.record("promoted", name, note=note, replaced=over)

    def previous(self) -> str | None:
        """What was current before, passing over bundles that were rolled back or deleted."""
        stack: list[str | None] = []
        for decision in self._log():
            if decision.action == "promoted":
                stack += [decision.replaced, decision.bundle]
            elif decision.action == "rolled back":
                stack = [name for name in stack if name != decision.bundle]
        current = self.current()
        earlier = (name for name in reversed(stack) if name and name != current)
        return next((n for n in earlier if self.store.has(f"{BUNDLES}/{n}/{MANIFEST}")), None)

    def roll_back(self) -> str:
        current, previous = self.current(), self.previous()
        if not (current and previous):
            raise InputError("No earlier bundle is on record. `gambol models promote` takes any.")
        self.check(previous)
        self._move(previous, current)
        self.record("rolled back", current)
        return previous

    def record(self, action: Action, bundle: str, run: str = "", **details: Any) -> None:
        decision = Decision(time.time(), action, bundle, run, **details)
        self.store.write_record(f"{_LOG}/{time.time_ns()}-{bundle}.json", **asdict(decision))

    def manifest(self, name: str) -> dict[str, Any]:
        return self._document(name, MANIFEST) or {}

    def splits(self, name: str) -> dict[str, list[str]] | None:
        """The clips in each split. A bundle from before 0.3.0 does not say."""
        clips = self._document(name, CLIPS)
        return clips["splits"] if clips else None

    def use_of(self, clip: str, name: str) -> str | None:
        """The split that held the clip or a piece or mirror of it, or how else it was used."""
        splits, wanted = self.splits(name), _names_of(clip.strip().replace("\\", "/"))
        if splits is None:
            return "not recorded"
        for split, clips in splits.items():
            if any(wanted & _names_of(each, by_end=True) for each in clips):
                return split
        parent = self.manifest(name)["lineage"]["parent"]
        inherited = parent and self.use_of(clip, parent)
        return f"{inherited}, in its base {parent}" if inherited else None

    def _document(self, name: str, file: str) -> dict[str, Any] | None:
        content = self.store.read(f"{BUNDLES}/{name}/{file}")
        try:
            return None if content is None else json.loads(content)
        except ValueError:
            raise InputError(f"{file} of the bundle {name} is damaged.") from None

    def _move(self, name: str, over: str | None) -> None:
        held = self.store.read(_CURRENT)
        is_as_seen = ((held or b"").decode().strip() or None) == over
        if not (is_as_seen and self.store.swap(_CURRENT, held, f"{name}\n".encode())):
            raise InputError(f"{self.current()} became the current bundle meanwhile. Try again.")

    def _log(self) -> list[Decision]:
        keys = [f"{_LOG}/{name}" for name in sorted(self.store.listing(_LOG))]
        return [Decision(**each) for each in side_by_side(self.store.read_record, keys) if each]


def _names_of(clip: str, by_end: bool = False) -> set[str]:
    """With and without a file's suffix, or with and without its folders."""
    other = clip.rpartition("/")[2] if by_end else clip.rpartition(".")[0]
    return {original_of(each) for each in (clip, other) if each}
