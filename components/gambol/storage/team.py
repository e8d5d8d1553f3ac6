"""What a team shares: one git repository and one store. Both are named in the environment."""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING
from uuid import uuid4

from gambol.errors import InputError
from gambol.files import value_hash
from gambol.storage.store import Store

if TYPE_CHECKING:
    from gambol.storage.s3 import S3Store

STORE, REPO = "GAMBOL_STORE", "GAMBOL_REPO"
DATA, RESULTS, CHECKPOINTS, WORK, _SWEEPING = "data", "results", "checkpoints", "work", "sweeping"
_LONGEST_SWEEP_S = 3600


def has_team() -> bool:
    return bool(os.environ.get(STORE, "").strip())


def team_store() -> "S3Store":
    from gambol.storage.s3 import S3Store

    return S3Store(_variable(STORE, "the team's store, as s3://BUCKET/FOLDER"))


def team_repo() -> str:
    return _variable(REPO, "the git address of the team's workspace")


def claim(store: Store, run: str, hashes: Iterable[str]) -> None:
    """Keep these objects from `gambol gc` until the run ends. Look for them only afterwards.

    A run claims and then looks for a sweep, and a sweep announces itself and then reads the
    claims. So whichever comes second sees the other.
    """
    names = sorted(set(hashes))
    store.write_record(f"{WORK}/{run}/claim-{value_hash(names)}.json", hashes=names)
    while any(
        each.modified > time.time() - _LONGEST_SWEEP_S for each in store.listing(_SWEEPING).values()
    ):
        time.sleep(1)


@contextmanager
def claiming(store: Store, run: str) -> Iterator[None]:
    """The time for which a run's claims hold."""
    try:
        yield
    finally:
        store.clear(f"{WORK}/{run}")


@contextmanager
def sweeping(store: Store) -> Iterator[None]:
    store.write(mark := f"{_SWEEPING}/{uuid4().hex}", b"")
    try:
        yield
    finally:
        store.delete([mark])


def _variable(name: str, meaning: str) -> str:
    if value := os.environ.get(name, "").strip():
        return value
    raise InputError(f"Set {name} to {meaning}. `gambol cluster env` prints a local cluster's.")
