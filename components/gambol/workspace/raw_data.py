"""Bringing a dataset under data/raw, so that no outside path reaches dvc.lock."""

import os
import re
import shutil
from contextlib import suppress
from pathlib import Path

from gambol.data.layout import dataset_entries
from gambol.errors import InputError
from gambol.files import written_whole
from gambol.settings.ingest import RAW, STARTER
from gambol.workspace.workspace import Workspace


def plain_name(name: str) -> str:
    """What is left of it as a dataset's name."""
    return re.sub(r"^\W+|[^\w.-]+", "", name) or "dataset"


def place_for(workspace: Workspace, data: Path) -> str:
    """The dataset's folder in the workspace: never one that holds the only copy of other data."""
    name = plain_name(data.resolve().name)
    while True:
        place = workspace.root / RAW / name
        is_free = not place.exists() or _source_of(place) == data.resolve()
        if (is_free and name.lower() != Path(STARTER).name) or (
            place.exists() and place.samefile(data)
        ):
            return f"{RAW}/{name}"
        name += "-copy"


def bring(data: Path, place: Path) -> None:
    """Make `place` a copy of what Gambol reads in `data`, unless it is one already."""
    files = dataset_files(data)
    with suppress(InputError):  # The place may be missing, or the user may have emptied it.
        if _stamps(dataset_files(place)) == _stamps(files) or place.samefile(data):
            return
    with written_whole(place) as draft:
        draft.mkdir()
        for name, path in dataset_entries(data).items():
            if path.is_dir():
                (draft / name).mkdir()
        for name, (_, modified_ns) in _stamps(files).items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(files[name], draft / name)
            os.utime(draft / name, ns=(modified_ns, modified_ns))
        _source_note(place).write_bytes(os.fsencode(data.resolve()))


def _source_note(place: Path) -> Path:
    return place.with_name(f".{place.name}.source")


def _source_of(place: Path) -> Path | None:
    note = _source_note(place)
    return Path(os.fsdecode(note.read_bytes())) if note.exists() else None


def dataset_files(folder: Path) -> dict[str, Path]:
    """Each file that Gambol reads in a dataset, by its place in a copy."""
    files: dict[str, Path] = {}
    for name, path in dataset_entries(folder).items():
        inside = {f"{name}/{p.name}": p for p in path.iterdir()} if path.is_dir() else {name: path}
        files |= {name: path for name, path in inside.items() if path.is_file()}
    return files


def _stamps(files: dict[str, Path]) -> dict[str, tuple[int, int]]:
    stats = {name: path.stat() for name, path in files.items()}
    return {name: (stat.st_size, stat.st_mtime_ns) for name, stat in stats.items()}
