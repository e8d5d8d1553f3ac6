"""A Prefect server, an S3 server and two workers on loopback, for one workspace."""

import json
import os
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import httpx
import psutil
from filelock import FileLock

from gambol.errors import InputError
from gambol.storage.team import REPO, STORE
from gambol.versioned import read_versioned, write_versioned
from gambol.workspace.workspace import Workspace
from gambol_flows.seaweed import WEED_PORTS, weed_command, weed_variables
from gambol_tasks.environment import QUIET, path_with_scripts

SERVICES = ("s3", "server", "cpu-worker", "gpu-worker")
_HOST, _BUCKET, _FORMAT = "127.0.0.1", "gambol", 1
_SECONDS_TO_START, _SECONDS_TO_STOP = 240, 20
_SERVER = {
    # In memory, a restart would forget who holds the one place for retraining.
    "PREFECT_SERVER_CONCURRENCY_LEASE_STORAGE": (
        "prefect.server.concurrency.lease_storage.filesystem"
    ),
    "PREFECT_SERVER_SERVICES_SCHEDULER_LOOP_SECONDS": "10",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
}
_WORKER = {
    "PREFECT_WORKER_QUERY_SECONDS": "1",
    "PREFECT_WORKER_HEARTBEAT_SECONDS": "5",
    "PREFECT_WORKER_PREFETCH_SECONDS": "0",
    "PREFECT_CLIENT_MAX_RETRIES": "7",
}


