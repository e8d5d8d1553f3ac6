"""Stages on several processes, beside what one process made of them."""

import os
import shutil
import subprocess
import sys
import uuid

import pytest

from gambol.files import folder_hashes, read_json
from running import gambol

TRAINING = {
    "evaluator": "evaluator",
    "vqvae": "vqvae",
    "act": "models/act",
    "think": "think",
    "ctmv": "ctmv",
    "mcre": "mcre",
    "diffusion": "denoiser",
    "feedback": "models/diffusion",
    "text_generation": "text",
    "controller": "controller",
    "controller_text": "models/physics",
}
SHARDED = {
    "scene_texts": "scene_texts",
    **{f"evaluate_{n}": f"scores/{n}" for n in ("act", "scenes", "diffusion", "physics")},
}
# A stage, with batches so small that every rank has some, and with each rank's weights kept.
WATCHED = """
import os, runpy, sys, torch
from gambol import ranks
from gambol.training import fit

stage, size = sys.argv.pop(1), int(sys.argv.pop(1))
train, deal = fit.fit, ranks.dealt

def kept(job, checkpoint):
    curve = train(job, checkpoint)
    torch.save(job.model.state_dict(), f"{type(job).__name__}.{ranks.rank()}.pt")
    return curve

fit.fit, ranks.dealt = kept, lambda work, items, most: deal(work, items, min(most, size))
runpy.run_module(f"gambol.stages.{stage}", run_name="__main__")
"""


def run_stage(workspace, stage, processes, batch=10_000):
    env = os.environ | {"GAMBOL_PROCESSES": str(processes), "OMP_NUM_THREADS": "1"}
    gambol(workspace, stage, batch, command=[sys.executable, "-c", WATCHED], env=env)


def assert_ranks_agree(workspace):
    import torch

    firsts = list(workspace.glob("*.0.pt"))
    assert firsts
    for path in firsts:
        first, second = torch.load(path), torch.load(str(path).replace(".0.pt", ".1.pt"))
        assert all(torch.equal(first[name], second[name]) for name in first)


def slow_but(stages, *quick):
    return [pytest.param(each, marks=() if each in quick else pytest.mark.slow) for each in stages]


@pytest.mark.parametrize("stage", slow_but(TRAINING, "vqvae"))
def test_two_processes_train_the_same_weights_and_one_writes(workspace, starter, stage):
    if stage == "feedback":
        gambol(workspace, "feedback", "keep", starter / "new_joints/run_000.npy", "--text", "a run")
    if stage == "think":
        params = workspace / "params.yaml"
        params.write_text(params.read_text().replace("batch_size: 3\n", "batch_size: 4\n"))
    output = workspace / "artifacts" / TRAINING[stage]
    alone = folder_hashes(output)
    shutil.rmtree(output)
    run_stage(workspace, stage, 2)
    assert_ranks_agree(workspace)
    assert folder_hashes(output).keys() == alone.keys()
    assert not [*workspace.glob(".gambol/checkpoints/*"), *workspace.rglob(".partial-*")]


@pytest.mark.parametrize("stage", slow_but(SHARDED, "evaluate_act"))
def test_two_processes_score_exactly_as_one(workspace, stage):
    results = []
    for processes in (1, 2):
        run_stage(workspace, stage, processes, batch=7)
        results.append(folder_hashes(workspace / "artifacts" / SHARDED[stage]))
    assert results[0] == results[1] != {}


@pytest.mark.parametrize("system", slow_but(["act", "diffusion"]))
def test_scores_do_not_depend_on_the_batch_size(workspace, system):
    path = workspace / f"artifacts/scores/{system}/metrics.json"
    before = read_json(path)["scores"][system]
    run_stage(workspace, f"evaluate_{system}", 1, batch=5)
    for metric, figure in read_json(path)["scores"][system].items():
        assert figure == pytest.approx(before[metric], rel=1e-3, abs=1e-4), metric


@pytest.fixture
def two_nodes():
    """Two network namespaces, joined by a cable and to nothing else."""
    names = [f"gambol-{uuid.uuid4().hex[:6]}" for _ in range(2)]

    def ip(*arguments):
        return subprocess.run(["ip", *arguments], capture_output=True).returncode

    if not shutil.which("ip") or ip("netns", "add", names[0]):
        pytest.skip("needs the right to make network namespaces")
    try:
        assert not ip("netns", "add", names[1])
        cable = ("cable", "netns", names[0], "type", "veth", "peer", "cable", "netns", names[1])
        assert not ip("link", "add", *cable)
        for number, name in enumerate(names, start=1):
            assert not ip("-n", name, "address", "add", f"10.77.0.{number}/24", "dev", "cable")
            assert not any(ip("-n", name, "link", "set", each, "up") for each in ("lo", "cable"))
        yield names
    finally:
        for name in names:
            ip("netns", "delete", name)


@pytest.mark.slow
def test_two_nodes_train_identical_codebooks(workspace, two_nodes):
    shutil.rmtree(workspace / "artifacts/vqvae")
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nnodes=2", "--no-python"]
    torchrun += ["--master-addr=10.77.0.1", "--master-port=29500"]
    nodes = [
        subprocess.Popen(
            [
                "ip",
                "netns",
                "exec",
                name,
                *torchrun,
                f"--node-rank={number}",
                sys.executable,
                "-c",
                WATCHED,
                "vqvae",
                "1",
            ],
            cwd=workspace,
            env=os.environ | {"GLOO_SOCKET_IFNAME": "cable"},
        )
        for number, name in enumerate(two_nodes)
    ]
    assert [node.wait(600) for node in nodes] == [0, 0]
    assert_ranks_agree(workspace)
    assert (workspace / "artifacts/vqvae/weights.safetensors").exists()
