"""Each fault strikes while the VQ-VAE trains. What is left must equal an unbroken run's."""

import json
import os
import shutil
import subprocess
import time

import pytest

from gambol.storage.objects import key_of, outputs_of
from gambol.workspace.experiments import find_experiment
from team import assert_all_end, eventually, local_team

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def team(tmp_path_factory, tiny_settings):
    root, settings = tmp_path_factory.mktemp("faults") / "team", [*tiny_settings, "vqvae.steps=800"]
    with local_team(root, settings, "act", GAMBOL_CHECKPOINT_SECONDS="2") as team:
        yield team


@pytest.fixture(scope="module")
def unbroken(team):
    return codes_of(team, team.finished(team.start(until="vqvae")))


@pytest.fixture(autouse=True)
def _nothing_trained_yet(team, unbroken):
    store = team.store()
    store.delete(f"results/{name}" for name in store.listing("results") if name.startswith("vqvae"))
    store.clear("checkpoints")
    team.heard.clear()


def codes_of(team, run):
    stages = find_experiment(team.root, team.experiment(run)).stages
    return outputs_of(stages.values())["artifacts/vqvae"]


def in_training(team, **parameters):
    """A run whose stage has stored a checkpoint."""
    run, store = team.start(until="vqvae", **parameters), team.store()
    eventually(lambda: store.listing("checkpoints"))
    return run


def resumed(team, run):
    return "Resuming from step" in team.log(team.stage_runs(run)[-1]["id"])


def test_a_killed_workers_stage_resumes_on_another(team, unbroken):
    run = in_training(team)
    team.kill("gpu-worker")
    shutil.rmtree(team.folder / "gpu-worker")
    team.up()
    assert codes_of(team, team.finished(run)) == unbroken
    assert [each["state_type"] for each in team.stage_runs(run)] == ["CRASHED", "COMPLETED"]
    assert resumed(team, run)


@pytest.mark.parametrize(("service", "seconds"), [("s3", 30), ("server", 5)])
def test_a_run_outlasts_an_outage(team, unbroken, service, seconds):
    run = in_training(team)
    team.kill(service)
    time.sleep(seconds)
    team.up()
    assert codes_of(team, team.finished(run)) == unbroken


def test_a_cancelled_run_leaves_no_process_and_resumes_past_a_damaged_checkpoint(team, unbroken):
    run = in_training(team)
    started = [each for kind in ("cpu", "gpu") for each in team.family(f"{kind}-worker")[1:]]
    team.module("prefect", "flow-run", "cancel", run)
    assert team.end_of(run)["type"] == "CANCELLED"
    assert_all_end(started)
    assert team.end_of(team.stage_runs(run)[-1]["id"])["type"] != "COMPLETED"
    store = team.store()
    (name,) = store.listing("checkpoints")
    sound = store.read(f"checkpoints/{name}")
    store.write(f"checkpoints/{name}", sound[:9000] + bytes(1000) + sound[10000:])
    again = team.finished(team.start(until="vqvae"))
    assert (codes_of(team, again), resumed(team, again)) == (unbroken, False)


def test_a_killed_run_is_reported_and_its_stage_stops(team, unbroken):
    run = in_training(team, settings="vqvae.steps=1000000", overlong_hours=0.001)
    eventually(lambda: any(call["event"] == "overlong" for call in team.heard))
    stage = team.family("gpu-worker")[1:]
    team.kill("cpu-worker")
    assert team.end_of(run)["type"] == "CRASHED"
    assert_all_end(stage)
    eventually(lambda: any(call["event"] == "crashed" for call in team.heard))
    assert "No worker takes runs" in team.failure(team.start())
    team.up()


def test_a_full_disk_is_named_and_a_rerun_mends_it(team, unbroken, tmp_path):
    mount = ["mount", "-t", "tmpfs", "-o", "size=200m", "tmpfs", tmp_path]
    if os.name != "posix" or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs the right to mount a small disk")
    own = {"GAMBOL_WORK_DIR": str(tmp_path)}
    stage = team.api("deployments/name/stage/gpu", method="GET")
    variables = stage["job_variables"] | {"env": stage["job_variables"]["env"] | own}
    team.api(f"deployments/{stage['id']}", {"job_variables": variables}, "PATCH")
    try:
        run = in_training(team)
        with pytest.raises(OSError, match="No space"):
            (tmp_path / "ballast").write_bytes(bytes(200 * 2**20))
        assert "is full" in team.failure(run)
        (tmp_path / "ballast").unlink()
        again = team.finished(team.start(until="vqvae"))
        assert (codes_of(team, again), resumed(team, again)) == (unbroken, True)
    finally:
        team.api(f"deployments/{stage['id']}", {"job_variables": stage["job_variables"]}, "PATCH")
        subprocess.run(["umount", "--lazy", tmp_path])


def test_a_nan_loss_is_named_and_stores_nothing(team):
    run = team.start(until="vqvae", settings="vqvae.learning_rate=1e30")
    assert "Lower learning_rate" in team.failure(run)
    assert team.stages(run) == ["vqvae"]
    assert not any(name.startswith("vqvae") for name in team.store().listing("results"))


def test_two_runs_at_once_both_end_right_while_gc_deletes(team, unbroken):
    same, other = in_training(team), team.start(until="vqvae", settings="vqvae.steps=5")
    freed = json.loads(team.gambol("gc", "--delete", "--keep-days", 0, "--json").stdout)
    assert freed["bytes"]["objects"] > 0
    assert codes_of(team, team.finished(same)) == unbroken != codes_of(team, team.finished(other))
    store = team.store()
    for run in (same, other):
        stages = find_experiment(team.root, team.experiment(run)).stages
        assert all(store.has(key_of(md5)) for md5 in outputs_of(stages.values()).values())


def test_a_corrupt_artifact_is_named_and_a_rerun_makes_it_anew(team, unbroken):
    stages = find_experiment(
        team.root, team.experiment(team.finished(team.start(until="ingest")))
    ).stages
    store = team.store()
    listed = json.loads(store.read(key_of(outputs_of(stages.values())["artifacts/motions"])))
    for each in listed:
        store.write(key_of(each["md5"]), b"rot")
    for cache in team.folder.glob("*-worker/cache"):
        shutil.rmtree(cache)
    assert "artifacts/motions in s3://gambol/store is missing" in team.failure(
        team.start(until="vqvae")
    )
    again = team.finished(team.start(until="vqvae"))
    assert (team.stages(again), codes_of(team, again)) == (["ingest", "vqvae"], unbroken)
