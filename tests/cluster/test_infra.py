"""What can be checked of infra/ with no Docker, Kubernetes or SLURM."""

import os
import signal
import subprocess

import kubernetes_validate
import pytest
from ruamel.yaml import YAML

from corpora import ROOT
from team import eventually

MANIFESTS = sorted(p for p in ROOT.glob("infra/kubernetes/*.yaml") if p.stem != "kustomization")


@pytest.mark.parametrize("path", MANIFESTS, ids=lambda path: path.stem)
def test_manifests_meet_kubernetes_schema_and_run_as_no_root(path):
    for resource in YAML(typ="safe", pure=True).load_all(path):
        kubernetes_validate.validate(resource, "1.34", strict=True)
        if pod := resource.get("spec", {}).get("template"):
            assert pod["spec"]["securityContext"]["runAsNonRoot"]


@pytest.mark.skipif(os.name != "posix", reason="needs bash")
def test_the_slurm_job_stops_its_run_and_then_requeues(tmp_path):
    stand_ins = {
        "gambol": 'trap "echo stopped >> calls; exit 143" TERM; echo "$1|$3" >> calls; '
        "while :; do sleep 0.1; done",
        "scontrol": '[ "$1" = show ] && echo first || echo "$*" >> calls',
    }
    for name, script in stand_ins.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    names = ("JOB_ID", "JOB_NODELIST", "JOB_NUM_NODES", "CPUS_PER_TASK")
    env = {"PATH": f"{tmp_path}:{os.environ['PATH']}", **{f"SLURM_{name}": "7" for name in names}}
    command = ["bash", ROOT / "infra/gambol.sbatch", "--data", "my takes"]
    job = subprocess.Popen(command, cwd=tmp_path, env=env)
    eventually((tmp_path / "calls").exists, 60)
    job.send_signal(signal.SIGUSR1)
    job.wait(60)
    assert (tmp_path / "calls").read_text().splitlines() == ["run|my takes", "stopped", "requeue 7"]
