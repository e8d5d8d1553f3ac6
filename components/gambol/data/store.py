"""The prepared data: motions, captions, splits and statistics, each in a folder of its own."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from gambol.data.rows import Rows, write_rows
from gambol.motion.features import feature_blocks, feature_width
from gambol.motion.skeleton import SKELETONS, Floats, Skeleton
from gambol.versioned import read_versioned, write_versioned

FORMAT = 1
SPLITS = ("train", "val", "test")
REPLAYED = ".replayed/"
"""Opens the name of a clip that a base bundle generated."""


class Motions(Rows):
    """Every clip's raw features, by name."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.skeleton = SKELETONS[self.about["skeleton"]]
        self.synthetic: bool = self.about["synthetic"]


def write_motions(
    folder: Path, clips: Iterable[tuple[str, Floats]], skeleton: Skeleton, synthetic: bool
) -> None:
    write_rows(folder, clips, "<f4", skeleton=skeleton.name, synthetic=synthetic)


@dataclass(frozen=True)
class Caption:
    clip: str
    text: str
    tokens: str
    span: tuple[int, int] | None
    """Feature rows, the end excluded. None for the whole clip."""


def write_captions(folder: Path, captions: Iterable[Caption]) -> None:
    write_versioned(folder / "captions.json", FORMAT, captions=[asdict(c) for c in captions])


def read_captions(folder: Path) -> list[Caption]:
    rows = read_versioned(folder / "captions.json", FORMAT)["captions"]
    return [Caption(**row | {"span": row["span"] and tuple(row["span"])}) for row in rows]


def write_splits(folder: Path, splits: Mapping[str, list[str]]) -> None:
    """A training clip that is listed several times is drawn that much more often."""
    write_versioned(folder / "splits.json", FORMAT, splits=splits)


def read_splits(folder: Path) -> dict[str, list[str]]:
    return read_versioned(folder / "splits.json", FORMAT)["splits"]


@dataclass(frozen=True)
class Statistics:
    """Each column's mean, and its block's mean deviation, as HumanML3D defines them."""

    mean: Floats
    std: Floats

    @classmethod
    def of(cls, clips: Iterable[Floats], skeleton: Skeleton) -> "Statistics":
        count, sums = 0, np.zeros((2, feature_width(skeleton)))
        for clip in clips:
            count += len(clip)
            sums += clip.sum(0, dtype=float), np.einsum("td,td->d", clip, clip, dtype=float)
        mean, mean_square = sums / count
        std = np.sqrt(np.maximum(mean_square - mean**2, 0))
        for columns in feature_blocks(skeleton).values():
            spread = std[columns].mean()
            std[columns] = spread if spread > 1e-6 else 1
        return cls(mean.astype(np.float32), std.astype(np.float32))

    def write(self, folder: Path) -> None:
        write_versioned(
            folder / "statistics.json", FORMAT, mean=self.mean.tolist(), std=self.std.tolist()
        )

    @classmethod
    def read(cls, folder: Path) -> "Statistics":
        return cls.from_lists(read_versioned(folder / "statistics.json", FORMAT))

    @classmethod
    def from_lists(cls, fields: Mapping[str, list[float]]) -> "Statistics":
        return cls(np.array(fields["mean"], np.float32), np.array(fields["std"], np.float32))
