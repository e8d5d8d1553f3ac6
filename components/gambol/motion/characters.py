"""The characters that BVH, glTF and FBX files put a motion on: Gambol's own, or the user's."""

from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path

from gambol.errors import InputError
from gambol.motion.formats import bvh, fbx
from gambol.motion.formats.gltf import Armature, Glb
from gambol.motion.mannequin import mannequin
from gambol.motion.motion import Motion
from gambol.motion.retarget import Binding

Clips = Sequence[tuple[str, Motion]]


def read_armature(path: Path) -> Armature:
    return Armature(fbx.read_fbx(path) if path.suffix.lower() == ".fbx" else Glb.read(path), path)


def animated_mannequin(clips: Clips) -> Glb:
    skeleton = clips[0][1].skeleton
    if any(motion.skeleton != skeleton for _, motion in clips):
        raise InputError("Clips in one file must share a skeleton. Write them to a folder.")
    animations = [motion.animation() for _, motion in clips]
    armature = Armature(mannequin(animations[0].rig, skeleton), Path("the mannequin"))
    bones = [armature.rig.names.index(name) for name in animations[0].rig.names]
    for number, ((name, _), animation) in enumerate(zip(clips, animations, strict=True)):
        # Each of several clips keeps its own bone lengths, or its planted feet would move.
        moved = bones if len(clips) > 1 else bones[:1]
        armature.add_clip(name, animation.on(armature.rig), bones, moved, number)
    return armature.glb


class BvhCharacter:
    def __init__(self, path: Path, bone_map: Path | None) -> None:
        with bvh.open_bvh(path) as file:
            self._hierarchy, sample = file.hierarchy, file.first_block()
        self.binding = Binding(sample.without_lead_pose(), path, bone_map)
        rig = self._hierarchy.rig
        stiff = [
            rig.names[bone]
            for bone in self.binding.driven_bones()
            if sum("rotation" in channel for channel in self._hierarchy.channels[bone]) < 3
        ]
        if stiff or not rig.movable[self.binding.travelling_bone()]:
            raise InputError(
                f"{path} lacks channels on {', '.join(stiff) or 'its root'}. Export it with three "
                "rotations on each joint and three positions on the root."
            )

    def write(self, motion: Motion, path: Path) -> None:
        bvh.write_bvh(self._hierarchy, self.binding.retarget(motion), path)


class SkinnedCharacter:
    def __init__(self, path: Path, bone_map: Path | None) -> None:
        self._armature = read_armature(path)
        self.binding = Binding(self._armature.rig.at_rest(), path, bone_map)

    def animated(self, clips: Clips) -> Glb:
        """The user's file with the clips put before its own, so that viewers play them first."""
        armature, binding = deepcopy(self._armature), self.binding
        for number, (name, motion) in enumerate(clips):
            turned, moved = binding.driven_bones(), [binding.travelling_bone()]
            armature.add_clip(name, binding.retarget(motion), turned, moved, number)
        return armature.glb