class LocalCluster:
    def __init__(self, workspace: Workspace) -> None:
        self._root, self.folder = workspace.root, workspace.state / "cluster"
        self._path = self.folder / "cluster.json"

    def variables(self) -> dict[str, str]:
        """What points a shell at this cluster."""
        state = self._state()
        return {
            "PREFECT_API_URL": f"{self._address('server')}/api",
            "PREFECT_API_AUTH_STRING": state["auth"],
            "AWS_ENDPOINT_URL": self._address("s3"),
            "AWS_ENDPOINT_URL_S3": self._address("s3"),
            "AWS_ACCESS_KEY_ID": state["access_key"],
            "AWS_SECRET_ACCESS_KEY": state["secret_key"],
            "AWS_SESSION_TOKEN": "",
            "AWS_DEFAULT_REGION": "us-east-1",
            STORE: f"s3://{_BUCKET}/store",
            REPO: str(self._root),
            **QUIET,
        }

    def status(self) -> dict[str, dict[str, Any]]:
        """Each service's process id, if it runs, its address and its log."""
        ports = self._state()["ports"]
        return {
            name: {
                "pid": (process := self._process(name)) and process.pid,
                "url": self._address(name) if name in ports else None,
                "log": str(self._log(name)),
            }
            for name in SERVICES
        }

    def up(self, say: Callable[[str], None]) -> None:
        """Start whatever is not running. Ports, credentials and data stay between starts."""
        self.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        with FileLock(self.folder / "lock"):
            state = self._state() if self._path.exists() else self._new_state()
            ports = state["ports"]
            weed = weed_command(self.folder / "s3", _HOST, ports, say)
            prefect = [sys.executable, "-m", "prefect"]
            say("Starting the S3 server and the Prefect server.")
            self._start("s3", weed, weed_variables(state["secret_key"]))
            self._start(
                "server",
                [*prefect, "server", "start", "--host", _HOST, "--port", str(ports["server"])],
                _SERVER | {"PREFECT_SERVER_API_AUTH_STRING": state["auth"]},
            )
            self._wait_for("s3", self._has_bucket)
            self._wait_for("server", lambda: self._ask("GET", "health"))
            say("Registering the deployments, and starting two workers.")
            self._deploy()
            for kind in ("cpu", "gpu"):
                own = self.folder / f"{kind}-worker"
                own.mkdir(exist_ok=True)
                self._start(
                    own.name,
                    [*prefect, "worker", "start", "--pool", f"gambol-{kind}", "--name", own.name],
                    _WORKER | {"GAMBOL_WORK_DIR": str(own), "PREFECT_HOME": str(own / "prefect")},
                )
            for kind in ("cpu", "gpu"):
                queue = f"work_pools/gambol-{kind}/queues/stages"
                started = time.time()
                self._wait_for(f"{kind}-worker", lambda q=queue, s=started: self._polled(q) > s)  # type: ignore[misc]

    def down(self) -> None:
        """Workers go first, so that their stages can still store a checkpoint."""
        if not self._path.exists():
            return
        with FileLock(self.folder / "lock"):
            for names in (SERVICES[2:], SERVICES[:2]):
                leaders = [process for name in names if (process := self._process(name))]
                family = [*leaders, *(c for each in leaders for c in each.children(recursive=True))]
                for each in leaders:
                    each.terminate()
                deadline = time.monotonic() + _SECONDS_TO_STOP
                while any(map(_is_alive, family)) and time.monotonic() < deadline:
                    time.sleep(0.2)
                for each in filter(_is_alive, family):
                    each.kill()

    def _state(self) -> dict[str, Any]:
        if not self._path.exists():
            raise InputError(f"{self._root} has no cluster yet. `gambol cluster up` starts one.")
        return read_versioned(self._path, _FORMAT)

    def _new_state(self) -> dict[str, Any]:
        with ExitStack() as held:
            names = ("server", *WEED_PORTS)
            ports = {
                n: held.enter_context(socket.create_server((_HOST, 0))).getsockname()[1]
                for n in names
            }
        write_versioned(
            self._path,
            _FORMAT,
            ports=ports,
            auth=f"gambol:{secrets.token_hex(16)}",
            access_key=secrets.token_hex(10),
            secret_key=secrets.token_hex(20),
        )
        return self._state()

    def _address(self, name: str) -> str:
        return f"http://{_HOST}:{self._state()['ports'][name]}"

    def _log(self, name: str) -> Path:
        return self.folder / f"{name}.log"

    def _environment(self) -> dict[str, str]:
        # A server, account or bucket that the user has set up for other work is not this one's.
        kept = {k: v for k, v in os.environ.items() if not k.startswith(("PREFECT_", "AWS_"))}
        own = {"PREFECT_HOME": str(self.folder / "prefect"), "AWS_EC2_METADATA_DISABLED": "true"}
        return kept | self.variables() | own | {"PATH": path_with_scripts()}

    def _process(self, name: str) -> psutil.Process | None:
        with suppress(OSError, ValueError, psutil.Error):
            pid, born = json.loads(self._log(name).with_suffix(".pid").read_bytes())
            # Its id may since have gone to another program.
            if abs((process := psutil.Process(pid)).create_time() - born) < 2 and _is_alive(
                process
            ):
                return process
        return None

    def _start(self, name: str, command: list[str], variables: dict[str, str]) -> None:
        if self._process(name):
            return
        with self._log(name).open("ab") as log:
            process = psutil.Popen(
                command,
                cwd=self.folder,
                env=self._environment() | variables,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self._log(name).with_suffix(".pid").write_text(
            json.dumps([process.pid, process.create_time()])
        )

    def _wait_for(self, name: str, is_ready: Callable[[], Any]) -> None:
        deadline = time.monotonic() + _SECONDS_TO_START
        while self._process(name) and time.monotonic() < deadline:
            with suppress(httpx.HTTPError):
                if is_ready():
                    return
            time.sleep(0.5)
        raise InputError(
            f"The cluster's {name} did not start. See {self._log(name)}. `gambol cluster down` "
            "stops the rest."
        )

    def _ask(self, method: str, path: str) -> Any:
        user, _, password = self._state()["auth"].partition(":")
        url = f"{self._address('server')}/api/{path}"
        return (
            httpx.request(method, url, auth=(user, password), trust_env=False)
            .raise_for_status()
            .json()
        )

    def _polled(self, queue: str) -> float:
        polled = self._ask("GET", queue)["last_polled"]
        return datetime.fromisoformat(polled).timestamp() if polled else 0

    def _has_bucket(self) -> bool:
        import boto3
        from botocore.config import Config
        from botocore.exceptions import BotoCoreError, ClientError

        state = self._state()
        client = boto3.Session(
            state["access_key"], state["secret_key"], region_name="us-east-1"
        ).client(
            "s3", endpoint_url=self._address("s3"), config=Config(retries={"total_max_attempts": 1})
        )
        with suppress(BotoCoreError, ClientError):
            if not client.list_buckets()["Buckets"]:
                client.create_bucket(Bucket=_BUCKET)
            return bool(client.put_object(Bucket=_BUCKET, Key="ready", Body=bytes(4096)))
        return False

    def _deploy(self) -> None:
        # In a process of its own, since Prefect reads its settings once, as it is imported.
        command = [sys.executable, "-P", "-m", "gambol_flows.deploying", "1"]
        result = subprocess.run(
            command, cwd=self._root, env=self._environment(), capture_output=True, text=True
        )
        if result.returncode:
            raise InputError(result.stderr.strip().splitlines()[-1])


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
