"""The skinned mannequin: smooth tubes through cross-sections that hang on the T-pose's joints."""

from collections.abc import Iterator

import numpy as np

from gambol.motion import body
from gambol.motion.curves import sampled
from gambol.motion.formats.gltf import Glb
from gambol.motion.rig import Rig
from gambol.motion.rotations import X, Y, Z, unit
from gambol.motion.skeleton import Floats, Skeleton

# A cross-section: its joint, its centre from that joint and its two radii, all in millimetres on
# the left side, and the joints that move it in equal shares.
Section = tuple[str, tuple[int, int, int], tuple[int, int], str]

_TRUNK: list[Section] = [
    ("pelvis", (0, -165, 0), (0, 0), "pelvis"),
    ("pelvis", (0, -150, 0), (75, 60), "pelvis"),
    ("pelvis", (0, -80, -8), (150, 105), "pelvis"),
    ("pelvis", (0, 10, -5), (143, 102), "pelvis"),
    ("spine1", (0, -10, 25), (118, 86), "pelvis spine1"),
    ("spine2", (0, -30, 5), (136, 100), "spine1 spine2"),
    ("spine3", (0, 20, 5), (156, 114), "spine2 spine3 spine3"),
    ("neck", (0, -105, 15), (162, 100), "spine3"),
    ("neck", (0, -45, 3), (118, 70), "spine3"),
    ("neck", (0, -5, 3), (52, 50), "spine3 neck"),
    ("head", (0, -30, -28), (43, 46), "neck"),
    ("head", (0, 30, -20), (0, 0), "head"),
]
_HEAD: list[Section] = [
    ("head", (0, -62, 28), (0, 0), "head"),
    ("head", (0, -50, 22), (34, 40), "head"),
    ("head", (0, -5, 3), (64, 80), "head"),
    ("head", (0, 60, -6), (77, 97), "head"),
    ("head", (0, 118, -9), (66, 83), "head"),
    ("head", (0, 150, -10), (34, 44), "head"),
    ("head", (0, 158, -10), (0, 0), "head"),
]
_VISOR: list[Section] = [
    ("head", (0, 32, 40), (0, 0), "head"),
    ("head", (0, 38, 40), (56, 52), "head"),
    ("head", (0, 68, 40), (62, 57), "head"),
    ("head", (0, 76, 40), (0, 0), "head"),
]
_ARM: list[Section] = [
    ("shoulder", (-110, 0, 0), (0, 0), "collar"),
    ("shoulder", (-70, 0, 0), (52, 56), "collar"),
    ("shoulder", (0, 0, 0), (58, 58), "collar shoulder"),
    ("shoulder", (60, 0, 0), (53, 53), "shoulder"),
    ("elbow", (-60, 0, 0), (41, 42), "shoulder"),
    ("elbow", (0, 0, 0), (37, 39), "shoulder elbow"),
    ("elbow", (60, 0, 0), (39, 42), "elbow"),
    ("wrist", (-35, 0, 0), (23, 28), "elbow"),
    ("wrist", (0, 0, 0), (20, 27), "elbow wrist"),
    ("wrist", (60, 0, 0), (18, 44), "wrist"),
    ("wrist", (140, -10, 0), (11, 36), "wrist"),
    ("wrist", (170, -18, 0), (0, 0), "wrist"),
]
_THUMB: list[Section] = [
    ("wrist", (10, -3, 10), (0, 0), "wrist"),
    ("wrist", (40, -7, 34), (15, 19), "wrist"),
    ("wrist", (88, -13, 60), (10, 12), "wrist"),
    ("wrist", (102, -15, 64), (0, 0), "wrist"),
]
_LEG: list[Section] = [
    ("ankle", (0, -25, 0), (0, 0), "ankle"),
    ("ankle", (0, 10, 0), (31, 36), "knee ankle"),
    ("ankle", (0, 80, 0), (31, 35), "knee"),
    ("knee", (0, -140, -10), (53, 58), "knee"),
    ("knee", (0, -55, -2), (48, 50), "knee"),
    ("knee", (0, 0, 3), (51, 54), "hip knee"),
    ("knee", (0, 70, 3), (58, 61), "hip"),
    ("hip", (14, -110, 3), (77, 84), "hip"),
    ("hip", (14, -10, -3), (82, 91), "hip hip pelvis"),
    ("hip", (5, 60, -3), (62, 70), "pelvis"),
    ("hip", (0, 90, 0), (0, 0), "pelvis"),
]
# Heights in a foot count from its sole.
_FOOT: list[Section] = [
    ("ankle", (0, 28, -62), (0, 0), "ankle"),
    ("ankle", (0, 30, -48), (27, 29), "ankle"),
    ("ankle", (0, 44, 5), (36, 44), "ankle"),
    ("tip", (0, 28, -55), (42, 28), "ankle"),
    ("tip", (0, 19, 0), (46, 19), "ankle foot"),
    ("tip", (0, 14, 45), (36, 14), "foot"),
    ("tip", (0, 12, 62), (0, 0), "foot"),
]
_COLOURS = {"Body": (0.62, 0.64, 0.68), "Visor": (0.02, 0.03, 0.05)}
_COLOURS |= {"Left": (0.8, 0.3, 0.07), "Right": (0.06, 0.27, 0.68)}
_STAND_INS = {"spine3": "spine2", "collar": "neck", "tip": "foot"}
_AROUND, _ALONG = 20, 4
_VERTICES, _INDICES = 34962, 34963


