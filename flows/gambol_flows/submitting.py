"""Starting a deployment from a terminal, and following it."""

import logging
import time
from contextlib import suppress
from typing import Any, cast

import httpx
from prefect import get_client
from prefect.client.schemas.objects import State
from prefect.exceptions import ObjectNotFound
from prefect.states import Cancelling

from gambol.errors import InputError
from gambol_flows.deploying import check_server

log = logging.getLogger("gambol")


def run_and_wait(deployment: str, parameters: dict[str, Any]) -> None:
    """Ctrl-C cancels the run."""
    ui = check_server().removesuffix("/api")
    with get_client(sync_client=True) as client:
        try:
            found = client.read_deployment_by_name(deployment)
        except ObjectNotFound:
            raise InputError(
                f"There is no {deployment}. `gambol cluster deploy` makes it."
            ) from None
        run = client.create_flow_run_from_deployment(found.id, parameters=parameters)
        log.info("Running as %s/runs/flow-run/%s", ui, run.id)
        try:
            while not (state := cast(State, run.state)).is_final():
                time.sleep(2)
                with suppress(httpx.HTTPError):
                    run = client.read_flow_run(run.id)
        except KeyboardInterrupt:
            client.set_flow_run_state(run.id, Cancelling())
            raise
    if not state.is_completed():
        raise InputError(state.message or f"The run ended as {state.name}.")
