"""Moving motion between Gambol's body and someone else's rig, with its own rest pose and size."""

from pathlib import Path

import numpy as np

from gambol.errors import InputError
from gambol.motion import body
from gambol.motion.axes import is_z_up
from gambol.motion.curves import smoothed
from gambol.motion.humanoid import find_bones
from gambol.motion.ik import limb_rotations, reach
from gambol.motion.motion import Motion
from gambol.motion.rig import Animation, to_local
from gambol.motion.rotations import X, Y, Z, about, basis, dot, length, mean_rotation, turn, unit
from gambol.motion.skeleton import HUMANML3D, Floats

_NAMES = HUMANML3D.joint_names
_LIMBS = body.limbs(HUMANML3D)
_LEGS = body.leg_joints(HUMANML3D)
_HIPS, _SHOULDERS = ([limb.top for limb in pair] for pair in (_LIMBS[:2], _LIMBS[2:]))
_TOES = [leg.tip for leg in _LIMBS[:2]]
_STANDARD = body.own_rig(body.standard_offsets(HUMANML3D), HUMANML3D).at_rest().positions[0]
STANDARD_LEG_M = body.leg_length(_STANDARD[None], HUMANML3D)


class Binding:
    """How a rig's bones stand when the character takes Gambol's T-pose.

    That is measured on the rig's rest pose. Some BVH files have no human one, since every bone
    lies along the same axis, and then it is measured over the file's own frames.
    """

    def __init__(self, sample: Animation, source: Path, bone_map: Path | None = None) -> None:
        self.rig = sample.rig
        found, self.by_shape = find_bones(sample, source, bone_map)
        self._found = {_NAMES.index(name): bone for name, bone in found.items()}
        self._bones = [self._found.get(0, 0)] * len(_NAMES)
        for joint, parent in enumerate(HUMANML3D.parents):
            self._bones[joint] = self._found.get(joint, self._bones[parent])

        poses = self.rig.at_rest()
        standing = _standing_axes(poses.positions[0, self._bones])
        if standing is None and not len(sample):
            raise InputError(
                f"{source} does not stand upright at rest, and has no frames. Add one."
            )
        seen = (sample if len(sample) else poses).positions[:, self._bones]
        self.is_four_legged = all(map(_on_all_fours, (poses.positions[:, self._bones], seen)))
        self._trunk_length = _trunk_length(seen)
        z_up = is_z_up(seen, HUMANML3D)
        self._axes = about(X, np.pi / 2) if z_up else np.eye(3)
        if standing is None:
            poses = sample[:: len(sample) // 500 + 1]
        elif standing[:, 1] @ self._axes[:, 1] > 0.9:
            self._axes = standing
        joints = poses.positions[:, self._bones]
        self.leg_length = body.leg_length(joints, HUMANML3D)
        if self.leg_length < 1e-9:
            raise InputError(f"The legs of {source} have no length. Export the rig again.")
        self._rest_rotations = mean_rotation(poses.rotations)
        self._rest_translations = poses.translations.mean(0)
        self._half_width = float(length(np.diff(joints[:, _HIPS], axis=1)).mean() / 2)
        self._measure(poses, joints, standing)

    def _measure(self, poses: Animation, joints: Floats, standing: Floats | None) -> None:
        trunk = _trunk(joints) if standing is None else standing[None]
        up = (self._axes if standing is None else standing)[:, 1]
        ours = np.repeat(trunk[:, None], len(_NAMES), axis=1)
        for limb in _LIMBS:
            ours[:, limb.top], ours[:, limb.hinge] = limb_rotations(joints, limb, trunk, poses.fps)
            ours[:, limb.end] = ours[:, limb.hinge]
        theirs = poses.world_rotations[:, self._bones]
        self._in_t_pose = mean_rotation(ours.mT @ theirs)

        lowest = float((poses.positions[:, self._bones] @ up).min())
        # A rig either stands on zero, soles and all, or has its origin somewhere in the body.
        floor = 0 if 0 < lowest < 0.2 * self.leg_length else lowest
        self._ankle_to_ball = np.zeros((2, 3))
        for side, leg in enumerate(_LIMBS[:2]):
            foot = [leg.end, leg.tip]
            heights = joints[:, foot] @ up
            flat = heights.sum(1) <= np.quantile(heights.sum(1), 0.25)
            level = basis(up, trunk[flat, :, 0])
            self._in_t_pose[foot] = mean_rotation(level[:, None].mT @ theirs[flat][:, foot])
            ahead = dot(joints[flat, leg.tip] - joints[flat, leg.end], level[..., 2]).mean()
            # Captured frames may hover, so there the floor is wherever the flat foot is.
            sole = heights[flat, 1].mean() if standing is None else floor
            below = max(heights[flat, 0].mean() - sole, 0.05 * self.leg_length)
            self._ankle_to_ball[side] = (0, -below, max(ahead, 0.1 * self.leg_length))

    def retarget(self, motion: Motion) -> Animation:
        """The motion on the rig, with strides scaled to its legs and planted feet kept still."""
        source, skeleton = motion.animation(), motion.skeleton
        index = {name: joint for joint, name in enumerate(skeleton.joint_names)}
        chest = body.chest(skeleton)
        ours = source.world_rotations[:, [index.get(name, chest) for name in _NAMES]]
        scale = self.stride_scale(motion)
        hips = scale * source.positions[:, body.leg_joints(skeleton)[:, 0]]
        balls = scale * source.positions[:, [leg.tip for leg in body.legs(skeleton)]]
        # Feet stand as much wider apart as the hips are, measured across the planted foot itself.
        wider = self._half_width - length(hips[:, 0] - hips[:, 1]).mean() / 2
        to_ankles = wider * np.array([X, -X]) - self._ankle_to_ball
        goals = balls + turn(ours[:, _LEGS[:, 2]], to_ankles)

        legs = (self._posed(ours, motion.fps).positions[:, self._bones] @ self._axes)[:, _LEGS]
        shift = hips.mean(1) - legs[:, :, 0].mean(1)
        shift += smoothed((goals - legs[:, :, 2]).mean(1) - shift, 0.1 * motion.fps)
        hinges = ours[:, _LEGS[:, 0]][..., 0]
        drop, turns = reach(legs + shift[:, None, None], goals, hinges, motion.fps)
        ours[:, _LEGS[:, :2]] = turns @ ours[:, _LEGS[:, :2]]
        return self._posed(ours, motion.fps, (shift - drop[:, None] * Y) @ self._axes.T)

    def stride_scale(self, motion: Motion) -> float:
        """How far the rig travels, in its own units, for each metre of the motion."""
        return self.leg_length / max(body.leg_length(motion.joints, motion.skeleton), 1e-6)

    def travelling_bone(self) -> int:
        """The hips, or the nearest bone above them whose position the file can animate."""
        line = self.rig.lineage(self._bones[0])
        return next((bone for bone in reversed(line) if self.rig.movable[bone]), line[0])

    def driven_bones(self) -> list[int]:
        return sorted(set(self._found.values()))

    def _posed(self, ours: Floats, fps: float, shift: Floats | None = None) -> Animation:
        driven = {
            bone: self._axes @ ours[:, joint] @ self._in_t_pose[joint]
            for joint, bone in self._found.items()
        }
        world = np.tile(self._rest_rotations, (len(ours), 1, 1, 1))
        for bone, parent in enumerate(self.rig.parents):
            if bone in driven:
                world[:, bone] = driven[bone]
            elif parent >= 0:
                world[:, bone] = world[:, parent] @ world[:, bone]
        translations = np.tile(self._rest_translations, (len(ours), 1, 1))
        if shift is not None:
            parent = self.rig.parents[self.travelling_bone()]
            local_shift = turn(world[:, parent].mT, shift) if parent >= 0 else shift
            translations[:, self.travelling_bone()] += local_shift
        return Animation(self.rig, to_local(world, self.rig.parents), translations, fps)

    def fold(self, animation: Animation) -> Floats:
        """The rig's animation as [T, 22, 3] joints, in the file's units and axes.

        Limb joints are the rig's own. Rigs put trunk joints anywhere, often two at one place, so
        those are laid out as on Gambol's body, from the hips and from the shoulders.
        """
        joints = animation.positions[:, self._bones]
        ours = animation.world_rotations[:, self._bones] @ self._in_t_pose.mT
        standard = _STANDARD * self._trunk_length / _trunk_length(_STANDARD)

        def carried(joint: int, by: int, anchors: list[int]) -> Floats:
            offset = standard[joint] - standard[anchors].mean(0)
            return joints[:, anchors].mean(1) + turn(ours[:, by], offset)

        pelvis, waist, back, chest, neck, head = HUMANML3D.chains[2]
        for joint in (pelvis, waist):
            joints[:, joint] = carried(joint, pelvis, _HIPS)
        for joint in body.children(HUMANML3D.parents, chest):
            joints[:, joint] = carried(joint, chest, _SHOULDERS)
        joints[:, chest] = carried(chest, chest, _SHOULDERS)
        low, high = carried(back, back, [waist]), carried(back, back, [chest])
        joints[:, back] = 0.3 * low + 0.7 * high
        joints[:, head] = carried(head, head, [neck])
        for toe, ankle in zip(_TOES, _LEGS[:, 2], strict=True):
            if toe not in self._found:
                joints[:, toe] = carried(toe, ankle, [ankle])
        return joints


def _trunk_length(joints: Floats) -> float:
    return float(length((joints[..., _SHOULDERS, :] - joints[..., _HIPS, :]).mean(-2)).max())


def _on_all_fours(joints: Floats) -> bool:
    """Whether all limbs of [T, 22, 3] point one way, across the trunk."""
    limbs = unit(joints[:, [limb.end for limb in _LIMBS]] - joints[:, _HIPS + _SHOULDERS])
    down = limbs.mean(1)
    return bool(length(down).mean() > 0.9 and abs(dot(down, _trunk(joints)[..., 1])).mean() < 0.4)


def _trunk(joints: Floats) -> Floats:
    """[..., 22, 3] to the [..., 3, 3] rotation of the whole trunk."""
    hips, shoulders = joints[..., _HIPS, :], joints[..., _SHOULDERS, :]
    sides = hips + shoulders
    return basis((shoulders - hips).mean(-2), sides[..., 0, :] - sides[..., 1, :])


def _standing_axes(pose: Floats) -> Floats | None:
    """The left, up and forward of a [22, 3] pose that stands along an axis, or None."""
    trunk = _trunk(pose)
    up = np.round(trunk[:, 1] / np.abs(trunk[:, 1]).max() * 0.51)
    legs = unit(pose[_LEGS[:, 0]] - pose[_LEGS[:, 2]], Z)
    arms = unit(pose[[arm.end for arm in _LIMBS[2:]]] - pose[_SHOULDERS])
    stands = trunk[:, 1] @ up > 0.85 and (legs @ up > 0.8).all() and (arms @ up < 0.7).all()
    return basis(up, trunk[:, 0]) if stands else None
