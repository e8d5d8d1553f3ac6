"""A worker's side of a run: fetch one stage's inputs, run it, and store its outputs."""

import shutil
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import UUID

import httpx
from prefect import get_client, get_run_logger
from prefect.runtime import flow_run

from gambol.errors import InputError
from gambol.storage.objects import LostObjectError, Objects, outputs_of
from gambol.storage.store import Store, is_below
from gambol.storage.team import claim
from gambol_tasks.checkouts import checkout, work_dir, worker_objects
from gambol_tasks.checkpoints import checkpoints_kept
from gambol_tasks.graph import locked_stages
from gambol_tasks.orders import SECONDS_BETWEEN_PULSES, Order, forget_result, write_result
from gambol_tasks.repeating import repeating
from gambol_tasks.stage import StageProcesses, run_stage, usable_cores


def carry_out(order: Order, store: Store) -> None:
    def pulse() -> None:
        with suppress(InputError):
            store.write(order.pulse, str(time.time_ns()).encode())

    with repeating(pulse, SECONDS_BETWEEN_PULSES):
        _carry_out(order, store)


def _carry_out(order: Order, store: Store) -> None:
    get_run_logger().info("Working in %s on %s.", work_dir(), socket.gethostname())
    objects = worker_objects(store)
    if not all(map(is_below, (*order.files, *order.inputs))):
        raise InputError(f"{order.stage} reads a path outside the workspace, which no worker has.")
    with checkout("stage", order.commit) as workspace:
        root = workspace.root
        for name, text in order.files.items():
            (root / name).write_text(text, encoding="utf-8")
        (root / "dvc.lock").unlink(missing_ok=True)
        _lay_out_inputs(order, root, objects, store)
        processes = StageProcesses(root, usable_cores(), always_runs=True)
        with (
            checkpoints_kept(workspace.state / "checkpoints", store, order.checkpoints),
            _stopped_with_the_run(order, processes),
        ):
            run_stage.fn(order.stage, processes, may_be_cached=False)
        get_run_logger().info("Storing its outputs in %s.", store.url)
        entry = locked_stages(root)[order.stage]
    claim(store, order.run, outputs := outputs_of([entry]).values())
    for md5 in outputs:
        objects.push(md5)
    write_result(store, order.name, entry)
    store.clear(order.checkpoints)


def _lay_out_inputs(order: Order, root: Path, objects: Objects, store: Store) -> None:
    lost = []
    for path, md5 in order.inputs.items():
        place = root / path
        shutil.rmtree(place) if place.is_dir() else place.unlink(missing_ok=True)
        try:
            objects.link(md5, place)
        except LostObjectError:
            lost.append(path)
            if path in order.makers:
                forget_result(store, order.makers[path])
    if lost:
        raise InputError(
            f"{', '.join(lost)} in {store.url} is missing or was damaged. Run again, which "
            "makes it anew."
        )


@contextmanager
def _stopped_with_the_run(order: Order, processes: StageProcesses) -> Iterator[None]:
    """A run that is killed cannot cancel its stages, so they look for themselves."""
    runs = [UUID(order.run), UUID(flow_run.id)]

    def look() -> None:
        with suppress(httpx.HTTPError):
            states = [client.read_flow_run(each).state for each in runs]
            if any(state and (state.is_final() or state.is_cancelling()) for state in states):
                processes.stop()

    with get_client(sync_client=True) as client, repeating(look, SECONDS_BETWEEN_PULSES):
        yield
