import csv
import json
import sys

from gambol.files import folder_hashes, read_json
from gambol.workspace.experiments import experiments
from gambol.workspace.git import git
from running import gambol, refusal


def dvc(workspace, *arguments):
    return gambol(workspace, *arguments, command=[sys.executable, "-m", "dvc"]).stdout


def test_a_sweeps_points_are_experiments_that_dvc_and_compare_read(workspace):
    (first,) = experiments(workspace)
    before = folder_hashes(workspace / "artifacts"), git(workspace, "status", "--porcelain")
    grid = ("-S", "act.steps=8,12", "--name", "steps")
    assert "act.steps" in refusal(workspace, "sweep", "-S", "act.steps=8,many")
    said = gambol(workspace, "sweep", *grid, "--until", "evaluate_act")
    assert "Running stage" not in said.stderr
    assert said.stderr.count("] vqvae: up to date") == 2
    assert (said.stderr.count("] act: up to date"), said.stderr.count("] act: done")) == (1, 1)
    assert (
        folder_hashes(workspace / "artifacts"),
        git(workspace, "status", "--porcelain"),
    ) == before

    table = csv.DictReader(dvc(workspace, "exp", "show", "--csv").splitlines())
    rows = {row["Experiment"]: row for row in table}
    assert (rows["steps-8"]["act.steps"], rows["steps-12"]["act.steps"]) == ("8", "12")
    changed = json.loads(dvc(workspace, "exp", "diff", "steps-8", "steps-12", "--json"))
    assert changed["params"]["params.yaml"] == {"act.steps": {"old": 8, "new": 12, "diff": 4}}
    plots = json.loads(dvc(workspace, "plots", "diff", "steps-8", "steps-12", "--json"))["data"]
    (curve,) = plots["dvclive/plots/metrics/act/loss.tsv"]
    points = {(each["rev"], each["step"]) for each in curve["content"]["data"]["values"]}
    assert points == {("steps-8", "8"), ("steps-12", "12")}

    outs = ("-o", "a.csv", "-o", "a.tex", "-o", "a.html")
    gambol(workspace, "compare", first.name, "steps-8", "steps-12", *outs)
    with (workspace / "a.csv").open(encoding="utf-8-sig") as file:
        lines = {(r["experiment"], r["task"], r["name"]): r for r in csv.DictReader(file)}
    fid = read_json(workspace / "artifacts/scores/act/metrics.json")["scores"]["act"]["fid"]
    same, other = lines["steps-8", "act", "fid"], lines["steps-12", "act", "fid"]
    assert [float(same[key]) for key in ("value", "gap", "gap_ci95")] == [fid["mean"], 0, 0]
    assert abs(float(other["gap"]) - (float(other["value"]) - fid["mean"])) < 1e-4
    assert " & act.steps & 8 & 8 & 12 \\\\" in (workspace / "a.tex").read_text()
    assert (workspace / "a.html").read_text().count("data:image/webp") == 4
    assert "already an experiment" in refusal(workspace, "run", "--name", "steps-8")