def mannequin(rig: Rig, skeleton: Skeleton) -> Glb:
    """The character on Gambol's own rig, standing on the floor, with no animation yet."""
    joints = rig.at_rest().positions[0]
    joints[:, 1] -= joints[:, 1].min()
    tree = {"asset": {"version": "2.0", "generator": "Gambol"}, "buffers": [{}], "scene": 0}
    glb = Glb(tree, bytearray())
    for bone, name in enumerate(rig.names):
        node = {"name": name, "translation": (rig.offsets if bone else joints)[bone].tolist()}
        below = body.children(rig.parents, bone)
        glb.add("nodes", node | ({"children": below} if below else {}))
    for name, colour in _COLOURS.items():
        surface = {"baseColorFactor": [*colour, 1], "metallicFactor": 0, "roughnessFactor": 0.55}
        glb.add("materials", {"name": name, "pbrMetallicRoughness": surface})
    primitives = [
        _tube(glb, _placed(sections, side, joints, skeleton), axes)
        | {"material": list(_COLOURS).index(material)}
        for sections, side, axes, material in _parts()
    ]
    unbind = np.tile(np.eye(4), (len(joints), 1, 1))
    unbind[:, 3, :3] = -joints
    bones = list(range(len(joints)))
    glb.add(
        "skins", {"joints": bones, "inverseBindMatrices": glb.add_array(unbind.reshape(-1, 16))}
    )
    glb.add("meshes", {"name": "Mannequin", "primitives": primitives})
    armature = glb.add("nodes", {"name": "Armature", "children": [0]})
    mesh = glb.add("nodes", {"name": "Mannequin", "mesh": 0, "skin": 0})
    glb.add("scenes", {"nodes": [armature, mesh]})
    return glb


def _parts() -> Iterator[tuple[list[Section], str, tuple[Floats, Floats], str]]:
    """Each tube, its side, the axes of its radii (clockwise about its length) and its material."""
    yield from ((sections, "left", (X, Z), "Body") for sections in (_TRUNK, _HEAD))
    yield _VISOR, "left", (X, Z), "Visor"
    for side, sign in body.SIDES.items():
        for sections in (_ARM, _THUMB):
            yield sections, side, (Y, -sign * Z), side.title()
        yield _LEG, side, (X, Z), side.title()
        yield _FOOT, side, (X, -Y), side.title()


def _placed(sections: list[Section], side: str, joints: Floats, skeleton: Skeleton) -> Floats:
    """[S, 5 + J]: each section's centre, radii and skin weights."""
    index = {
        body.part(name): joint
        for joint, name in enumerate(skeleton.joint_names)
        if name.rpartition("_")[0] in ("", side)
    }
    index = {name: index[stand_in] for name, stand_in in _STAND_INS.items()} | index
    index["tip"] = index.get("toe", index["tip"])
    rows = []
    for joint, offset_mm, radii_mm, movers in sections:
        centre = joints[index[joint]] + np.array(offset_mm) * (body.SIDES[side], 1, 1) / 1000
        if sections is _FOOT:
            centre[1] += joints[index["tip"], 1] - joints[index[joint], 1]
        shares = np.bincount([index[name] for name in movers.split()], minlength=len(joints))
        rows.append([*centre, *np.array(radii_mm) / 1000, *shares / shares.sum()])
    return np.array(rows)


def _tube(glb: Glb, sections: Floats, axes: tuple[Floats, Floats]) -> dict[str, object]:
    rings = sampled(sections, np.arange((len(sections) - 1) * _ALONG + 1) / _ALONG)
    angles = np.linspace(0, 2 * np.pi, _AROUND, endpoint=False)
    circle = np.stack([np.cos(angles), np.sin(angles)], axis=-1)
    points = rings[:, None, :3] + (circle * rings[:, None, 3:5].clip(1e-4)) @ np.array(axes)
    around = np.roll(points, -1, axis=1) - np.roll(points, 1, axis=1)
    normals = unit(np.cross(unit(np.gradient(points, axis=0)), unit(around)))

    movers = np.argsort(-rings[:, 5:], axis=1)[:, :4]
    weights = np.take_along_axis(rings[:, 5:], movers, axis=1).clip(0).round(4)
    attributes = {
        "POSITION": points.reshape(-1, 3),
        "NORMAL": normals.reshape(-1, 3),
        "JOINTS_0": (movers * (weights > 0)).repeat(_AROUND, axis=0),
        "WEIGHTS_0": (weights / weights.sum(1, keepdims=True)).repeat(_AROUND, axis=0),
    }
    here = np.arange(len(rings) * _AROUND).reshape(-1, _AROUND)
    beside = np.roll(here, -1, axis=1)
    triangles = np.stack([here[:-1], here[1:], beside[1:], here[:-1], beside[1:], beside[:-1]], -1)
    return {
        "attributes": {name: glb.add_array(rows, _VERTICES) for name, rows in attributes.items()},
        "indices": glb.add_array(triangles.reshape(-1, 1), _INDICES),
    }
