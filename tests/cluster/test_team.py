"""One real Prefect server, S3 server and pair of workers, and one run of every stage on them."""

import json
import re
import shutil

import httpx
import numpy as np
import psutil
import pytest

from corpora import ROOT
from gambol.files import folder_hashes
from gambol.settings.section import read_params
from gambol.storage.objects import Objects, outputs_of
from gambol.workspace.experiments import find_experiment
from gambol.workspace.git import git
from team import assert_all_end, eventually, local_team

STAGES = set(read_params(ROOT / "dvc.yaml")["stages"]) - {
    "fingerprint",
    "generator",
    "evaluate_generator",
}


@pytest.fixture(scope="module")
def team(tmp_path_factory, tiny_settings):
    with local_team(tmp_path_factory.mktemp("team") / "a workspace", tiny_settings) as team:
        yield team


@pytest.fixture(scope="module")
def run(team):
    command = ("deployment", "run", "full-pipeline/default", "-p", "name=first")
    said = team.module("prefect", *command).stdout
    return team.finished(re.search(r"UUID: (\S+)", said)[1])


def test_every_stage_runs_on_a_worker_with_a_folder_of_its_own(team, run):
    runs = team.stage_runs(run)
    assert sorted(each["name"] for each in runs) == sorted(STAGES)
    pools = {each["name"]: each["work_pool_name"] for each in runs}
    assert (pools["ingest"], pools["vqvae"]) == ("gambol-cpu", "gambol-gpu")
    for each in runs:
        folder = team.folder / f"{each['work_pool_name'].removeprefix('gambol-')}-worker"
        assert f"Working in {folder} " in team.log(each["id"])
    assert any(a["start_time"] < b["start_time"] < a["end_time"] for a in runs for b in runs)
    assert not (team.root / "artifacts").exists()


def test_a_fresh_clone_pulls_the_bundle_and_generates(team, run, tmp_path):
    git(tmp_path, "clone", "--quiet", str(team.root), ".")
    team.gambol("models", "pull", folder=tmp_path)
    team.gambol("generate", "a person jumps", "--seconds", 2, "-o", "jump.npy", folder=tmp_path)
    assert np.load(tmp_path / "jump.npy").shape == (40, 22, 3)


def test_plain_dvc_finds_the_experiment_and_pulls_the_same_bundle(team, run, tmp_path):
    git(tmp_path, "clone", "--quiet", str(team.root), ".")
    for command in (
        ("remote", "add", "--local", "--default", "team", team.variables["GAMBOL_STORE"]),
        ("exp", "pull", "origin", "first"),
        ("exp", "apply", "first"),
    ):
        team.module("dvc", *command, folder=tmp_path)
    team.gambol("models", "pull", "first", "-o", tmp_path / "kept")
    assert folder_hashes(tmp_path / "artifacts/bundle") == folder_hashes(tmp_path / "kept")


def test_the_ui_has_the_graph_the_scores_and_the_curves(team, run):
    nodes = team.api(f"flow_runs/{run}/graph", method="GET")
    names = {node["id"]: node["name"] for node in nodes}
    parents = {n["name"]: {names.get(p["id"]) for p in n["upstream_dependencies"]} for n in nodes}
    assert parents["act"] >= {"vqvae", "embed"}
    shown = team.api("artifacts/filter", {"artifacts": {"flow_run_id": {"any_": [run]}}})
    shown = {each["key"]: each["data"] for each in shown}
    assert "R@3" in shown["scores-act"]
    assert shown["loss-curves"].startswith("data:image/png;base64,")


