"""What a run asks of a worker, and what comes back. Both travel through the store."""

from dataclasses import asdict, dataclass

from gambol.errors import InputError
from gambol.storage.objects import LockEntry
from gambol.storage.store import Store, record_bytes
from gambol.storage.team import CHECKPOINTS, RESULTS, WORK

SECONDS_BETWEEN_PULSES = 5


@dataclass(frozen=True)
class Order:
    run: str
    stage: str
    name: str
    """It follows from all that decides the result, so runs and workers share results by it."""
    commit: str
    files: dict[str, str]
    inputs: dict[str, str]
    """Each input's hash, by its path."""
    makers: dict[str, str]
    """The name of the order that made each input, if one did."""

    @property
    def key(self) -> str:
        return f"{WORK}/{self.run}/{self.name}.json"

    @property
    def checkpoints(self) -> str:
        return f"{CHECKPOINTS}/{self.name}"

    @property
    def pulse(self) -> str:
        """Its worker rewrites this every few seconds."""
        return f"{WORK}/{self.run}/{self.name}.pulse"

    def write(self, store: Store) -> None:
        store.write_record(self.key, **asdict(self))

    @classmethod
    def read(cls, store: Store, key: str) -> "Order":
        if fields := store.read_record(key):
            return cls(**fields)
        raise InputError(f"{store.url} has no {key}. Do all workers have the same GAMBOL_STORE?")


def read_result(store: Store, name: str) -> LockEntry | None:
    record = store.read_record(_result_key(name))
    return record["entry"] if record else None


def write_result(store: Store, name: str, entry: LockEntry) -> None:
    """If two runs did the same work at once, the first result stands for both."""
    held = store.read(_result_key(name))
    if not read_result(store, name):
        store.swap(_result_key(name), held, record_bytes(entry=entry))


def forget_result(store: Store, name: str) -> None:
    store.delete([_result_key(name)])


def _result_key(name: str) -> str:
    return f"{RESULTS}/{name}.json"
