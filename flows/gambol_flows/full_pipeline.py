"""The flow that brings every stage of a workspace up to date."""

import os
import shutil
from pathlib import Path

from prefect import flow, task
from prefect.cache_policies import NO_CACHE
from prefect.futures import PrefectFuture, as_completed

from gambol.storage.objects import Objects
from gambol_tasks.events import Event
from gambol_tasks.graph import FINGERPRINT, cache_of, locked_stages, stage_graph
from gambol_tasks.recording import record_run
from gambol_tasks.stage import StageProcesses, run_stage, usable_cores

# Below this, two stages side by side are no faster than one after the other.
_CORES_PER_STAGE = 4


@flow(name="full-pipeline")
def full_pipeline(workspace: Path, until: str | None = None, name: str | None = None) -> None:
    """Run each stage once its parents are done, side by side where there are cores for it."""
    graph = stage_graph(workspace, until)
    for stage in graph:
        Event(stage, "planned").emit()
    cores = usable_cores()
    # A stage takes every GPU, or every process that it is given.
    takes_all = shutil.which("nvidia-smi") or os.environ.keys() & {
        "GAMBOL_LAUNCHER",
        "GAMBOL_PROCESSES",
    }
    at_once = 1 if takes_all else min(2, max(1, cores // _CORES_PER_STAGE))
    processes = StageProcesses(workspace, threads=cores // at_once)
    submitted: dict[str, PrefectFuture[bool]] = {}
    done: set[str] = set()
    ran: set[str] = set()
    try:
        while len(done) < len(graph):
            ready = [stage for stage in graph if stage not in submitted and graph[stage] <= done]
            for stage in ready[: at_once - len(submitted) + len(done)]:
                parents = [submitted[parent] for parent in graph[stage]]
                may_be_cached = graph[stage] & ran <= {FINGERPRINT}
                submitted[stage] = run_stage.submit(
                    stage, processes, may_be_cached, return_state=False, wait_for=parents
                )
            running = {future: stage for stage, future in submitted.items() if stage not in done}
            finished = next(as_completed(list(running)))
            if finished.result():
                ran.add(running[finished])
            done.add(running[finished])
    finally:
        processes.stop()
    record(workspace, [stage for stage in graph if stage != FINGERPRINT], name)


@task(cache_policy=NO_CACHE)
def record(workspace: Path, stages: list[str], name: str | None) -> None:
    locked = locked_stages(workspace) if stages else {}
    entries, objects = {stage: locked[stage] for stage in stages}, Objects(cache_of(workspace))
    recorded = record_run(workspace, name, entries, objects, "gambol run")
    Event("", "recorded", recorded.experiment.name).emit()
