"""A schedule, its gate and a sweep, on a phrase book that is quick to train and easy to spoil."""

import json
import shutil

import pytest

from gambol.data.starter.corpus import write_starter_corpus
from gambol.storage.registry import Registry
from team import FINAL, commit, eventually, local_team

pytestmark = pytest.mark.slow

GENERATOR = '''
import json

import numpy as np

from gambol.models.generator import Generator


class Echo(Generator):
    """Plays the training clip whose caption shares most words. Spoilt, it plays one for all."""

    @classmethod
    def train(cls, context, corpus, options, checkpoint):
        samples = corpus.samples("train")[: 1 if options.get("spoilt") else None]
        np.savez(context.folder / "clips.npz", *(each.features for each in samples))
        texts = [each.captions[0].text for each in samples]
        (context.folder / "texts.json").write_text(json.dumps(texts))

    def __init__(self, context):
        self.clips = list(np.load(context.folder / "clips.npz").values())
        texts = json.loads((context.folder / "texts.json").read_text())
        self.words = [set(text.split()) for text in texts]

    def generate(self, requests):
        shared = ([len(w & set(r.text.split())) for w in self.words] for r in requests)
        return [self.clips[np.argmax(each)] for each in shared]
'''


@pytest.fixture(scope="module")
def team(tmp_path_factory, tiny_settings):
    root = tmp_path_factory.mktemp("retraining") / "team"
    own = [
        "generators.echo.path=echo:Echo",
        "evaluator.steps=150",
        "evaluator.width=32",
        "evaluator.batch_size=32",
    ]
    root.mkdir()
    (root / "echo.py").write_text(GENERATOR)
    with local_team(root, [*tiny_settings, *own], "none") as team:
        yield team


def test_a_schedule_retrains_on_new_clips_and_promotes_nothing_worse(team, tmp_path):
    data, registry = tmp_path / "takes", Registry(team.store())
    write_starter_corpus(data, clips_per_action=3, seed=0)
    team.gambol("cluster", "upload", data)
    retrain = team.deployment("retrain")
    team.api(f"deployments/{retrain}", {"parameters": {"data": "takes"}}, "PATCH")
    schedule = team.api(f"deployments/{retrain}/schedules", [{"schedule": {"interval": 45}}])[0][
        "id"
    ]

    def scheduled(*types):
        chosen = {"deployments": {"id": {"any_": [retrain]}}, "sort": "EXPECTED_START_TIME_ASC"}
        return team.api(
            "flow_runs/filter", chosen | {"flow_runs": {"state": {"type": {"any_": types}}}}
        )

    eventually(lambda: len(scheduled("COMPLETED")) > 1 or scheduled("FAILED"), 1800)
    team.api(f"deployments/{retrain}/schedules/{schedule}", method="DELETE")
    assert not scheduled("FAILED")
    first, second = scheduled("COMPLETED")[:2]
    assert scheduled("CANCELLED"), "Those that fell due during the first run must not have started."
    assert first["end_time"] < second["start_time"]
    assert (second["state_name"], team.stages(second["id"])) == ("Unchanged", [])
    eventually(lambda: len(scheduled(*FINAL)) == len(scheduled(*FINAL, "RUNNING", "PENDING")))
    assert not {"act", "think", "controller"} & set(team.stages(first["id"]))
    original = registry.current()

    shutil.copy(data / "new_joints/run_000.npy", data / "new_joints/dash.npy")
    (data / "texts/dash.txt").write_text("a person dashes off\n")
    moved, *rest = (data / "test.txt").read_text().split()
    (data / "test.txt").write_text("\n".join(name for name in rest if name != f"M{moved}"))
    with (data / "train.txt").open("a") as listed:
        listed.write(f"\ndash\n{moved}\n")
    team.gambol("cluster", "upload", data)
    assert {"generator@echo", "gate"} <= set(team.stages(team.finished(team.start("retrain"))))
    newer = registry.current()
    assert newer != original
    uses = team.gambol("models", "find", "dash", "--json").stdout
    assert json.loads(uses) == {"bundle": newer, "use": "train"}
    assert moved in registry.splits(newer)["test"]

    params = team.root / "params.yaml"
    params.write_text(
        params.read_text().replace(
            "path: echo:Echo", "path: echo:Echo\n    options: {spoilt: true}"
        )
    )
    commit(team.root)
    spoilt = team.finished(team.start("retrain"))
    assert "evaluator" not in team.stages(spoilt)
    assert "echo's R@3 on val is worse" in team.state(spoilt)["message"]
    assert [each["state"] for each in team.bundles()] == ["", "current", "refused"]
    eventually(
        lambda: [call["event"] for call in team.heard] == ["promoted", "promoted", "refused"]
    )

    team.gambol("models", "rollback")
    assert team.end_of(team.start("retrain"))["name"] == "Unchanged"
    assert registry.current() == original


def test_a_sweep_runs_what_its_points_share_once(team):
    options = (
        "-S",
        "evaluation.seed=1,2",
        "-S",
        "vqvae.steps=5",
        "--until",
        "evaluate_generator@echo",
    )
    said = team.gambol("sweep", "--cluster", "--name", "seeds", *options)
    stages = team.stages(said.stderr.partition("flow-run/")[2].split()[0])
    assert (stages.count("vqvae"), stages.count("evaluate_generator@echo")) == (1, 2)
    assert all(word in said.stdout for word in ("seeds-1", "seeds-2", "evaluation.seed", "R@3"))
