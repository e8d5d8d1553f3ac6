"""The second half of a BVH file: its timing, and a row of numbers for each frame."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from gambol.errors import InputError
from gambol.motion.limits import MAX_BVH_FRAMES
from gambol.motion.skeleton import Floats

Lines = Iterator[tuple[int, str]]
"""The lines that are not blank, each with its number."""


class Rows:
    def __init__(self, lines: Lines, width: int, path: Path) -> None:
        self._lines, self._width, self._path = lines, width, path
        self.damage: str | None = None
        """What was wrong with the rows that were read all the same, said of the file."""
        fields = [line.partition(":")[2].strip() for _, line in islice(lines, 2)]
        try:
            promised, frame_time = numbers([" ".join(fields)], 2)[0]
        except ValueError as error:
            raise InputError(
                f"{path} lacks 'Frames:' and 'Frame Time:' after MOTION. Export the file again."
            ) from error
        self._promised = int(promised)
        self._check_length(self._promised)
        fps = 1 / frame_time if frame_time > 1e-9 else 0.0
        # Frame times are rounded: 0.008333 means 120 frames a second.
        self.fps = round(float(round(fps) if abs(fps - round(fps)) < 5e-4 * fps else fps), 4)

    def blocks(self, size: int) -> Iterator[Floats]:
        """[up to `size`, width] at a time, so that a long take never stands in memory as text."""
        count, block = 0, list(islice(self._lines, size))
        while block:
            following = list(islice(self._lines, size))
            if not following and count + len(block) > 1 and len(block[-1][1].split()) < self._width:
                self.damage = f"is cut off in line {block.pop()[0]}"
            count += len(block)
            self._check_length(count)
            if block:
                yield self._parsed(block)
            block = following
        if count != self._promised:
            counts = f"promises {self._promised} frames and holds {count}"
            self.damage = f"{self.damage}: it {counts}" if self.damage else counts

    def _parsed(self, block: list[tuple[int, str]]) -> Floats:
        try:
            return numbers([line for _, line in block], self._width)
        except ValueError as error:
            if len(block) > 1:
                return np.concatenate([self._parsed([line]) for line in block])
            raise InputError(
                f"{self._path}, line {block[0][0]}: expected {self._width} finite numbers, one for "
                "each channel. Mend the line, or export the file again."
            ) from error

    def _check_length(self, frames: int) -> None:
        if frames > MAX_BVH_FRAMES:
            raise InputError(
                f"{self._path} is over the limit of {MAX_BVH_FRAMES:,} frames. Split it."
            )


def numbers(lines: list[str], width: int) -> Floats:
    """[len(lines), width], or ValueError."""
    if not lines[0].strip():
        raise ValueError
    # Exporters on a German or French system write decimal commas.
    table = np.loadtxt([line.replace(",", ".") for line in lines], comments=None, ndmin=2)
    if table.shape != (len(lines), width) or not (np.abs(table) < 1e9).all():
        raise ValueError
    return table
