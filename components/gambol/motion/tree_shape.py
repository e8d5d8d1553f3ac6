"""Finding the limbs of a rig whose bone names say nothing."""

from itertools import combinations

import numpy as np

from gambol.motion.body import SIDES, children
from gambol.motion.rig import Animation, Rig
from gambol.motion.rotations import dot, length, unit
from gambol.motion.skeleton import Floats

_SAMPLED_FRAMES = 100
_LEG, _ARM = ("hip", "knee", "ankle", "foot"), ("shoulder", "elbow", "wrist")


def bones_by_shape(sample: Animation) -> dict[str, int]:
    """The limb joints and the head, or nothing unless the tree is clearly a person's.

    The limbs are the four longest branches, in two like pairs. The legs fork nearer the root.
    """
    rig = sample.rig
    poses = sample[:: len(sample) // _SAMPLED_FRAMES + 1] if len(sample) else rig.at_rest()
    lengths = np.median(length(poses.translations), axis=0)
    tips, reaches = _longest_branches(rig, lengths, 5)
    if not reaches[4] < 0.7 * reaches[3]:
        return {}
    pair = max(combinations(tips[:4], 2), key=lambda pair: len(rig.shared_lineage(*pair)))
    pairs = [pair, tuple(tip for tip in tips[:4] if tip not in pair)]
    pairs.sort(key=lambda pair: lengths[rig.shared_lineage(*pair)].sum())
    legs, arms = (
        [_limb(rig.lineage(tip)[len(rig.shared_lineage(*pair)) :], lengths) for tip in pair]
        for pair in pairs
    )
    if not all(legs + arms):
        return {}
    sides = _leftness(poses.positions, legs, arms)
    if np.abs(sides).min() < 0.2:
        return {}

    bones: dict[str, int] = {}
    for names, limbs, first_is_left in zip((_LEG, _ARM), (legs, arms), sides > 0, strict=True):
        for side, limb in zip(SIDES, limbs if first_is_left else limbs[::-1], strict=True):
            bones |= {f"{side}_{name}": bone for name, bone in zip(names, limb, strict=False)}
    trunk, line = rig.shared_lineage(*pairs[1]), rig.lineage(tips[4])
    neck = line[len(trunk) :]
    in_arms = {bone for arm in arms for bone in rig.lineage(arm[0])}
    if line[: len(trunk)] == trunk and neck and neck[0] not in in_arms:
        forks = [bone for bone in neck if len(children(rig.parents, bone)) > 1]
        bones["head"] = (forks or neck[1:] or neck)[0]
    return bones


def _longest_branches(rig: Rig, lengths: Floats, count: int) -> tuple[list[int], list[float]]:
    """The tip of each, and how far it reaches beyond the longer ones."""
    left, tips, reaches = lengths.copy(), [], []
    for _ in range(count):
        reach = left.copy()
        for bone, parent in enumerate(rig.parents):
            reach[bone] = reach[parent] + left[bone] if parent >= 0 else 0
        tips.append(int(reach.argmax()))
        reaches.append(float(reach.max()))
        left[rig.lineage(tips[-1])] = 0
    return tips, reaches


def _limb(line: list[int], lengths: Floats) -> list[int]:
    """A branch from its top joint on, if two long bones of like length make up most of it."""
    total = lengths[line].sum()
    ends = [place for place in range(1, len(line)) if lengths[line[place]] > 0.02 * total]
    if len(ends) < 2:
        return []
    sizes = lengths[line][ends]
    sums = sizes[:-1] + sizes[1:]
    # A collar bone can be as long as a forearm, so the outer of two near pairs wins.
    upper = int(np.flatnonzero(sums >= 0.85 * sums.max())[-1])
    if sums[upper] < 0.45 * total or not 0.5 < sizes[upper] / sizes[upper + 1] < 2:
        return []
    starts = [line[place - 1] for place in ends[upper : upper + 2]]
    return starts + [line[place] for place in ends[upper + 1 :]]


def _leftness(positions: Floats, legs: list[list[int]], arms: list[list[int]]) -> Floats:
    """For the legs and the arms: near 1 if the first is on the left, near -1 if on the right."""
    hips, shoulders = (positions[:, [limb[0] for limb in pair]] for pair in (legs, arms))
    up = unit((shoulders - hips).mean(1))
    # Knees bend forwards, and toes point forwards.
    ahead = np.zeros_like(up)
    for hip, knee, ankle, *toes in legs:
        span = unit(positions[:, ankle] - positions[:, hip])
        for start, end in [(hip, knee), *((ankle, toe) for toe in toes[:1])]:
            bone = positions[:, end] - positions[:, start]
            ahead += bone - dot(bone, span)[:, None] * span
    left = unit(np.cross(up, ahead), np.zeros(3))
    across = [unit(pair[:, 0] - pair[:, 1], np.zeros(3)) for pair in (hips, shoulders)]
    return dot(np.array(across), left).mean(1)
