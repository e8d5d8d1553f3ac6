import zipfile

import numpy as np
import pytest
import typer
from typer.testing import CliRunner

from gambol.cli.corpus import corpus
from gambol.data.cmu import build_cmu_corpus, session_of
from gambol.data.humanml import HumanMLFolder
from gambol.errors import InputError
from gambol.motion.motion import Motion
from motion.clips import walk

# Each take is 240 frames at a stated 120 fps. Subject 79 was captured at 60.
INDEX = {
    "000001": "CMU/02/02_01_poses.npy,10,40",
    "000002": "CMU/79/79_01_poses.npy,10,40",
    "000003": "CMU/18_19_rory/18_01_poses.npy,0,40",
    "000004": "CMU/03/03_01_poses.npy,0,40",
    "000005": "CMU/04/04_01_poses.npy,0,40",
    "000006": "KIT/3/02_01_poses.npy,0,40",
}


@pytest.fixture
def sources(tmp_path):
    (tmp_path / "bvh/002").mkdir(parents=True)
    for name in ("002/02_01", "79_01", "19_01"):
        walk(2).save(tmp_path / f"bvh/{name}.bvh", fps=120)
    (tmp_path / "bvh/03_01.bvh").touch()
    (tmp_path / "repo/HumanML3D").mkdir(parents=True)
    rows = [f"./pose_data/{row},{name}.npy" for name, row in INDEX.items()]
    header = "source_path,start_frame,end_frame,new_name"
    (tmp_path / "repo/index.csv").write_text("\n".join([header, *rows]))
    with zipfile.ZipFile(tmp_path / "repo/HumanML3D/texts.zip", "w") as archive:
        for name in INDEX:
            archive.writestr(f"texts/{name}.txt", "left#left/ADV#0.0#0.0")
            archive.writestr(f"texts/M{name}.txt", "right#right/ADV#0.0#0.0")
    return tmp_path / "bvh", tmp_path / "repo", tmp_path / "out"


def test_the_command_writes_a_corpus_that_ingest_reads(sources):
    app, out = typer.Typer(), sources[2]
    app.command()(corpus)
    result = CliRunner().invoke(app, ["cmu", *map(str, sources)], catch_exceptions=False)
    assert "lacks 1 " in result.stderr and "03_01.bvh is empty" in (out / "skipped.txt").read_text()
    dataset = HumanMLFolder(out)
    assert set(dict(dataset.clips())) == {m + f"00000{n}" for m in ("", "M") for n in (1, 2, 3)}
    assert {c.text for c in dataset.captions if c.clip[0] == "M"} == {"right"}
    full_speed, half_speed = (Motion.load(out / f"new_joints/00000{n}.npy").joints for n in (1, 2))
    np.testing.assert_allclose(full_speed[..., 1], walk(2).joints[10:, :, 1], atol=1e-3)
    np.testing.assert_allclose(half_speed[::2, :, 1], walk(2).joints[5:20, :, 1], atol=1e-3)


def test_wrong_folders_are_refused_and_nothing_is_replaced(sources):
    bvh, repo, out = sources
    with pytest.raises(InputError, match="in use"):
        build_cmu_corpus(bvh, repo, bvh)
    with pytest.raises(InputError, match=r"index\.csv"):
        build_cmu_corpus(repo, bvh, out)
    with pytest.raises(InputError, match="none of the recordings"):
        build_cmu_corpus(repo, repo, out)
    (repo / "HumanML3D/texts.zip").write_text("cut")
    with pytest.raises(InputError, match="damaged"):
        build_cmu_corpus(bvh, repo, out)
    assert not out.exists()


def test_takes_that_cmu_lists_twice_share_a_split(shared_data):
    for row in (shared_data / "cmu-captioned/index.csv").read_text().splitlines()[1:]:
        first, second = (tuple(map(int, name.split("_"))) for name in row.split(",")[1:3])
        assert session_of(first) == session_of(second)
