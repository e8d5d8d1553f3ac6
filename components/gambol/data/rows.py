"""Many named arrays of one width in one file, mapped so that memory holds only what is read."""

from collections.abc import Iterable
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from gambol.motion.skeleton import Floats
from gambol.versioned import read_versioned, write_versioned

FORMAT = 1


def write_rows(
    folder: Path, arrays: Iterable[tuple[str, Floats]], dtype: str, **about: Any
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    lengths = {}
    with (folder / "rows.bin").open("wb") as file:
        for name, array in arrays:
            file.write(np.ascontiguousarray(array, dtype).data)
            lengths[name] = len(array)
    write_versioned(folder / "index.json", FORMAT, dtype=dtype, about=about, lengths=lengths)


class Rows:
    def __init__(self, folder: Path) -> None:
        index = read_versioned(folder / "index.json", FORMAT)
        self.about: dict[str, Any] = index["about"]
        lengths = index["lengths"]
        rows = np.memmap(folder / "rows.bin", index["dtype"], "r")
        self._rows = np.asarray(rows).reshape(sum(lengths.values()), -1)
        edges = pairwise(accumulate(lengths.values(), initial=0))
        self._spans = {name: slice(*edge) for name, edge in zip(lengths, edges, strict=True)}

    def __contains__(self, name: str) -> bool:
        return name in self._spans

    def __getitem__(self, name: str) -> Floats:
        return self._rows[self._spans[name]]
