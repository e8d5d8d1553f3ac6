import shutil

import pytest

from corpora import write_language_model, write_text_encoder
from running import TINY, gambol


@pytest.fixture(scope="session")
def tiny_settings(tmp_path_factory):
    """`-S` arguments that shrink the demo profile, with pretrained models of random weights."""
    encoder = tmp_path_factory.mktemp("encoder")
    write_text_encoder(encoder)
    language = write_language_model(tmp_path_factory.mktemp("language"))
    users = (
        "scene_texts.model",
        "think.model",
        "evaluate_text.judge",
        "evaluate_text.baseline.model",
    )
    models = (f"embed.model={encoder}", *(f"{setting}={language}" for setting in users))
    return [f"-S{setting}" for setting in (*TINY, *models)]


@pytest.fixture(scope="session")
def first_run(tmp_path_factory, tiny_settings):
    root = tmp_path_factory.mktemp("first") / "a workspace"
    gambol(root.parent, "init", root)
    return root, gambol(root, "run", "--profile", "demo", *tiny_settings)


@pytest.fixture(scope="session")
def trained(first_run):
    """A workspace after one run. Tests that change it take `workspace`."""
    return first_run[0]


@pytest.fixture
def workspace(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "workspace")
