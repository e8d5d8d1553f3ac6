"""What the cluster adds to each stage of a run, and how long a run with nothing to do takes.

    eval "$(gambol cluster env)"
    python benchmarks/cluster.py '{"profile": "cpu", "data": "cmu-corpus"}'

A stage's own time runs from DVC's start of its command to that command's end. The rest of the time
from the moment that it is both wanted and has a free worker is overhead.
"""

import json
import statistics
import sys
import time
from datetime import datetime

from prefect import get_client
from prefect.client.schemas.filters import FlowRunFilter, LogFilter
from prefect.deployments import run_deployment


def timed_run(parameters):
    started = time.monotonic()
    run = run_deployment("full-pipeline/default", parameters=parameters, poll_interval=0.5)
    assert run.state.is_completed(), run.state.message
    return run, time.monotonic() - started


def stage_times(client, run):
    """Each stage's own seconds and its overhead."""
    stages = client.read_flow_runs(
        flow_run_filter=FlowRunFilter(parent_flow_run_id={"any_": [run.id]})
    )
    free_from: dict[str, datetime] = {}
    for stage in sorted(stages, key=lambda each: each.start_time):
        lines = client.read_logs(LogFilter(flow_run_id={"any_": [stage.id]}))
        first = next(line for line in lines if line.message.startswith("> "))
        last = next(line for line in lines if line.message.startswith("Storing"))
        wanted = max(stage.created, free_from.get(stage.work_pool_name, stage.created))
        free_from[stage.work_pool_name] = stage.end_time
        own = (last.timestamp - first.timestamp).total_seconds()
        yield stage.name, own, (stage.end_time - wanted).total_seconds() - own


if __name__ == "__main__":
    parameters = json.loads(sys.argv[1]) if sys.argv[1:] else {}
    run, seconds = timed_run(parameters)
    with get_client(sync_client=True) as client:
        times = list(stage_times(client, run))
    for name, own, overhead in times:
        print(f"{name:<22}{own:8.1f} s, and {overhead:5.1f} s more")
    if overheads := [overhead for *_, overhead in times]:
        print(f"Overhead: median {statistics.median(overheads):.1f} s, most {max(overheads):.1f} s")
        print(f"In all {sum(overheads):.0f} s, in a run of {seconds:.0f} s")
    print(f"With nothing to do: {timed_run(parameters)[1]:.1f} s")
