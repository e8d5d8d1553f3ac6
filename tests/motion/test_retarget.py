import json
import re

import numpy as np
import pybvh
import pytest

from gambol.errors import InputError
from gambol.evaluation.feet import skating_ratio
from gambol.motion.body import bone_names
from gambol.motion.motion import Motion
from gambol.motion.skeleton import HUMANML3D, KIT
from motion.clips import bvh_joints, degrees_between, walk

OURS = ("UpLeg", "Leg", "Foot", "ToeBase", "Arm", "ForeArm", "Hand")
LIMB_JOINTS = [1, 4, 7, 10, 16, 18, 20]
DIALECTS = [
    ("mixamorig:{Side}{}", OURS),
    ("Bip01 {S} {}", ("Thigh", "Calf", "Foot", "Toe0", "UpperArm", "Forearm", "Hand")),
    ("{}.{S}", ("thigh", "shin", "foot", "toe", "upper_arm", "forearm", "hand")),
    ("{}_{s}", ("thigh", "calf", "foot", "ball", "upperarm", "lowerarm", "hand")),
    ("{S}_{}", ("Hip", "Knee", "Ankle", "Foot", "Shoulder", "Elbow", "Wrist")),
    ("{s}{}", ("femur", "tibia", "foot", "toes", "humerus", "radius", "wrist")),
]


def renamed_rig(tmp_path, pattern, parts):
    path = walk().save(tmp_path / "rig.bvh")
    text = path.read_text().replace("Shoulder", "Collar")
    for side in ("Left", "Right"):
        for ours, theirs in zip(OURS, parts, strict=True):
            name = pattern.format(theirs, Side=side, S=side[0], s=side[0].lower())
            text = re.sub(f"JOINT {side}{ours}\n", f"JOINT {name}\n", text)
    path.write_text(text)
    return path


def assert_same_limbs(theirs, motion, degrees):
    """`theirs` is [T, 7, 3]: the left hip, knee, ankle, toe, shoulder, elbow and wrist."""
    ours = motion.joints[:, LIMB_JOINTS]
    errors = degrees_between(np.diff(theirs, axis=1), np.diff(ours, axis=1))
    assert errors[:, [0, 1, 4, 5]].mean(0).max() < degrees


@pytest.mark.parametrize(("pattern", "parts"), DIALECTS)
def test_common_bone_names_are_recognised(tmp_path, pattern, parts):
    folded = Motion.load(renamed_rig(tmp_path, pattern, parts))
    np.testing.assert_allclose(folded.joints, walk().joints, atol=0.01)


def test_missing_bones_are_named_and_a_map_finds_them(tmp_path):
    rig = renamed_rig(tmp_path, "{Side}{}", (*OURS[:-1], "Paw"))
    # A long tail keeps the limbs from being found by their shape.
    tail = (
        "JOINT Tail\n{\nOFFSET 0 0 -0.8\nCHANNELS 3 Zrotation Xrotation Yrotation\n}\nJOINT Spine\n"
    )
    text = rig.read_text().replace("JOINT Spine\n", tail)
    rig.write_text(re.sub(r"(?m)^(-?\d\S* ){30}", r"\g<0>0 0 0 ", text))
    with pytest.raises(InputError, match=r"rig\.bvh has no bone for left_wrist, right_wrist"):
        walk().save(tmp_path / "out.bvh", rig=rig)
    bone_map = tmp_path / "map.json"
    bone_map.write_text(json.dumps({"left_wrist": "LeftPaw", "right_wrist": "RightPaw"}))
    out = walk().save(tmp_path / "out.bvh", rig=rig, bone_map=bone_map)
    np.testing.assert_allclose(bvh_joints(out, ["LeftPaw"])[:, 0], walk().joints[:, 20], atol=0.01)
    for wrong in ('{"left_wrist": "Nope"}', '{"tail": "Hips"}', "[1]", "{"):
        bone_map.write_text(wrong)
        with pytest.raises(InputError, match=r"map\.json"):
            Motion.load(rig, bone_map=bone_map)


def test_a_z_up_rig_in_centimetres_reads_the_same_and_keeps_its_axes(tmp_path):
    source = pybvh.read_bvh_file(renamed_rig(tmp_path, *DIALECTS[0]))
    source.scale(100).reorient_world_up("+z").write(tmp_path / "z.bvh")
    heights = walk().joints[..., 1]
    np.testing.assert_allclose(Motion.load(tmp_path / "z.bvh").joints[..., 1], heights, atol=0.01)
    out = walk().save(tmp_path / "out.bvh", rig=tmp_path / "z.bvh")
    np.testing.assert_allclose(bvh_joints(out, ["Head"])[:, 0, 2], 100 * heights[:, 15], atol=1)


@pytest.mark.parametrize(
    ("name", "pattern", "parts"),
    [
        ("cgspeed", "Left{}", OURS),
        (
            "iclone",
            "CC_Base_L_{}",
            ("Thigh", "Calf", "Foot", "ToeBase", "Upperarm", *DIALECTS[1][1][5:]),
        ),
    ],
)
def test_a_walk_plays_on_a_real_rig(tmp_path, shared_data, name, pattern, parts):
    rig, motion = shared_data / "bvh" / f"{name}_02_01.bvh", walk().foot_locked()
    out = motion.save(tmp_path / "out.bvh", rig=rig)
    assert out.read_text().split("MOTION")[0] == rig.read_text().split("MOTION")[0]
    theirs = bvh_joints(out, [pattern.format(part) for part in parts])
    assert_same_limbs(theirs, motion, degrees=8)
    toe = theirs[:, 3] * 0.821 / np.linalg.norm(np.diff(theirs[0, :3], axis=0), axis=-1).sum()
    planted = np.linalg.norm(np.diff(motion.joints[:, 10], axis=0), axis=-1) < 0.001
    assert planted.sum() > 15
    assert np.linalg.norm(np.diff(toe, axis=0), axis=-1)[planted].mean() < 0.003
    assert -0.01 < toe[:, 1].min() < 0.04


def test_a_short_legged_character_takes_short_steps(tmp_path):
    rig = tmp_path / "rig.bvh"
    rig.write_text(walk().save(rig).read_text().replace("-0.392000", "-0.150000"))
    motion = walk().foot_locked()
    joints = bvh_joints(motion.save(tmp_path / "out.bvh", rig=rig), bone_names(HUMANML3D))
    assert np.ptp(joints[:, 0, 2]) / np.ptp(motion.joints[:, 0, 2]) == pytest.approx(
        0.705, abs=0.02
    )
    assert skating_ratio(joints / 0.705, HUMANML3D, 20) < 0.1 and joints[..., 1].min() > -0.01


def test_a_kit_motion_plays_on_a_rig(tmp_path):
    out = walk(skeleton=KIT).save(tmp_path / "out.bvh", rig=walk().save(tmp_path / "rig.bvh"))
    theirs = bvh_joints(out, [f"Left{part}" for part in OURS])
    assert_same_limbs(theirs, walk().resampled(12.5), degrees=8)
