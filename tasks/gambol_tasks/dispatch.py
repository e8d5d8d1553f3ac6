"""A run's side of the work: hand each stage to a pool, unless the store has its result."""

import threading
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, cast
from uuid import UUID

import httpx
from prefect import get_client, get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import FlowRun, State
from prefect.deployments import run_deployment
from prefect.futures import PrefectFuture
from prefect.states import Cancelled, Cancelling, Completed, Crashed, Failed

from gambol.errors import InputError
from gambol.files import value_hash
from gambol.storage.objects import EMPTY_FOLDER, LockEntry, key_of, outputs_of
from gambol.storage.store import Store
from gambol.storage.team import claim
from gambol_tasks.checkouts import worker_objects
from gambol_tasks.orders import Order, read_result
from gambol_tasks.plan import Plan, Step
from gambol_tasks.pools import POOLS, STAGES, check_pools, has_worker, start_hint

_ATTEMPTS = 3
_PLANS_AT_ONCE = 16
"""Each waiting stage holds a thread."""
_SECONDS_BETWEEN_LOOKS = 1
_LOOKS_WITHOUT_PULSE, _LOOKS_WITHOUT_WORKER = 60, 600
_DEPLOYMENTS = {pool: f"stage/{kind}" for kind, pool in POOLS.items()}


@dataclass(frozen=True)
class Result:
    stage: str
    order: str
    entry: LockEntry
    ran: bool


Results = dict[str, Result]


class Dispatcher:
    """All plans of one flow run go through one, so that a stage that they share runs once."""

    def __init__(self, store: Store, run: str) -> None:
        self.store, self.run = store, run
        self._stopping = threading.Event()
        self._turns: dict[str, threading.Lock] = defaultdict(threading.Lock)
        self._faults: dict[str, str] = {}

    def results(self, plan: Plan) -> Results:
        (results,) = self.complete([plan])
        if isinstance(results, InputError):
            raise results
        return results

    def complete(self, plans: Sequence[Plan]) -> list[Results | InputError]:
        """Each plan's results, or its first fault. What does not need a failed stage goes on."""
        check_pools(step.pool for plan in plans for step in plan.steps if not step.known)
        if any(step.known for plan in plans for step in plan.steps):
            claim(self.store, self.run, [EMPTY_FOLDER])
            self.store.write(key_of(EMPTY_FOLDER), b"[]")
        try:
            outcomes = []
            for start in range(0, len(plans), _PLANS_AT_ONCE):
                submitted = [self._submit(plan) for plan in plans[start : start + _PLANS_AT_ONCE]]
                outcomes += [_gathered(futures) for futures in submitted]
            return outcomes
        except BaseException:
            self._stopping.set()
            raise

    def _submit(self, plan: Plan) -> list[PrefectFuture[Any]]:
        futures: dict[str, Any] = {}
        for step in plan.steps:
            parents = [futures[name] for name in sorted(set(step.makers.values()))]
            futures[step.name] = _on_a_worker.submit(step.name, parents, _Job(self, plan, step))
        return list(futures.values())

    def result_of(self, plan: Plan, step: Step, parents: Sequence[Result]) -> Result:
        if step.known:
            return Result(step.name, "", step.known, ran=False)
        made, orders = outputs_of(p.entry for p in parents), {p.stage: p.order for p in parents}
        inputs = step.sources | {path: made[path] for path in step.makers}
        name = f"{step.name}-{value_hash([step.recipe, inputs])}"
        makers = {path: orders[stage] for path, stage in step.makers.items()}
        order = Order(self.run, step.name, name, plan.commit, plan.files, inputs, makers)
        with self._turns[name]:
            if name in self._faults:
                raise InputError(self._faults[name])
            if entry := self._stored(order):
                return Result(step.name, name, entry, ran=False)
            try:
                return Result(step.name, name, self._made(order, step), ran=True)
            except InputError as error:
                self._faults[name] = str(error)
                raise

    def _stored(self, order: Order) -> LockEntry | None:
        if entry := read_result(self.store, order.name):
            claim(self.store, self.run, outputs_of([entry]).values())
        return entry and read_result(self.store, order.name)

    def _made(self, order: Order, step: Step) -> LockEntry:
        claim(self.store, self.run, step.sources.values())
        for md5 in step.sources.values():
            worker_objects(self.store).push(md5)
        order.write(self.store)
        for _ in range(_ATTEMPTS):
            if self._stopping.is_set():
                raise InputError("The run was stopped.")
            parameters = {"stage": step.name, "order": order.key}
            started = run_deployment(
                _DEPLOYMENTS[step.pool], parameters=parameters, flow_run_name=step.name, timeout=0
            )
            state = self._end_of(cast(FlowRun, started).id, order, step.pool)
            if entry := self._stored(order):
                return entry
            if not state.is_crashed():
                raise InputError(state.message or f"It ended as {state.name}.")
            get_run_logger().warning("Its worker was lost. %s", state.message or "")
        raise InputError(f"Its worker was lost {_ATTEMPTS} times. Does it have enough memory?")

    def _end_of(self, run: UUID, order: Order, pool: str) -> State:
        # Counted in looks and not in seconds, so that an outage is not taken for a lost worker.
        looks, pulse = 0, None
        with get_client(sync_client=True) as client:
            while not self._stopping.wait(_SECONDS_BETWEEN_LOOKS):
                # The server may be restarting.
                with suppress(httpx.HTTPError):
                    state = cast(State, client.read_flow_run(run).state)
                    if state.is_final():
                        return state
                    if (latest := (state.id, self.store.read(order.pulse))) != pulse:
                        looks, pulse = 0, latest
                    looks += 1
                    if state.is_running() and looks > _LOOKS_WITHOUT_PULSE:
                        client.set_flow_run_state(run, Crashed(message="It fell silent."))
                    elif looks % _LOOKS_WITHOUT_WORKER == 0 and not has_worker(pool):
                        client.set_flow_run_state(run, Cancelled(message=start_hint(pool, STAGES)))
            with suppress(httpx.HTTPError):
                is_waiting = cast(State, client.read_flow_run(run).state).is_scheduled()
                client.set_flow_run_state(run, Cancelled() if is_waiting else Cancelling())
        raise InputError("The run was stopped.")


class _Job:
    """Opaque, so that Prefect does not search a whole plan for futures."""

    def __init__(self, dispatcher: Dispatcher, plan: Plan, step: Step) -> None:
        self.dispatcher, self.plan, self.step = dispatcher, plan, step


@task(name="stage", task_run_name="{stage}", cache_policy=NO_CACHE)
def _on_a_worker(stage: str, parents: list[Result], job: _Job) -> Any:
    try:
        result = job.dispatcher.result_of(job.plan, job.step, parents)
    except (InputError, OSError) as error:
        return Failed(message=f"{stage}: {error}")
    return result if result.ran else Completed(name="Cached", data=result)


def _gathered(futures: Sequence[PrefectFuture[Any]]) -> Results | InputError:
    for future in futures:
        future.wait()
    if faults := [future.state for future in futures if not future.state.is_completed()]:
        return InputError(next((each for each in faults if each.is_final()), faults[0]).message)
    return {result.stage: result for result in (future.result() for future in futures)}
