"""The flows that run a team's workspace on its workers. prefect.yaml deploys them."""

from typing import Annotated, Any

from prefect import flow
from prefect.states import Completed
from pydantic import Field

from gambol.errors import InputError
from gambol.settings.section import PARAMS
from gambol.workspace.sweeps import points_of, read_grid
from gambol_tasks.notices import PROMOTED, announce, one_message
from gambol_tasks.plan import make_plan
from gambol_tasks.team_run import team_run

Hours = Annotated[float, Field(gt=0, le=10_000)]


@flow(name="full-pipeline")
@one_message
def full_pipeline(
    profile: str | None = None,
    data: str | None = None,
    systems: str | None = None,
    settings: list[str] | str | None = None,
    base_bundle: str | None = None,
    until: str | None = None,
    name: str | None = None,
    promote: bool = True,
    revision: str = "HEAD",
    overlong_hours: Hours = 24,
) -> Any:
    """Train, score and bundle, with each stage on a worker. What the store has is not run again.

    Args:
        profile: demo, cpu or paper. Without it, the committed params.yaml is used.
        data: A dataset's name in the store, an s3:// address, or an absolute path.
        systems: Of act, think, diffusion, physics and text, with commas.
        settings: Changes such as "act.steps=100".
        base_bundle: A bundle of the registry to fine-tune, or "current".
        until: Run only this stage and what it needs.
        name: The experiment's name.
        promote: Make the bundle the team's current one.
        revision: The workspace's branch, tag or commit.
        overlong_hours: After this, the webhook is told.
    """
    with team_run(revision, overlong_hours) as run:
        run.check_name(name)
        run.configure(profile, data, systems, listed(settings), base_bundle)
        plan = make_plan(run.root, until)
        bundle = run.finish(plan, run.dispatcher.results(plan), name)
        if bundle and promote and bundle != (current := run.registry.current()):
            run.registry.promote(bundle, current)
            announce(PROMOTED, f"{bundle} is now the current bundle.")
    return Completed(message=f"The bundle is {bundle}." if bundle else f"{until} is up to date.")


@flow(name="sweep")
@one_message
def sweep(
    name: str,
    grid: dict[str, list[Any]] | None = None,
    profile: str | None = None,
    data: str | None = None,
    systems: str | None = None,
    until: str | None = None,
    revision: str = "HEAD",
    overlong_hours: Hours = 72,
) -> Any:
    """Run every point of a grid at once. Stages that points have in common run once.

    Args:
        name: The start of each experiment's name. With no grid, also a file in sweeps/.
        grid: The values of each setting, as in {"act.steps": [100, 200]}.
    """
    with team_run(revision, overlong_hours) as run:
        points = points_of(run.root, name, grid or read_grid(run.root, name, ()))
        committed, plans = (run.root / PARAMS).read_bytes(), []
        for point in points:
            (run.root / PARAMS).write_bytes(committed)
            run.configure(profile, data, systems, point.settings)
            plans.append(make_plan(run.root, until))
        faults = []
        for point, plan, results in zip(points, plans, run.dispatcher.complete(plans), strict=True):
            if isinstance(results, InputError):
                faults.append(f"{point.name}: {results}")
            else:
                run.finish(plan, results, point.name)
    if faults:
        raise InputError(f"{len(faults)} of {len(points)} points failed. {faults[0]}")
    return Completed(message=f"gambol compare {' '.join(point.name for point in points)}")


def listed(texts: list[str] | str | None) -> list[str]:
    """`prefect deployment run -p` passes one value as plain text."""
    return [texts] if isinstance(texts, str) else texts or []
