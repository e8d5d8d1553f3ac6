"""Setting a Prefect server up for Gambol: pools, queues, deployments and automations."""

import ipaddress
import os
import subprocess
import sys
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import httpx
from prefect import get_client
from prefect.blocks.webhook import Webhook
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.actions import WorkPoolCreate
from prefect.events.schemas.automations import AutomationCore
from prefect.exceptions import ObjectAlreadyExists
from prefect.settings import get_current_settings
from prefect.workers.process import ProcessWorker

from gambol.errors import InputError
from gambol.files import value_hash
from gambol_tasks.notices import OVERLONG, PROMOTED, REFUSED
from gambol_tasks.pools import POOLS, RUNS, STAGES, start_hint

WEBHOOK = "GAMBOL_WEBHOOK_URL"
_RUN = "prefect.flow-run"
_FLOWS = ["full-pipeline", "retrain", "sweep"]
_SILENT_FOR = timedelta(seconds=90)
_PAYLOAD = """{"event": {{ event.event.rpartition(".")[2] | lower | tojson }},
"run": {{ event.resource.name | tojson }},
"text": {{ event.resource.get("prefect.state-message", "") | tojson }}}"""


def check_server() -> str:
    """The server's address, once it is known to answer us, and beyond loopback nobody else."""
    if not (url := get_current_settings().api.url):
        raise InputError("Set PREFECT_API_URL. `gambol cluster env` prints a local cluster's.")
    host = urlsplit(url).hostname
    try:
        with get_client(sync_client=True) as client:
            client.read_work_pools(limit=1)
        is_open = not _is_loopback(host) and httpx.post(f"{url}/flows/count").is_success
    except httpx.HTTPStatusError as error:
        raise InputError(
            f"The Prefect server at {host} answered {error.response.status_code}. Check "
            "PREFECT_API_URL and PREFECT_API_AUTH_STRING."
        ) from None
    except httpx.HTTPError:
        raise InputError(f"No Prefect server answers at {host}. Check PREFECT_API_URL.") from None
    if is_open:
        raise InputError(
            f"The Prefect server at {host} lets anyone run code on your workers. Start it with "
            "PREFECT_SERVER_API_AUTH_STRING, and set PREFECT_API_AUTH_STRING to the same."
        )
    return url


def deploy(root: Path, stages_at_once: int | None = None) -> None:
    """`stages_at_once` limits each pool. Without it, each worker's `--limit` does."""
    check_server()
    template = ProcessWorker.get_default_base_job_template()
    with get_client(sync_client=True) as client:
        for pool in POOLS.values():
            with suppress(ObjectAlreadyExists):
                made = WorkPoolCreate(name=pool, type="process", base_job_template=template)
                client.create_work_pool(made)
            with suppress(ObjectAlreadyExists):
                client.create_work_queue(
                    STAGES, concurrency_limit=stages_at_once, work_pool_name=pool
                )
        with suppress(ObjectAlreadyExists):
            client.create_work_queue(RUNS, work_pool_name=POOLS["cpu"])
        for name, automation in _automations().items():
            _set_automation(client, name, automation)
    command = [sys.executable, "-m", "prefect", "--no-prompt", "deploy", "--all"]
    result = subprocess.run(command, cwd=root, capture_output=True, text=True)
    if result.returncode:
        said = (result.stdout + result.stderr).strip().splitlines()[-1]
        raise InputError(f"`prefect deploy --all` failed on {root / 'prefect.yaml'}: {said}")


def _automations() -> dict[str, tuple[dict[str, Any], dict[str, Any]]]:
    """Each one's trigger and action. A webhook that was set before stays if none is given."""
    ours = {"prefect.resource.role": "flow", "prefect.resource.name": _FLOWS}
    silence: dict[str, Any] = {
        "posture": "Proactive",
        "match_related": ours | {"prefect.resource.name": [*_FLOWS, "stage"]},
        "after": [f"{_RUN}.{event}" for event in ("heartbeat", "Running")],
        "expect": [f"{_RUN}.*"],
        "for_each": ["prefect.resource.id"],
        "within": _SILENT_FOR,
    }
    automations = {
        "gambol-lost-worker": (silence, _ending("CRASHED", "No heartbeat came for 90 s.")),
        "gambol-no-worker": (
            {"match_related": ours, "expect": [f"{_RUN}.Late"]},
            _ending("FAILED", start_hint(POOLS["cpu"], RUNS)),
        ),
    }
    if url := os.environ.get(WEBHOOK, "").strip():
        if urlsplit(url).scheme not in ("http", "https"):
            raise InputError(f"{WEBHOOK} must start with https:// or http://.")
        fields: dict[str, Any] = {"url": url, "headers": {"Content-Type": "application/json"}}
        block = Webhook(**fields).save("gambol-webhook", overwrite=True)
        heard = [f"{_RUN}.Failed", f"{_RUN}.Crashed", OVERLONG, PROMOTED, REFUSED]
        automations["gambol-webhook"] = (
            {"match_related": ours, "expect": heard},
            {"type": "call-webhook", "block_document_id": block, "payload": _PAYLOAD},
        )
    return automations


def _ending(state: str, message: str) -> dict[str, Any]:
    return {"type": "change-flow-run-state", "state": state, "message": message}


def _set_automation(client: SyncPrefectClient, name: str, parts: tuple[dict, dict]) -> None:
    trigger, action = parts
    automation = AutomationCore.model_validate(
        {
            "name": name,
            "trigger": {"type": "event", "posture": "Reactive", **trigger},
            "actions": [action],
        }
    )
    # An update makes Prefect forget which runs it is watching, so none is made without need.
    automation.description = f"Made by `gambol cluster deploy`, as {value_hash(repr(parts))}."
    if not (found := client.read_automations_by_name(name)):
        client.create_automation(automation)
    elif found[0].description != automation.description:
        client.update_automation(found[0].id, automation)


def _is_loopback(host: str | None) -> bool:
    try:
        return ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return host == "localhost"


if __name__ == "__main__":
    try:
        deploy(Path.cwd(), *map(int, sys.argv[1:]))
    except InputError as error:
        sys.exit(str(error))
