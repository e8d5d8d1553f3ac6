"""The flow that a schedule runs, and its gate."""

from dataclasses import replace
from typing import Any

from prefect import flow
from prefect.states import Completed

from gambol.data.splits import HELD_OUT
from gambol.data.store import write_splits
from gambol.files import value_hash
from gambol.gaps import check_metrics, objections
from gambol.settings.ingest import RAW
from gambol.settings.section import read_params, write_yaml
from gambol.storage.objects import outputs_of
from gambol_flows.team_pipeline import Hours, listed
from gambol_tasks.notices import PROMOTED, REFUSED, announce, one_message
from gambol_tasks.plan import Plan, make_plan
from gambol_tasks.team_run import TeamRun, team_run

_CURRENT, _REPORTS = f"{RAW}/current-bundle", "artifacts/gate"
_GATE = {
    "cmd": "python -m gambol.stages.gate",
    "meta": {"pool": "gpu"},
    "params": ["evaluation"],
    "deps": [
        "artifacts/fingerprints/gate",
        *(f"artifacts/{name}" for name in ("motions", "splits", "annotate", "embed", "bundle")),
        _CURRENT,
    ],
    "outs": [_REPORTS],
}


@flow(name="retrain")
@one_message
def retrain(
    profile: str | None = None,
    data: str | None = None,
    systems: str | None = None,
    settings: list[str] | str | None = None,
    metrics: list[str] | str = "r_at_3",
    revision: str = "HEAD",
    overlong_hours: Hours = 24,
) -> Any:
    """Retrain what new clips, ratings and feedback touch, and promote the bundle if it is no worse.

    Args:
        data: A dataset's name in the store, an s3:// address, or an absolute path.
        metrics: What must not drop on val, such as "r_at_3" for every model, or "act.fid".
    """
    check_metrics(metrics := listed(metrics))
    with team_run(revision, overlong_hours) as run:
        run.configure(profile, data, systems, listed(settings))
        plan = make_plan(run.root, None)
        # Deciding once also keeps a bundle that was refused or rolled back from returning.
        decided = f"retraining/{value_hash([sorted(metrics), _fingerprint(plan)])}.json"
        if earlier := run.store.read_record(decided):
            return Completed(name="Unchanged", message=f"Nothing changed. {earlier['outcome']}")
        if (current := run.registry.current()) and (splits := run.registry.splits(current)):
            write_splits(run.root / HELD_OUT, {name: splits[name] for name in ("val", "test")})
            plan = make_plan(run.root, None)
        bundle = run.finish(plan, run.dispatcher.results(plan), None)
        assert bundle
        outcome = _decide(run, plan, bundle, metrics)
        run.store.write_record(decided, outcome=outcome)
    return Completed(message=outcome)


def _fingerprint(plan: Plan) -> dict[str, Any]:
    return {step.name: [step.recipe, step.sources] for step in plan.steps}


def _decide(run: TeamRun, plan: Plan, bundle: str, metrics: list[str]) -> str:
    if (current := run.registry.current()) == bundle:
        return f"{bundle} stays the current bundle."
    if current and (reasons := " ".join(objections(*_reports(run, plan, current), metrics))):
        run.registry.record("refused", bundle, note=reasons)
        announce(REFUSED, outcome := f"{bundle} was refused, and {current} stays. {reasons}")
        return outcome
    note = f"No worse than {current} in {', '.join(metrics)}." if current else "It is the first."
    run.registry.promote(bundle, current, note)
    announce(PROMOTED, outcome := f"{bundle} is now the current bundle. {note}")
    return outcome


def _reports(run: TeamRun, plan: Plan, current: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """Each model's scores on val, in the current bundle and in the new one."""
    run.registry.fetch(current, run.root / _CURRENT)
    graph = read_params(run.root / "dvc.yaml")
    graph["stages"]["gate"] = _GATE
    write_yaml(run.root / "dvc.yaml", graph)
    gated, finished = make_plan(run.root, "gate"), {step.name: step for step in plan.steps}
    steps = [finished.get(step.name, step) for step in gated.steps]
    results = run.dispatcher.results(replace(gated, steps=steps))
    with run.mending(results):
        found = run.objects.documents(outputs_of([results["gate"].entry])[_REPORTS], "*.json")
    return found["reports.json"]["current"], found["reports.json"]["new"]
