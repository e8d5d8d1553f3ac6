import re
import shutil

import pytest

from corpora import ROOT, profile
from gambol.errors import InputError
from gambol.workspace.configuring import configure
from gambol.workspace.workspace import Workspace


@pytest.fixture
def workspace(tmp_path):
    shutil.copytree(ROOT / "profiles", tmp_path / "workspace/profiles")
    shutil.copy(ROOT / "profiles/demo.yaml", tmp_path / "workspace/params.yaml")
    return Workspace(tmp_path / "workspace")


def test_a_profile_comes_first_and_the_file_is_kept_without_one(workspace, starter):
    params = configure(
        workspace, "CPU", starter, "act", ["act.steps=7", "act.learning_rate = 1e-4"]
    )
    assert (params.act.steps, params.act.learning_rate, params.vqvae) == (
        7,
        1e-4,
        profile("cpu").vqvae,
    )
    assert configure(workspace) == params
    assert str(starter.parent) not in (workspace.root / "params.yaml").read_text()


def test_a_profile_keeps_the_users_data_and_generators(workspace, starter):
    configure(workspace, data=starter, assignments=["generators.mine.path=mine:Mine"])
    params = configure(workspace, "paper")
    assert (params.ingest.data, params.generators["mine"].path) == ("data/raw/corpus", "mine:Mine")
    assert configure(workspace, "demo").ingest.data == "data/raw/starter"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_params_as_windows_saves_them(workspace, encoding):
    path, clean = workspace.root / "params.yaml", configure(workspace)
    path.write_bytes(f"# café\n{path.read_text()}".replace("\n", "\r\n").encode(encoding))
    assert configure(workspace) == clean
    assert path.read_text("utf-8").startswith("# café")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"assignments": ["act.stpes=3"]}, "no setting act.stpes. Did you mean act.steps?"),
        ({"assignments": ["act.steps=many"]}, "act.steps: input should be a valid integer"),
        ({"assignments": ["act.steps=0"]}, "act.steps: input should be greater than 0"),
        ({"assignments": ["act.heads=5"]}, "multiple of twice 5 heads"),
        ({"assignments": ["act.steps"]}, "-S takes key=value"),
        ({"assignments": ["act.betas=[0.9,"]}, "not valid YAML"),
        ({"assignments": ["ingest.data=/etc"]}, "no folder in data/raw"),
        ({"assignments": ["ingest.data=data/raw/none"]}, "There is no folder"),
        ({"assignments": ["generators.a;b.path=a:B"]}, "must be a new name"),
        ({"assignments": ["generators.mine.paht=a:B"]}, "Did you mean generators.mine.path?"),
        ({"profile": "gpu"}, "Choose from cpu, demo, paper"),
        ({"profile": "cpu"}, "Add --data DIR"),
        ({"systems": "act,dance"}, "no system 'dance'"),
        ({"data": ROOT / "nowhere"}, "There is no folder"),
        ({"data": ROOT / "docs"}, "has no new_joints"),
    ],
)
def test_a_wrong_request_changes_nothing(workspace, arguments, message):
    before = (workspace.root / "params.yaml").read_bytes()
    with pytest.raises(InputError) as error:
        configure(workspace, **arguments)
    assert message in str(error.value)
    assert (workspace.root / "params.yaml").read_bytes() == before


def test_a_misspelling_in_the_file_is_named(workspace):
    path = workspace.root / "params.yaml"
    path.write_text(path.read_text().replace("guidance:", "guidence:"))
    with pytest.raises(InputError, match=r"no setting act\.guidence. Did you mean act\.guidance"):
        configure(workspace)


def test_bringing_data_follows_its_source_and_replaces_nothing_else(workspace, starter, tmp_path):
    own = workspace.root / "data/raw/mocap"
    shutil.copytree(starter, own)
    source = shutil.copytree(starter, tmp_path / "mocap")
    (source / "texts/run_000.txt").write_text("first")
    copy = workspace.root / configure(workspace, data=source).ingest.data
    assert copy != own
    (source / "texts/run_000.txt").write_text("second")
    (source / "val.txt").unlink()
    assert workspace.root / configure(workspace, data=source).ingest.data == copy
    assert (copy / "texts/run_000.txt").read_text() == "second"
    assert not (copy / "val.txt").exists()
    assert (own / "val.txt").exists()
    assert workspace.root / configure(workspace, data=own).ingest.data == own


def test_two_runs_do_not_share_a_workspace(workspace):
    with workspace.locked(), pytest.raises(InputError, match="Another run"), workspace.locked():
        pass


def test_the_manual_explains_every_setting():
    def keys(values):
        for key, value in values.items():
            yield key
            yield from keys(value) if isinstance(value, dict) else ()

    manual = "".join((ROOT / f"docs/{page}.md").read_text() for page in ("settings", "physics"))
    assert {
        key for key in keys(profile().model_dump()) if not re.search(rf"[`.]{key}`", manual)
    } == set()
