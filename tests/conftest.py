import os
from pathlib import Path

import pytest
from hypothesis import settings

from corpora import prepare
from gambol.data.corpus import Corpus
from gambol.data.starter.corpus import write_starter_corpus

os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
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
