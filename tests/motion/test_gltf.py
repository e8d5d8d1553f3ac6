import json
import struct

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from gambol.errors import InputError
from gambol.motion.formats.gltf import Glb
from gambol.motion.motion import Motion
from gambol.motion.skeleton import HUMANML3D, KIT
from motion.clips import walk


def tree(path):
    content = path.read_bytes()
    return json.loads(content[20 : 20 + struct.unpack_from("<I", content, 12)[0]])


@pytest.mark.parametrize("skeleton", [HUMANML3D, KIT])
def test_an_export_reads_back(tmp_path, skeleton):
    motion = walk(skeleton=skeleton)
    again = Motion.load(motion.save(tmp_path / "a.glb"))
    assert (again.skeleton, again.fps) == (skeleton, skeleton.fps)
    np.testing.assert_allclose(again.joints, motion.joints, atol=1e-4)


def test_the_mannequin_stands_on_the_floor_with_its_faces_outwards(tmp_path):
    glb = Glb.read(walk().save(tmp_path / "a.glb"))
    heights = []
    for part in glb.tree["meshes"][0]["primitives"]:
        points = glb.array(part["attributes"]["POSITION"])
        triangles = points[glb.array(part["indices"]).astype(int).reshape(-1, 3)]
        assert np.linalg.det(triangles - points.mean(0)).sum() > 0  # Six times the volume.
        heights += [points[:, 1].min(), points[:, 1].max()]
    assert abs(min(heights)) < 0.005 and 1.6 < max(heights) < 1.85


def test_a_character_keeps_its_mesh_clips_size_and_facing(tmp_path):
    glb = Glb.read(walk().save(tmp_path / "walk.glb"))
    matrix = np.diag([0.5, 0.5, 0.5, 1])
    matrix[:3, :3] @= Rotation.from_euler("y", 180, degrees=True).as_matrix()
    next(n for n in glb.tree["nodes"] if n["name"] == "Armature")["matrix"] = list(matrix.T.flat)
    glb.tree["nodes"][20]["children"] = [glb.add("nodes", {"name": "Sword"})]
    glb.tree["extras"] = {"studio": "ours"}
    glb.write(tmp_path / "hero.glb")

    out = walk().save(tmp_path / "out" / "walk.glb", rig=tmp_path / "hero.glb")
    before, after = tree(tmp_path / "hero.glb"), tree(out)
    assert all(after[key] == before[key] for key in ("meshes", "nodes", "skins", "extras"))
    assert Glb.read(out).binary.startswith(glb.binary)
    assert [clip["name"] for clip in after["animations"]] == ["walk 2", "walk"]
    expected = walk().joints * (-0.5, 0.5, -0.5)
    np.testing.assert_allclose(Motion.load(out, index=0).joints, expected, atol=0.01)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda tree: tree.pop("skins"), "no skinned character"),
        (lambda tree: tree["nodes"][3].update(children=[22]), "limit"),
        (lambda tree: tree["nodes"][0].update(scale=[1, -1, 1]), "mirrored"),
        (lambda tree: tree["accessors"][-1].update(count=10**9), "damaged"),
        (lambda tree: tree.update(images=[{"uri": "skin.png"}]), "links to other files"),
        (lambda tree: tree.pop("animations"), "no animation"),
    ],
)
def test_unusable_files_are_refused(tmp_path, damage, cause):
    glb = Glb.read(walk().save(tmp_path / "a.glb"))
    damage(glb.tree)
    glb.write(tmp_path / "a.glb")
    with pytest.raises(InputError, match=rf"a\.glb.*{cause}"):
        Motion.load(tmp_path / "a.glb")
