"""A local cluster, driven as its users drive it."""

import json
import os
import re
import shlex
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest.mock import patch

import httpx
import psutil

from gambol.workspace.configuring import configure
from gambol.workspace.creation import create_workspace
from gambol.workspace.git import git, identity
from running import gambol

FINAL = ("COMPLETED", "FAILED", "CRASHED", "CANCELLED")


def eventually(find, seconds=900):
    deadline = time.monotonic() + seconds
    while not (found := find()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.5)
    return found


def commit(root):
    git(root, "add", "--all")
    git(root, "commit", "--quiet", "--message", "A change", variables=identity(root))


class Team:
    def __init__(self, root, variables):
        self.root, self.heard, self._own = root, [], variables
        self.folder = root / ".gambol/cluster"

    def up(self):
        gambol(self.root, "cluster", "up", env=os.environ | self._own)
        words = shlex.split(gambol(self.root, "cluster", "env").stdout)
        self.variables = dict(word.split("=", 1) for word in words if word != "export")
        self.env = os.environ | self.variables | {"PREFECT_HOME": str(self.folder / "shell")}

    def gambol(self, *arguments, folder=None, **options):
        return gambol(folder or self.root, *arguments, **{"env": self.env, **options})

    def module(self, name, *arguments, **options):
        return self.gambol(*arguments, command=[sys.executable, "-m", name], **options)

    def api(self, path, body=None, method="POST"):
        url = f"{self.variables['PREFECT_API_URL']}/{path}"
        auth = tuple(self.variables["PREFECT_API_AUTH_STRING"].split(":"))
        # A busy SQLite answers 503, and Prefect's own client then asks again too.
        while (
            reply := httpx.request(method, url, json=body, auth=auth, timeout=60)
        ).status_code == 503:
            time.sleep(1)
        reply.raise_for_status()
        return reply.json() if reply.content else None

    def deployment(self, flow):
        return self.api(f"deployments/name/{flow}/default", method="GET")["id"]

    def start(self, flow="full-pipeline", variables=None, **parameters):
        body = {"parameters": parameters, "job_variables": {"env": variables} if variables else {}}
        return self.api(f"deployments/{self.deployment(flow)}/create_flow_run", body)["id"]

    def state(self, run):
        return self.api(f"flow_runs/{run}", method="GET")["state"]

    def end_of(self, run):
        return eventually(lambda: (state := self.state(run))["type"] in FINAL and state, 1800)

    def finished(self, run):
        state = self.end_of(run)
        assert state["type"] == "COMPLETED", state["message"]
        return run

    def failure(self, run):
        state = self.end_of(run)
        assert state["type"] == "FAILED", state
        assert "Traceback" not in self.log(run)
        return state["message"]

    def stage_runs(self, run):
        chosen = {"flow_runs": {"parent_flow_run_id": {"any_": [run]}}, "sort": "START_TIME_ASC"}
        return self.api("flow_runs/filter", chosen)

    def stages(self, run):
        return sorted(each["name"] for each in self.stage_runs(run))

    def log(self, run):
        lines = self.api("logs/filter", {"logs": {"flow_run_id": {"any_": [run]}}})
        return "\n".join(line["message"] for line in lines)

    def experiment(self, run):
        return eventually(lambda: re.search(r"The experiment is (\S+)\.", self.log(run)))[1]

    def bundles(self):
        return [json.loads(line) for line in self.gambol("models", "--json").stdout.splitlines()]

    def store(self):
        from gambol.storage.team import team_store

        with patch.dict(os.environ, self.variables):
            return team_store()

    def family(self, service):
        """The service's process, and all below it."""
        pid = json.loads((self.folder / f"{service}.pid").read_text())[0]
        return [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]

    def kill(self, service):
        family = self.family(service)
        for act in (psutil.Process.suspend, psutil.Process.kill):
            for process in family:
                if process.is_running():
                    act(process)
        assert_all_end(family)


def assert_all_end(processes):
    def has_ended(process):
        try:
            return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    eventually(lambda: all(map(has_ended, processes)), 120)


@contextmanager
def local_team(root, settings, systems=None, **variables):
    """With a webhook of its own on loopback, whose calls land in `heard`."""

    class Listener(BaseHTTPRequestHandler):
        def do_POST(self):
            team.heard.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(204)
            self.end_headers()

    assignments = [setting.removeprefix("-S") for setting in settings]
    configure(create_workspace(root), systems=systems, assignments=assignments)
    commit(root)
    with ThreadingHTTPServer(("127.0.0.1", 0), Listener) as hook:
        threading.Thread(target=hook.serve_forever, daemon=True).start()
        team = Team(root, variables)
        team.hook = variables["GAMBOL_WEBHOOK_URL"] = (
            f"http://127.0.0.1:{hook.server_port}/hush-hush"
        )
        try:
            team.up()
            yield team
        finally:
            hook.shutdown()
            subprocess.run(
                [sys.executable, "-m", "gambol", "cluster", "down"], cwd=root, check=True
            )
