"""BVH files from other people's rigs."""

import itertools
import re

import numpy as np
import pybvh
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gambol.errors import InputError
from gambol.motion import limits
from gambol.motion.body import bone_names, leg_length
from gambol.motion.features import face_forward, features_to_joints
from gambol.motion.formats import bvh
from gambol.motion.motion import Motion
from gambol.motion.skeleton import HUMANML3D
from motion.clips import degrees_between, distances, posed, walk

LIMB_BONES = np.array([4, 5, 7, 8, 18, 19, 20, 21]) - 1
WALK = walk(2)


def as_mixamo(path):
    path.write_text(re.sub(r"(ROOT|JOINT) ", r"\1 mixamorig:", path.read_text()))
    return path


def unnamed(text):
    numbers = itertools.count()
    return re.sub(r"(ROOT|JOINT) .*", lambda line: f"{line[1]} bone{next(numbers)}", text)


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    return as_mixamo(WALK.save(tmp_path_factory.mktemp("rig") / "a.bvh")).read_text()


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("takes") / "take.bvh"


def load(path, text, **options):
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return Motion.load(path, **options)


@pytest.mark.parametrize("name", ["cgspeed", "iclone"])
@pytest.mark.parametrize("rename", [str, unnamed])
def test_real_rigs_give_the_corpus_walk(path, shared_data, name, rename):
    features = np.load(shared_data / "reference" / "012181.official.npy")
    theirs = features_to_joints(features, HUMANML3D)
    motion = load(path, rename((shared_data / "bvh" / f"{name}_02_01.bvh").read_text()))
    ours = face_forward(motion.resampled(20).joints[: len(theirs)], HUMANML3D)
    angles = degrees_between(HUMANML3D.bones(ours), HUMANML3D.bones(theirs))
    assert angles[:, LIMB_BONES].mean(0).max() < 8
    travel = [distances(joints[0, 0], joints[-1, 0]) for joints in (ours, theirs)]
    assert travel[0] == pytest.approx(travel[1], rel=0.1)


@pytest.mark.parametrize("left_first", [True, False])
def test_unnamed_limbs_are_found_by_shape_on_their_own_sides(path, left_first, caplog):
    caplog.set_level("INFO")
    angles = {"left_knee": (40, 0, 0), "right_shoulder": (0, 0, -60), "pelvis": (0, 170, 0)}
    joints = posed(angles, 5)
    text = Motion(joints).save(path).read_text()
    if not left_first:
        # A reflection that keeps the order of the bones puts the right limbs first.
        head, rows = text.split("Frame Time: 0.05\n")
        flips = [
            -1 if channel in ("Xposition", "Yrotation", "Zrotation") else 1
            for channel in re.findall(r"[XYZ](?:position|rotation)", head)
        ]
        head = re.sub(r"OFFSET (\S+)", lambda x: f"OFFSET {-float(x[1])}", head)
        rows = [" ".join(map(str, row)) for row in np.loadtxt(rows.splitlines()) * flips]
        text = "\n".join([head + "Frame Time: 0.05", *rows])
    ours = load(path, unnamed(text)).joints[0]
    raised, bent = (21, 7) if left_first else (20, 8)
    assert "by their shape" in caplog.text
    assert (ours[:, 1].argmax(), 7 + ours[7:9, 1].argmax()) == (raised, bent)


@pytest.mark.parametrize(("scale", "unit"), [(1, "metres"), (120, "centimetres"), (39, "no known")])
def test_a_rig_of_any_size_is_fitted_unless_its_unit_is_given(path, text, scale, unit, caplog):
    caplog.set_level("INFO")
    path.write_text(text)
    pybvh.read_bvh_file(path).scale(scale).write(path)
    np.testing.assert_allclose(Motion.load(path).joints, WALK.joints, atol=0.01)
    assert unit in caplog.text and "20 fps" in caplog.text
    kept = leg_length(Motion.load(path, units="cm").joints, HUMANML3D)
    assert kept == pytest.approx(0.821 * scale / 100, rel=1e-3)


def test_a_static_root_moves_and_turns_the_body(path, text):
    root = "ROOT World\n{\nOFFSET 3 0 0\nCHANNELS 1 Yrotation\nJOINT"
    head, rows = text.replace("ROOT", root).replace("MOTION", "}\nMOTION").split("0.05\n")
    motion = load(path, head + "0.05\n" + "".join(f"90 {row}\n" for row in rows.splitlines()))
    expected = WALK.joints[..., ::-1] * (1, 1, -1) + (3, 0, 0)
    np.testing.assert_allclose(motion.joints, expected, atol=0.01)


