"""Keeping a stage's checkpoints in the store, so that another worker can resume it."""

import shutil
import threading
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gambol.errors import InputError
from gambol.storage.store import Store

_SECONDS_BETWEEN_LOOKS = 2


@contextmanager
def checkpoints_kept(folder: Path, store: Store, place: str) -> Iterator[None]:
    """Fetch those at `place`, and send each new one there until the block ends."""
    shutil.rmtree(folder, ignore_errors=True)
    store.mirror(place, folder)
    for path in folder.glob("*.ckpt"):
        if _is_damaged(path):
            path.unlink()
    sent, ended = {p: p.stat().st_mtime_ns for p in folder.glob("*.ckpt")}, threading.Event()

    def send() -> None:
        for path in folder.glob("*.ckpt"):
            # A finished stage deletes its checkpoint, and a long outage is no reason to stop.
            with suppress(FileNotFoundError, InputError):
                if sent.get(path) != (stamp := path.stat().st_mtime_ns):
                    store.upload(path, f"{place}/{path.name}")
                    sent[path] = stamp

    def keep_sending() -> None:
        while not ended.wait(_SECONDS_BETWEEN_LOOKS):
            send()

    sender = threading.Thread(target=keep_sending, daemon=True)
    sender.start()
    try:
        yield
    finally:
        ended.set()
        sender.join()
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
