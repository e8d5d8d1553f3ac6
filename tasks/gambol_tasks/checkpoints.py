"""Keeping a stage's checkpoints in the store, so that another worker can resume it."""

import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gambol.errors import InputError
from gambol.storage.store import Store
from gambol_tasks.repeating import repeating

_SECONDS_BETWEEN_LOOKS = 2


@contextmanager
def checkpoints_kept(folder: Path, store: Store, place: str) -> Iterator[None]:
    """Fetch those at `place`, and send each new one there until the block ends."""
    shutil.rmtree(folder, ignore_errors=True)
    store.mirror(place, folder)
    for path in folder.glob("*.ckpt"):
        if _is_damaged(path):
            path.unlink()
    sent = {path: path.stat().st_mtime_ns for path in folder.glob("*.ckpt")}

    def send() -> None:
        for path in folder.glob("*.ckpt"):
            # A finished stage deletes its checkpoint, and a long outage is no reason to stop.
            with suppress(FileNotFoundError, InputError):
                if sent.get(path) != (stamp := path.stat().st_mtime_ns):
                    store.upload(path, f"{place}/{path.name}")
                    sent[path] = stamp

    try:
        with repeating(send, _SECONDS_BETWEEN_LOOKS):
            yield
    finally:
        send()


def _is_damaged(path: Path) -> bool:
    """torch writes a zip file, which has checksums. A researcher's generator may write anything."""
    with path.open("rb") as file:
        if file.read(2) != b"PK":
            return False
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.testzip() is not None
    except (zipfile.BadZipFile, OSError, EOFError, NotImplementedError):
        return True
