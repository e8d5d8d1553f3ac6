"""The corpus as references for one body, on disk."""

from collections.abc import Iterator
from pathlib import Path

from gambol.data.rows import Rows, write_rows
from gambol.data.store import Motions
from gambol.errors import InputError
from gambol.motion.motion import Motion
from gambol.motion.skeleton import Floats
from gambol.physics.humanoid import Humanoid
from gambol.physics.retarget import retarget
from gambol.progress import Progress
from gambol.versioned import read_versioned, write_versioned

FORMAT = 1
_SET_ASIDE = "set_aside.json"


def write_references(
    folder: Path, motions: Motions, clips: list[str], humanoid: Humanoid
) -> dict[str, str]:
    """Returns why each clip that was set aside is of no use."""
    set_aside, progress = {}, Progress(len(clips), "clips")

    def usable() -> Iterator[tuple[str, Floats]]:
        for clip in clips:
            progress.advance()
            try:
                reference = retarget(
                    Motion.from_features(motions[clip], motions.skeleton), humanoid
                )
            except InputError as error:
                set_aside[clip] = str(error)
                continue
            if reference.prop:
                set_aside[clip] = f"It needs {reference.prop}."
            else:
                yield clip, reference.rows

    write_rows(folder, usable(), "<f4", offsets=humanoid.offsets.tolist())
    if len(set_aside) == len(clips):
        raise InputError("Every clip needs a prop, such as stairs or a seat. Leave physics out.")
    write_versioned(folder / _SET_ASIDE, FORMAT, clips=set_aside)
    return set_aside


class References(Rows):
    """Each flat-ground clip's [T, POSE_WIDTH] rows, by name."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.humanoid = Humanoid(self.about["offsets"])
        self.set_aside: dict[str, str] = read_versioned(folder / _SET_ASIDE, FORMAT)["clips"]

    def of(self, clips: list[str]) -> list[Floats]:
        return [self[clip] for clip in clips if clip in self]
