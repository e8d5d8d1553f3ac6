"""What `ingest` needs of a folder, whatever its layout."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

from gambol.data.store import SPLITS, Caption
from gambol.motion.skeleton import Floats, Skeleton

MIN_FRAMES = 8


@dataclass(frozen=True)
class Reject:
    clip: str
    reason: str


class Dataset(ABC):
    """`clips()` yields what is sound, and fills `captions`, `splits` and `rejects` as it goes."""

    def __init__(self, synthetic: bool) -> None:
        self.synthetic = synthetic
        self.captions: list[Caption] = []
        self.splits: dict[str, list[str]] = {split: [] for split in SPLITS}
        self.rejects: list[Reject] = []

    @property
    @abstractmethod
    def skeleton(self) -> Skeleton: ...

    @abstractmethod
    def clips(self) -> Iterator[tuple[str, Floats]]:
        """Each clip's name and raw features."""

    def _first_reject(self) -> str:
        return f" For example: {self.rejects[0].reason}" if self.rejects else ""
