"""Finding the bones of a human body in someone else's rig."""

import json
import re
from itertools import pairwise, product
from pathlib import Path

from gambol.errors import InputError
from gambol.files import read_text
from gambol.motion.body import SIDES
from gambol.motion.rig import Animation, Rig
from gambol.motion.tree_shape import bones_by_shape

# What rigs call the bone that starts at each joint, the surest name first.
_NAMES = {
    "hip": "upleg upperleg thigh thighbend femur hip leg legjoint",
    "knee": "lowerleg lowleg loleg calf shin knee tibia leg legjoint",
    "ankle": "ankle foot legjoint",
    "foot": "toebase toe toes ball foot legjoint",
    "shoulder": "upperarm uparm arm humerus shldr shldrbend shoulder armjoint",
    "elbow": "forearm forearmbend lowerarm lowarm loarm elbow radius armjoint",
    "wrist": "wrist hand palm armjoint",
    "head": "head neck neckjoint",
}
_LIMBS = (("hip", "knee", "ankle"), ("shoulder", "elbow", "wrist"))
_MAPPABLE = ("head", *(f"{side}_{part}" for side in SIDES for part in _NAMES if part != "head"))
_MAX_CANDIDATES = 8


def find_bones(
    sample: Animation, source: Path, bone_map: Path | None = None
) -> tuple[dict[str, int], bool]:
    """The bone for each HumanML3D joint name, and whether names were not enough for the limbs.

    The trunk is always found by its shape.
    """
    rig = sample.rig
    given = _read_map(bone_map, rig, source) if bone_map else {}
    spellings = [_spellings(name) for name in rig.names]

    def candidates(joint: str) -> list[int]:
        if joint in given:
            return [given[joint]]
        side, _, part = joint.rpartition("_")
        found = []
        for name in _NAMES[part].split():
            wanted = {form for mark in (side, side[:1]) for form in (mark + name, name + mark)}
            found += [bone for bone, forms in enumerate(spellings) if wanted & forms]
        return list(dict.fromkeys(found))[:_MAX_CANDIDATES]

    def is_above(upper: int, lower: int) -> bool:
        return upper in rig.lineage(lower)[:-1]

    bones: dict[str, int] = {}
    missing: list[str] = []
    for side, limb in product(SIDES, _LIMBS):
        joints = [f"{side}_{part}" for part in limb]
        options = [candidates(joint) for joint in joints]
        chains = (c for c in product(*options) if all(is_above(*pair) for pair in pairwise(c)))
        if chain := next(chains, None):
            bones |= zip(joints, chain, strict=True)
        else:
            missing += [j for j, found in zip(joints, options, strict=True) if not found] or joints
    shaped = bones_by_shape(sample) if missing else {}
    agrees = all(shaped.get(joint) == bone for joint, bone in (bones | given).items())
    if missing and not (shaped and agrees):
        raise InputError(
            f"{source} has no bone for {', '.join(missing)}, by name or by shape. If it is a "
            f'person, give --bone-map a JSON file such as {{"{missing[0]}": "its name"}}.'
        )
    bones |= shaped

    to_chest = rig.shared_lineage(bones["left_shoulder"], bones["right_shoulder"])
    to_pelvis = rig.shared_lineage(bones["left_hip"], bones["right_hip"], *to_chest[-1:])
    if not to_chest or not to_pelvis:
        raise InputError(f"The arms and legs of {source} hang from no common bone. Parent them.")
    bones["pelvis"], chest = to_pelvis[-1], to_chest[-1]
    if spine := to_chest[len(to_pelvis) :]:
        bones["spine3"] = chest
        bones |= zip(("spine1", "spine2"), spine[:-1][:: max(1, len(spine) // 2)], strict=False)
    for side in SIDES:
        if between := rig.lineage(bones[f"{side}_shoulder"])[len(to_chest) : -1]:
            bones[f"{side}_collar"] = between[0]
        toes = [
            bone for bone in candidates(f"{side}_foot") if is_above(bones[f"{side}_ankle"], bone)
        ]
        if toes:
            bones[f"{side}_foot"] = toes[0]
    if heads := [bone for bone in candidates("head") if is_above(chest, bone)]:
        bones["head"] = heads[0]
    if "head" in bones and (neck := rig.lineage(bones["head"])[len(to_chest) : -1]):
        bones["neck"] = neck[0]
    return bones, bool(missing)


def _spellings(name: str) -> set[str]:
    """The name without numbers and punctuation, with each run of its first words left off."""
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name[-200:])
    return {"".join(words[first:]).lower() for first in range(len(words))}


def _read_map(path: Path, rig: Rig, source: Path) -> dict[str, int]:
    try:
        pairs = json.loads(read_text(path)).items()
    except (json.JSONDecodeError, AttributeError, RecursionError) as error:
        raise InputError(f'{path} is not a JSON object such as {{"left_knee": "Bone"}}.') from error
    for joint, name in pairs:
        if joint not in _MAPPABLE:
            raise InputError(f"{path} names the joint {joint!r}. Use {', '.join(_MAPPABLE)}.")
        if name not in rig.names:
            raise InputError(f"{path} names the bone {name!r}, which {source} lacks. Mend the map.")
    return {joint: rig.names.index(name) for joint, name in pairs}
