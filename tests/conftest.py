import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from filelock import FileLock
from hypothesis import settings

from corpora import prepare, write_language_model, write_text_encoder
from gambol.data.corpus import Corpus
from gambol.data.starter.corpus import write_starter_corpus
from gambol.files import read_json, write_json
from running import TINY, gambol

os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
# Tests compare bit for bit. Those of the GPU and of bfloat16 ask for it themselves.
os.environ |= {"GAMBOL_DEVICE": "cpu", "GAMBOL_PRECISION": "float32"}
# A shell that points at a team's store must not receive the tests' runs.
os.environ.pop("GAMBOL_STORE", None)
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the real reference data in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def starter(tmp_path_factory):
    """The synthetic corpus, with one clip and its mirror of each action in each split."""
    folder = tmp_path_factory.mktemp("starter") / "corpus"
    write_starter_corpus(folder, clips_per_action=3, seed=0)
    return folder


@pytest.fixture(scope="session")
def corpus(starter, tmp_path_factory):
    artifacts = tmp_path_factory.mktemp("artifacts")
    prepare(starter, artifacts)
    return Corpus(artifacts)


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory):
    """The same for all of pytest-xdist's workers."""
    own = tmp_path_factory.getbasetemp()
    return own.parent if "PYTEST_XDIST_WORKER" in os.environ else own


@pytest.fixture(scope="session")
def tiny_settings(shared_folder):
    """`-S` arguments that shrink the demo profile, with pretrained models of random weights."""
    encoder, language = shared_folder / "encoder", shared_folder / "language"
    with FileLock(shared_folder / "models.lock"):
        for folder, write in ((encoder, write_text_encoder), (language, write_language_model)):
            if not folder.exists():
                folder.mkdir()
                write(folder)
    users = (
        "scene_texts.model",
        "think.model",
        "evaluate_text.judge",
        "evaluate_text.baseline.model",
    )
    models = (f"embed.model={encoder}", *(f"{setting}={language}" for setting in users))
    return [f"-S{setting}" for setting in (*TINY, *models)]


@pytest.fixture(scope="session")
def first_run(shared_folder, tiny_settings):
    root, said = shared_folder / "first" / "a workspace", shared_folder / "first.json"
    with FileLock(shared_folder / "first.lock"):
        if not said.exists():
            gambol(shared_folder, "init", root)
            result = gambol(root, "run", "--profile", "demo", *tiny_settings)
            write_json(said, {"stdout": result.stdout, "stderr": result.stderr})
    return root, SimpleNamespace(**read_json(said))


@pytest.fixture(scope="session")
def trained(first_run):
    """A workspace after one run. Tests that change it take `workspace`."""
    return first_run[0]


@pytest.fixture
def workspace(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "workspace")
