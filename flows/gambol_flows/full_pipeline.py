"""The flow that brings every stage of a workspace up to date."""

import os
from pathlib import Path

import psutil
from prefect import flow
from prefect.futures import PrefectFuture, as_completed

from gambol_tasks.events import Event
from gambol_tasks.graph import stage_graph
from gambol_tasks.stage import StageProcesses, run_stage

# Below this, two stages side by side are no faster than one after the other.
_CORES_PER_STAGE = 4


@flow(name="full-pipeline")
def full_pipeline(workspace: Path, until: str | None = None) -> None:
    """Run each stage once its parents are done, side by side where there are cores for it."""
    graph = stage_graph(workspace, until)
    for stage in graph:
        Event(stage, "planned").emit()
    cores = _cores()
    at_once = min(2, max(1, cores // _CORES_PER_STAGE))
    processes = StageProcesses(workspace, threads=cores // at_once)
    submitted: dict[str, PrefectFuture[bool]] = {}
    done: set[str] = set()
    ran: set[str] = set()
    try:
        while len(done) < len(graph):
            ready = [stage for stage in graph if stage not in submitted and graph[stage] <= done]
            for stage in ready[: at_once - len(submitted) + len(done)]:
                parents = [submitted[parent] for parent in graph[stage]]
                may_be_cached = graph[stage] & ran <= {"fingerprint"}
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


def _cores() -> int:
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(allowed or 1, psutil.cpu_count(logical=False) or 1)
