"""Whether anyone is there to take a stage."""

from collections.abc import Iterable
from datetime import UTC, datetime

from prefect import get_client
from prefect.client.schemas.objects import WorkerStatus
from prefect.exceptions import ObjectNotFound

from gambol.errors import InputError

POOLS = {"cpu": "gambol-cpu", "gpu": "gambol-gpu"}
STAGES, RUNS = "stages", "runs"
"""The work queues. A run only waits for its stages, so it must never take a stage's place."""
_SILENT_S = 25


def start_hint(pool: str, queue: str) -> str:
    return (
        f"No worker takes {queue} from the pool {pool}. Start one with `prefect worker start "
        f"--pool {pool} --work-queue {queue}`, or `gambol cluster up`, and run again."
    )


def has_worker(pool: str) -> bool:
    with get_client(sync_client=True) as client:
        try:
            polled = client.read_work_queue_by_name(STAGES, pool).last_polled
            workers = client.read_workers_for_work_pool(pool)
        except ObjectNotFound:
            raise InputError(
                f"There is no pool {pool}. `gambol cluster deploy` makes it."
            ) from None
    is_polled = polled and (datetime.now(UTC) - polled).total_seconds() < _SILENT_S
    return bool(is_polled) and any(each.status == WorkerStatus.ONLINE for each in workers)


def check_pools(pools: Iterable[str]) -> None:
    for pool in sorted(set(pools)):
        if not has_worker(pool):
            raise InputError(start_hint(pool, STAGES))
