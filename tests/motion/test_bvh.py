import re

import numpy as np
import pybvh
import pytest

from gambol.errors import InputError
from gambol.motion.body import bone_names
from gambol.motion.features import face_forward
from gambol.motion.formats.bvh import open_bvh
from gambol.motion.motion import Motion
from gambol.motion.skeleton import HUMANML3D, KIT
from motion.clips import bvh_joints, degrees_between, distances, walk

NAMES = bone_names(HUMANML3D)


def read_bvh(path):
    with open_bvh(path) as file:
        return file.first_block()


@pytest.fixture
def path(tmp_path):
    return walk().save(tmp_path / "walk.bvh")


def test_an_independent_reader_gets_the_published_clip_back(tmp_path, shared_data):
    motion = Motion.load(shared_data / "reference" / "012314.joints.npy")
    joints = bvh_joints(motion.save(tmp_path / "a.bvh"), NAMES)
    assert distances(joints, motion.joints).mean() < 1e-4


@pytest.mark.parametrize("skeleton", [HUMANML3D, KIT])
def test_an_export_reads_back(tmp_path, skeleton):
    motion = walk(skeleton=skeleton)
    path = motion.save(tmp_path / "a.BVH")
    again = Motion.load(path)
    assert (again.skeleton, again.fps) == (skeleton, skeleton.fps)
    np.testing.assert_allclose(again.joints, motion.joints, atol=1e-4)


def test_the_rest_pose_is_an_upright_t(path):
    bvh = pybvh.read_bvh_file(path)
    offsets = {node.name: node.offset for node in bvh.nodes}
    directions = {"LeftHand": (1, 0, 0), "RightForeArm": (-1, 0, 0), "LeftLeg": (0, -1, 0)}
    for name, direction in directions.items():
        assert degrees_between(offsets[name], np.array(direction)) < 0.01
    assert offsets["Neck"][1] > 0.2 and offsets["LeftToeBase"][2] > 0.1


@pytest.mark.parametrize(("name", "frames"), [("cgspeed", 343), ("iclone", 171)])
def test_real_files_are_parsed_as_pybvh_does(shared_data, name, frames):
    path = shared_data / "bvh" / f"{name}_02_01.bvh"
    animation = read_bvh(path)
    assert len(animation) == frames
    np.testing.assert_allclose(
        animation.positions, bvh_joints(path, animation.rig.names), atol=1e-6
    )


def test_both_real_files_are_the_same_walk(shared_data):
    first, second = (Motion.load(p).resampled(20) for p in (shared_data / "bvh").glob("*.bvh"))
    assert len(first) == len(second) == 57
    bones = [HUMANML3D.bones(face_forward(m.joints, HUMANML3D)) for m in (first, second)]
    # The two characters have different proportions, so bones are compared by direction.
    assert degrees_between(*bones).mean() < 10


def test_position_channels_replace_the_offset_and_orders_differ(tmp_path):
    (tmp_path / "a.bvh").write_text(
        "HIERARCHY\nROOT A {\nOFFSET 0 9 0\nCHANNELS 4 Yrotation Xposition Yposition Zposition\n"
        "JOINT Bip01 B\n{\nOFFSET 5 0 0\nCHANNELS 5 Xposition Yposition Zposition Xrotation "
        "Zrotation\nJOINT C\n{\nOFFSET 1 0 0\n}\n}\n}\nMOTION\nFrames: 1\nFrame Time: .1\n"
        "90 0 1 0 2 0 0 90 90"
    )
    positions = read_bvh(tmp_path / "a.bvh").positions[0]
    np.testing.assert_allclose(positions, [(0, 1, 0), (0, 1, -2), (1, 1, -2)], atol=1e-12)


def test_a_leading_t_pose_is_dropped(path, caplog):
    caplog.set_level("INFO")
    path.write_text(re.sub(r"(Frame Time.*\n)", r"\g<1>" + "0 " * 69 + "\n", path.read_text()))
    np.testing.assert_allclose(Motion.load(path).joints, walk().joints, atol=1e-4)
    assert "first frame" in caplog.text


def test_a_cut_off_file_keeps_its_complete_rows(path, caplog):
    path.write_text(path.read_text()[:-200], encoding="utf-16", newline="\r\n")
    assert len(Motion.load(path)) == 79
    assert "promises 80" in caplog.text


def test_a_broken_row_is_refused_by_line(path):
    lines = path.read_text().splitlines()
    lines[-5] = lines[-5].replace(" ", " nan ", 1)
    path.write_text("\n".join(lines))
    with pytest.raises(InputError, match=f"line {len(lines) - 4}"):
        Motion.load(path)


def test_a_wrong_rate_can_be_overridden(path):
    path.write_text(path.read_text().replace("Time: 0.05", "Time: 0"))
    with pytest.raises(InputError, match="--input-fps"):
        Motion.load(path)
    assert Motion.load(path, fps=40).seconds == 2


@pytest.mark.parametrize("kept", [0, 12, 300, 2500])
def test_a_cut_off_hierarchy_is_refused(path, kept):
    path.write_text(path.read_text()[:kept])
    with pytest.raises(InputError, match=r"walk\.bvh"):
        Motion.load(path)
