import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import typer
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from gambol.cli.convert import convert
from gambol.cli.output import Output, OutputOptions
from gambol.errors import InputError
from gambol.motion.formats.gltf import Glb
from gambol.motion.motion import Motion
from motion.clips import walk


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    walk().save("walk.npy")
    app = typer.Typer()
    app.command()(convert)
    return lambda line: CliRunner().invoke(app, line, catch_exceptions=False).stdout


def test_json_reports_the_file_and_the_speed(run):
    result = json.loads(run("walk.npy out/a.bvh --fps 30 --loop --in-place --json"))
    assert result["speed_m_s"] == pytest.approx(1.1, abs=0.01)
    motion = Motion.load(result["path"])
    assert (motion.fps, len(motion)) == (30, result["frames"])
    np.testing.assert_allclose(motion.joints[0], motion.joints[-1], atol=1e-4)


def test_a_batch_becomes_numbered_files(run):
    np.save("two.npy", np.stack([walk().joints, walk().joints[::-1]]))
    assert run("two.npy a.csv").split() == ["a-001.csv", "a-002.csv"]
    assert run("two.npy b.npy --index 1 --features").split() == ["b.npy"]
    assert np.load("b.npy").shape == (79, 263)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("walk.npy ./walk.npy", "input file"),
        ("walk.npy rig.bvh --rig rig.bvh", "input file"),
        ("gone.npy a.bvh", r"gone\.npy"),
        ("gone.npy a.xyz", r"a\.xyz does not name a format"),
        ("gone.npy folder --format xyz", "xyz"),
        ("gone.npy a.gif --format bvh", "Drop --format"),
        ("gone.npy walk.npy/a.bvh", "Cannot write"),
        (f"gone.npy {'a' * 300}.bvh", "Cannot write"),
        ("gone.npy a.bvh --features", "Drop --features"),
        ("gone.npy a.bvh --fps nan", "--fps"),
        ("gone.npy a.bvh --units feet", "m, cm or mm"),
        ("gone.npy a.glb --rig rig.bvh", r"gives \.bvh"),
        ("gone.npy a.fbx", "needs Blender"),
        ("walk.npy a.mp4 --input-fps 1 --fps 1000", "over the limit"),
    ],
)
def test_wrong_commands_are_refused_and_change_nothing(run, monkeypatch, line, cause):
    monkeypatch.setenv("GAMBOL_BLENDER", "absent")
    walk().save("rig.bvh")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    with pytest.raises(InputError, match=cause):
        run(line)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_numbered_file_never_replaces_the_input(run):
    np.save("a-002.npy", np.stack([walk().joints] * 2))
    with pytest.raises(InputError, match="input file"):
        run("a-002.npy a.npy")
    assert not Path("a-001.npy").exists()


@given(st.lists(st.text(max_size=300) | st.sampled_from(["../up", "CON", "跳" * 200]), max_size=12))
def test_any_prompts_give_sorted_names_inside_the_folder(tmp_path_factory, labels):
    folder = tmp_path_factory.mktemp("out")
    output = Output(folder, OutputOptions(format="npy"), len(labels))
    paths = output.write([walk(0.1)] * len(labels), labels)
    assert paths == sorted(folder.iterdir()) and len(paths) == len(labels)
    assert not any(set(path.stem) & set('<>:"/\\|?*. ') for path in paths)


def test_prompts_become_named_clips_of_one_glb(tmp_path):
    motions = [walk(1), Motion(walk(2).joints * 0.9), walk(1)]
    Output(tmp_path / "a.glb", OutputOptions(), 3).write(motions, ["Walk.", "go: 跳", "Walk."])
    names = [clip["name"] for clip in Glb.read(tmp_path / "a.glb").tree["animations"]]
    assert names == ["Walk", "go 跳", "Walk 2"]
    second = Motion.load(tmp_path / "a.glb", index=1)
    np.testing.assert_allclose(second.joints, motions[1].joints, atol=1e-4)


@pytest.mark.parametrize(("choice", "locked"), [(None, True), (False, False)])
def test_generated_motion_is_foot_locked_by_default(tmp_path, choice, locked):
    output = Output(tmp_path / "a.npy", OutputOptions(foot_lock=choice), generated=True)
    (path,) = output.write([walk()], ["walk"])
    np.testing.assert_array_equal(
        np.load(path), (walk().foot_locked() if locked else walk()).joints
    )


def test_conversion_loads_nothing_heavy(tmp_path):
    code = (
        "import sys, gambol.cli.convert; assert 'numpy' not in sys.modules;"
        "from gambol.motion.motion import Motion; Motion.load(sys.argv[1]).save(sys.argv[2]);"
        "print({'torch', 'scipy', 'PIL'} & set(sys.modules))"
    )
    files = walk().save(tmp_path / "a.bvh"), tmp_path / "a.glb"
    assert subprocess.check_output([sys.executable, "-c", code, *files]).strip() == b"set()"


def test_the_speed_is_also_given_in_the_rigs_units(run):
    Motion(walk().joints * 100).save("rig.bvh")
    result = json.loads(run("walk.npy a.bvh --rig rig.bvh --in-place --json"))
    assert result["rig_units_per_s"] == pytest.approx(110, abs=1)


def test_many_motions_are_written_as_they_come(tmp_path, monkeypatch):
    monkeypatch.setattr("gambol.cli.output._FILES_HELD", 2)
    motion, seen = walk(1), []

    def made():
        for _ in range(5):
            seen.append(len(list(tmp_path.glob("*.npy"))))
            yield motion

    paths = Output(tmp_path, OutputOptions(format="npy"), 5).write(made(), ["walk"] * 5)
    assert seen == [0, 0, 0, 2, 2] and sorted(tmp_path.iterdir()) == paths
