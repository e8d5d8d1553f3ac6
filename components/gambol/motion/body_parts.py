"""Giving one part of a body the movement that it has in another clip."""

import re

import numpy as np

from gambol.errors import InputError
from gambol.motion import body
from gambol.motion.curves import ramp
from gambol.motion.limits import one_of
from gambol.motion.motion import Motion
from gambol.motion.rig import to_world
from gambol.motion.rotations import from_quaternions, to_quaternions, turn, unit
from gambol.motion.skeleton import Skeleton

_FADE_S = 0.4


def body_parts(skeleton: Skeleton) -> dict[str, list[int]]:
    """Each part's pivots: the joints that it turns about. All that hangs from them moves."""
    left_leg, right_leg, left_arm, right_arm = (limb.top for limb in body.limbs(skeleton))
    return {
        "left_arm": [left_arm],
        "right_arm": [right_arm],
        "arms": [left_arm, right_arm],
        "left_leg": [left_leg],
        "right_leg": [right_leg],
        "legs": [left_leg, right_leg],
        "head": [skeleton.joint_names.index("neck")],
        "upper_body": [skeleton.joint_names.index("spine1")],
        "lower_body": [left_leg, right_leg],
    }


def turned_joints(part: str, skeleton: Skeleton) -> list[int]:
    """The part's pivots, and every joint below them."""
    parts = {name.replace("_", ""): pivots for name, pivots in body_parts(skeleton).items()}
    if not (joints := parts.get(re.sub(r"[\s_-]", "", part.lower()))):
        raise InputError(f"There is no body part {part!r}. Use {one_of(body_parts(skeleton))}.")
    for joint, parent in enumerate(skeleton.parents):
        joints += [joint] * (parent in joints)
    return sorted(joints)


def recombined(motion: Motion, part: str, donor: Motion, start: int, stop: int) -> Motion:
    """The part as `donor` moves it, from frame `start` until `stop` or the donor's end.

    It fades in and out where it meets its own movement. A donor of one frame is held.
    """
    skeleton, fps = motion.skeleton, motion.fps
    turned = turned_joints(part, skeleton)
    if donor.skeleton != skeleton:
        raise InputError(
            f"One clip has {skeleton.name}'s skeleton and the other {donor.skeleton.name}'s. "
            "Give two of the same."
        )
    if len(donor) > 1:
        donor = donor[: 2 + int((stop - start) * donor.fps / fps)].resampled(fps)
        stop = min(stop, start + len(donor))
    own = motion[start:stop]
    before, given = own.animation().rotations, donor[: len(own)].animation().rotations

    frames, fade = np.arange(start, stop), min(_FADE_S * fps, (len(own) + 1) / 2)
    share = np.ones(len(own))
    for edge, has_neighbour in ((start - 1, start > 0), (stop, stop < len(motion))):
        share *= ramp(np.abs(frames - edge), 0, fade) if has_neighbour else 1
    first, second = (to_quaternions(each[:, turned]) for each in (before, given))
    # Each fade takes the short way round, and keeps to that way while it lasts.
    nearer_end = np.where(frames < (start + stop) / 2, 0, len(own) - 1)
    second = second * np.where((first * second).sum(-1) < 0, -1, 1)[nearer_end][..., None]
    blended = unit(first + share[:, None, None] * (second - first), np.eye(4)[0])
    after = before.copy()
    after[:, turned] = from_quaternions(blended)

    change = to_world(after, skeleton.parents) @ to_world(before, skeleton.parents).mT
    joints, bones = motion.joints.copy(), skeleton.bones(own.joints)
    for joint, parent in enumerate(skeleton.parents):
        if parent in turned:
            bone = turn(change[:, parent], bones[:, joint - 1])
            joints[start:stop, joint] = joints[start:stop, parent] + bone
    rotations = None if motion.rotations is None else motion.rotations.copy()
    if rotations is not None:
        rotations[start:stop, turned] = blended
    return Motion(joints, fps, skeleton, rotations)
