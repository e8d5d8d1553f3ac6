"""Gambol's files in Blender and in the Khronos validator."""

import json
import os
import shutil
import subprocess

import numpy as np
import pytest

from gambol.errors import InputError
from gambol.motion.body import bone_names
from gambol.motion.export import Export
from gambol.motion.motion import Motion
from gambol.motion.skeleton import HUMANML3D, KIT
from motion.clips import distances, walk

pytestmark = pytest.mark.slow
needs_blender = pytest.mark.skipif(not shutil.which("blender"), reason="needs Blender")

IMPORT = """
import json, sys, bpy, numpy
vars(numpy).setdefault("bool", bool)
path = sys.argv[-1]
bpy.ops.wm.read_factory_settings(use_empty=True)
scene = bpy.context.scene
scene.render.fps = 30
if path.endswith("bvh"):
    from io_anim_bvh import import_bvh
    import_bvh.open = lambda name, mode: open(name)  # Blender 3.4 asks Python 3.11 for mode "rU".
    bpy.ops.import_anim.bvh(filepath=path, update_scene_fps=True)
else:
    (bpy.ops.import_scene.fbx if path.endswith("fbx") else bpy.ops.import_scene.gltf)(filepath=path)
rig = next(each for each in scene.objects if each.type == "ARMATURE")
first, last = map(round, rig.animation_data.action.frame_range)
frames = []
for frame in range(first, last + 1):
    scene.frame_set(frame)
    frames.append({bone.name: list(rig.matrix_world @ bone.head) for bone in rig.pose.bones})
with open(path + ".json", "w") as file:
    json.dump([scene.render.fps / scene.render.fps_base, frames], file)
"""
VALIDATE = """
const bytes = new Uint8Array(require("fs").readFileSync(process.argv[1]));
require("gltf-validator").validateBytes(bytes).then(r => console.log(JSON.stringify(r.issues)));
"""


@needs_blender
@pytest.mark.parametrize("suffix", ["glb", "bvh", "fbx"])
def test_blender_plays_it_upright_at_the_right_size_and_speed(tmp_path, suffix):
    motion = walk(2).resampled(30).foot_locked()
    path = motion.save(tmp_path / f"walk.{suffix}")
    command = [shutil.which("blender"), "-b", "--factory-startup", "--python-expr", IMPORT, "--"]
    subprocess.run([*command, path], check=True, env=os.environ | {"PATH": os.defpath})
    fps, frames = json.loads(path.with_suffix(f".{suffix}.json").read_text())
    z_up = np.array([[frame[name] for name in bone_names(HUMANML3D)] for frame in frames])
    error_m = distances(z_up[..., [0, 2, 1]] * (1, 1, -1), motion.joints).max()
    print(f"{suffix}: joints within {1000 * error_m:.3f} mm")
    assert fps == pytest.approx(30) and error_m < 0.001


@needs_blender
def test_fbx_reads_back_and_serves_as_a_rig(tmp_path):
    rig = walk(2).save(tmp_path / "rig.fbx")
    np.testing.assert_allclose(Motion.load(rig).joints, walk(2).joints, atol=1e-3)
    out = walk(1, speed_m_s=2).save(tmp_path / "out.glb", rig=rig)
    expected = walk(1, speed_m_s=2).joints
    np.testing.assert_allclose(Motion.load(out, index=0).joints, expected, atol=0.02)


@needs_blender
def test_a_damaged_fbx_is_refused(tmp_path):
    (tmp_path / "a.fbx").write_text("no")
    with pytest.raises(InputError, match=r"could not read .*a\.fbx"):
        Motion.load(tmp_path / "a.fbx")


@pytest.mark.skipif(not shutil.which("npm"), reason="needs npm")
def test_the_khronos_validator_finds_nothing(tmp_path):
    install = [shutil.which("npm"), "install", "--no-audit", "--prefix", tmp_path, "gltf-validator"]
    subprocess.run(install, check=True)
    Export(".glb").write([("a.b: c", walk()), ("跳", walk()[:1])], tmp_path / "two.glb")
    kit = walk(skeleton=KIT).save(tmp_path / "kit.glb", fps=60, loop=True)
    rigged = walk().save(tmp_path / "rigged.glb", rig=kit)
    for path in (tmp_path / "two.glb", kit, rigged):
        issues = json.loads(subprocess.check_output(["node", "-e", VALIDATE, path], cwd=tmp_path))
        assert issues["numErrors"] == issues["numWarnings"] == 0, issues["messages"]


@needs_blender
def test_fbx_holds_several_clips(tmp_path):
    clips = [("amble", walk(1)), ("hurry", walk(2, speed_m_s=2))]
    Export(".fbx").write(clips, tmp_path / "two.fbx")
    for index, (_, motion) in enumerate(clips):
        again = Motion.load(tmp_path / "two.fbx", index=index)
        np.testing.assert_allclose(again.joints, motion.joints, atol=1e-3)