def test_a_run_with_nothing_to_do_starts_no_stage(team, run):
    assert team.stages(team.finished(team.start())) == []
    (bundle,) = team.bundles()
    assert bundle["state"] == "current"
    eventually(lambda: team.heard)
    assert [call["event"] for call in team.heard if call["event"] != "failed"] == ["promoted"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"variables": {"AWS_SECRET_ACCESS_KEY": "wrong"}}, "S3 refused access"),
        ({"variables": {"GAMBOL_STORE": "s3://absent/store"}}, "There is no bucket absent"),
        ({"settings": "act.steps=$(touch hacked)"}, "Wrong setting act.steps"),
        ({"settings": ["generators.a;touch hacked.path=a:B"]}, "must be a new name"),
        ({"name": "--upload-pack=touch hacked"}, "is no experiment's name"),
        ({"revision": "--upload-pack=touch hacked"}, "is no branch"),
        ({"data": "absent"}, "gambol cluster upload"),
    ],
)
def test_a_wrong_start_gets_one_message_before_any_stage(team, options, message):
    run = team.start(**options)
    assert message in team.failure(run)
    assert team.stages(run) == []
    assert not list(team.root.rglob("hacked"))
    eventually(lambda: any(c["event"] == "failed" and message in c["text"] for c in team.heard))


def test_all_listens_on_loopback_and_asks_for_credentials(team):
    family = [each for service in ("s3", "server") for each in team.family(service)]
    sockets = [
        s for each in family for s in each.net_connections() if s.status == psutil.CONN_LISTEN
    ]
    assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}
    assert httpx.post(f"{team.variables['PREFECT_API_URL']}/flows/count").status_code == 401
    assert httpx.get(f"{team.variables['AWS_ENDPOINT_URL']}/gambol/ready").status_code == 403
    filer = json.loads((team.folder / "cluster.json").read_text())["ports"]["filer"]
    assert httpx.get(f"http://127.0.0.1:{filer}/buckets/gambol/ready").status_code == 401


def test_no_secret_reaches_a_log_a_parameter_or_a_commit(team, run):
    runs = team.api("flow_runs/filter", {})
    texts = [json.dumps(runs), *(team.log(each["id"]) for each in runs)]
    texts += [path.read_text() for path in team.folder.glob("*.log")]
    texts.append(git(team.root, "log", "--all", "--patch"))
    password = team.variables["PREFECT_API_AUTH_STRING"].partition(":")[2]
    for secret in (password, team.variables["AWS_SECRET_ACCESS_KEY"], team.hook):
        assert not any(secret in text for text in texts)


def test_an_upload_sends_only_what_changed(team, starter, tmp_path):
    data = shutil.copytree(starter, tmp_path / "takes")
    count = int(team.gambol("cluster", "upload", data).stdout.split()[2])
    (data / "texts/run_000.txt").write_text("a person dashes\n")
    assert f"sent 1 of {count} files" in team.gambol("cluster", "upload", data).stdout
    assert team.store().mirror("data/takes", tmp_path / "back")
    assert sorted(folder_hashes(tmp_path / "back").values()) == sorted(folder_hashes(data).values())


def test_a_run_in_a_clone_reaches_the_team(team, tmp_path):
    git(tmp_path, "clone", "--quiet", str(team.root), ".")
    options = ("--until", "starter", "--name", "laptop", "-S", "starter.seed=5")
    team.gambol("run", *options, folder=tmp_path)
    (md5,) = outputs_of(find_experiment(team.root, "laptop").stages.values()).values()
    assert Objects(tmp_path / "empty", team.store()).is_stored(md5)


def test_s3_lets_one_of_two_promotions_through(team):
    store = team.store()
    assert store.swap("pointer", None, b"a")
    assert not store.swap("pointer", None, b"b")
    stale = store.client.head_object(Bucket="gambol", Key="store/pointer")["ETag"]
    assert store.swap("pointer", b"a", b"c")
    with pytest.raises(store.client.exceptions.ClientError, match="PreconditionFailed"):
        store.client.put_object(Bucket="gambol", Key="store/pointer", Body=b"d", IfMatch=stale)


def test_a_pool_with_no_worker_is_named_and_down_leaves_no_process(team, run):
    team.kill("gpu-worker")
    team.gambol("cluster", "status", status=1)
    pool = "work_pools/gambol-gpu/workers/filter"
    eventually(lambda: all(each["status"] == "OFFLINE" for each in team.api(pool, {})))
    waiting = team.start(settings="vqvae.steps=9")
    assert "No worker takes stages from the pool gambol-gpu" in team.failure(waiting)
    assert team.stages(waiting) == []
    family = [each for service in ("s3", "server", "cpu-worker") for each in team.family(service)]
    team.gambol("cluster", "down")
    assert_all_end(family)
