"""Any tree of bones, and an animation of it, in its file's own units and axes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gambol.motion.rotations import length, turn
from gambol.motion.skeleton import Floats


@dataclass(frozen=True, eq=False)
class Rig:
    """N bones. Parents come before their children, and a root's parent is -1."""

    names: tuple[str, ...]
    parents: tuple[int, ...]
    offsets: Floats
    """[N, 3] from the parent, in the parent's axes."""
    rest_rotations: Floats
    """[N, 3, 3] local."""
    movable: tuple[bool, ...]
    """Whether the file can animate each bone's position."""

    def lineage(self, bone: int) -> list[int]:
        """The bones from the root down to this one."""
        line = []
        while bone >= 0:
            line.append(bone)
            bone = self.parents[bone]
        return line[::-1]

    def shared_lineage(self, *bones: int) -> list[int]:
        levels = zip(*map(self.lineage, bones), strict=False)
        return [level[0] for level in levels if len(set(level)) == 1]

    def at_rest(self) -> "Animation":
        return Animation(self, self.rest_rotations[None], self.offsets[None], 1.0)


@dataclass(frozen=True, eq=False)
class Animation:
    rig: Rig
    rotations: Floats
    """[T, N, 3, 3] local."""
    translations: Floats
    """[T, N, 3] local. They replace the rig's offsets."""
    fps: float

    def __len__(self) -> int:
        return len(self.rotations)

    def __getitem__(self, frames: slice) -> "Animation":
        return Animation(self.rig, self.rotations[frames], self.translations[frames], self.fps)

    def on(self, rig: Rig) -> "Animation":
        """The same animation on a rig that lists these bones in another order, or among others."""
        bones = [rig.names.index(name) for name in self.rig.names]
        rotations = np.tile(rig.rest_rotations, (len(self), 1, 1, 1))
        translations = np.tile(rig.offsets, (len(self), 1, 1))
        rotations[:, bones], translations[:, bones] = self.rotations, self.translations
        return Animation(rig, rotations, translations, self.fps)

    def without_lead_pose(self) -> "Animation":
        """Without the T-pose that some tools put first, and the few frames that blend it away."""
        if len(self) < 4:
            return self
        longest = int(np.clip(0.05 * self.fps, 1, (len(self) - 1) // 2))
        start = self[: longest + 11].positions
        steps = length(np.diff(start, axis=0)).max(1)
        usual, size = steps[longest:].max(), length(np.ptp(start[1], axis=0))
        if steps[0] <= max(0.15 * size, 5 * usual):
            return self
        return self[int((steps > max(0.01 * size, 1.5 * usual)).argmin()) :]

    @cached_property
    def world_rotations(self) -> Floats:
        return to_world(self.rotations, self.rig.parents)

    @cached_property
    def positions(self) -> Floats:
        """[T, N, 3] world."""
        positions = self.translations.astype(np.float64)
        for bone, parent in enumerate(self.rig.parents):
            if parent >= 0:
                step = turn(self.world_rotations[:, parent], self.translations[:, bone])
                positions[:, bone] = positions[:, parent] + step
        return positions


def to_world(local: Floats, parents: Sequence[int]) -> Floats:
    world = local.copy()
    for bone, parent in enumerate(parents):
        if parent >= 0:
            world[:, bone] = world[:, parent] @ local[:, bone]
    return world


def to_local(world: Floats, parents: Sequence[int]) -> Floats:
    local = world[:, parents].mT @ world
    roots = np.array(parents) < 0
    local[:, roots] = world[:, roots]
    return local
