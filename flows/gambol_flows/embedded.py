"""Running the pipeline on Prefect's embedded server, with no account and nothing to start.

The flow gets a process of its own, so that a Ctrl-C reaches the stages before it ends the server.
"""

import json
import logging
import os
import sys
from pathlib import Path

from gambol.errors import InputError
from gambol.workspace.workspace import Workspace
from gambol_tasks import events
from gambol_tasks.environment import QUIET
from gambol_tasks.supervision import Supervised


def start_pipeline(workspace: Workspace, until: str | None, name: str | None) -> Supervised:
    """The running flow. Its lines hold `gambol_tasks.events`."""
    # A server or account that the user has set up for other work is not this run's to use.
    environment = {k: v for k, v in os.environ.items() if not k.startswith("PREFECT_")} | {
        "PREFECT_HOME": str(workspace.state / "prefect"),
        "PREFECT_SERVER_ALLOW_EPHEMERAL_MODE": "true",
        "PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS": "180",
        **QUIET,
    }
    command = [sys.executable, "-P", "-m", __name__, json.dumps([until, name])]
    return Supervised(command, workspace.root, environment, whole_group=False)


def _run(until: str | None, name: str | None) -> None:
    from gambol_flows.full_pipeline import full_pipeline

    events.log.addHandler(logging.StreamHandler(sys.stdout))
    events.log.setLevel(logging.INFO)
    events.log.propagate = False
    try:
        full_pipeline(Path.cwd(), until, name)
    except InputError as error:
        events.Event("", "refused", str(error)).emit()
        raise


if __name__ == "__main__":
    _run(*json.loads(sys.argv[1]))