def test_no_end_sites_and_a_bone_of_no_length(path, text):
    text = re.sub(r"End Site\s+{[^}]*}", "", text)
    text = re.sub(r"(Spine2\s+{\s+OFFSET).*", r"\1 0 0 0", text)
    bones = HUMANML3D.bones(load(path, text).joints), HUMANML3D.bones(WALK.joints)
    assert degrees_between(*bones)[:, LIMB_BONES].max() < 0.1


@pytest.mark.parametrize("fps", [30, 60, 120])
def test_any_rate_keeps_the_duration(path, fps):
    motion = Motion.load(as_mixamo(WALK.save(path, fps=fps)))
    assert motion.fps == fps
    # At 30 fps, no frame falls on the last one at 20.
    assert motion.seconds == WALK.seconds
    np.testing.assert_allclose(motion.resampled(20).joints[:-1], WALK.joints[:-1], atol=0.01)


def test_a_t_pose_that_blends_away_is_dropped(path):
    head, rows = WALK.save(path, fps=120).read_text().split("Frame Time: 0.00833333333\n")
    first = np.loadtxt(rows.splitlines()[:1])
    lead = "".join(" ".join(map(str, share * first)) + "\n" for share in (0, 0.4, 0.7))
    assert len(load(path, f"{head}Frame Time: 0.008333\n{lead}{rows}")) == 240


@given(block=st.integers(12, 45), kept=st.integers(20, 40), cut=st.booleans())
def test_blocks_of_any_size_give_the_same_frames(path, text, block, kept, cut):
    lines = text.splitlines()
    start = len(lines) - len(WALK)
    damaged = "\n".join(lines[: start + kept] + [lines[-1][:99]] * cut)
    whole = load(path, damaged).joints
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(bvh, "_BLOCK_BONE_FRAMES", block * len(bone_names(HUMANML3D)))
        np.testing.assert_allclose(Motion.load(path).joints, whole, atol=1e-4)
    assert len(whole) == kept


@given(
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    newline=st.sampled_from(["\n", "\r\n", "\r", " \n\n"]),
    space=st.sampled_from([" ", "\t", "  "]),
    point=st.sampled_from(".,"),
)
def test_however_the_text_is_saved(path, text, encoding, newline, space, point):
    saved = text.replace("Neck", "Nuque_é").replace(" ", space).replace(".", point)
    motion = load(path, saved.strip().replace("\n", newline).encode(encoding))
    np.testing.assert_allclose(motion.joints, WALK.joints, atol=0.01)


@given(place=st.floats(0, 1), span=st.integers(0, 300), noise=st.binary(max_size=8))
def test_damage_anywhere_is_read_or_refused_by_name(path, text, place, span, noise):
    start = int(place**3 * len(text))
    try:
        load(path, text[:start].encode() + noise + text[start + span :].encode())
    except InputError as error:
        assert "take.bvh" in str(error)


def test_what_is_no_person_is_refused(path, text):
    down = {"pelvis": (90, 0, 0), "left_shoulder": (0, -90, 0), "right_shoulder": (0, 90, 0)}
    pose = posed(down | dict.fromkeys(("left_hip", "right_hip"), (-90, 0, 0)), 1)[0]
    offsets = dict(zip(bone_names(HUMANML3D)[1:], HUMANML3D.bones(pose), strict=True))
    head = re.sub(
        r"(JOINT mixamorig:(\w+)\s+{\s+OFFSET).*",
        lambda bone: " ".join([bone[1], *map(str, offsets[bone[2]])]),
        text.split("MOTION")[0],
    )
    with pytest.raises(InputError, match="four legs"):
        load(path, f"{head}MOTION\nFrames: 1\nFrame Time: 0.05\n{'0 ' * 69}")
    crane = "ROOT Base {\nCHANNELS 1 Yrotation\nJOINT Boom {\nOFFSET 0 5 0\n}\n}\n"
    with pytest.raises(InputError, match="no bone for left_hip"):
        load(path, f"HIERARCHY\n{crane}MOTION\nFrames: 1\nFrame Time: 0.05\n0")


def test_empty_and_oversized_files_are_refused_unread(path, text, monkeypatch):
    with pytest.raises(InputError, match="is empty"):
        load(path, "")
    with pytest.raises(InputError, match="500,000 frames"):
        load(path, text.replace("Frames: 40", "Frames: 500001"))
    monkeypatch.setattr(limits, "MAX_BVH_BYTES", 1000)
    with pytest.raises(InputError, match="over the limit"):
        load(path, text)
