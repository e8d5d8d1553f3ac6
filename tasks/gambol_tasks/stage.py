"""The task that brings one stage up to date, through DVC, in a process of its own."""

import os
import re
import shutil
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil
from prefect import get_run_logger, task
from prefect.cache_policies import NO_CACHE

from gambol.errors import InputError
from gambol.progress import PROGRESS_LINE
from gambol.workspace.workspace import Workspace
from gambol_tasks.environment import KEPT_MEMORY, QUIET, path_with_scripts, without_secrets
from gambol_tasks.events import Event
from gambol_tasks.graph import is_up_to_date
from gambol_tasks.supervision import Supervised

_STAGE_LINE = re.compile(r"gambol (?P<level>[A-Z]+): (?P<text>.*)")
_DVC_ADVICE = re.compile(
    r"\s*(To (track|enable)|git add|dvc config|Use `dvc push`|\w+ing lock file)"
)
_DVC = (sys.executable, "-m", "dvc", "--wait-for-lock")
_SECONDS_BETWEEN_PROGRESS_LOGS = 60
_FULL_BELOW_BYTES = 2**25


def usable_cores() -> int:
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(allowed or 1, psutil.cpu_count(logical=False) or 1)


class StageProcesses:
    """The stages of one run on this machine, which stop together."""

    def __init__(self, workspace: Path, threads: int, always_runs: bool = False) -> None:
        self._options = ["--single-item", *["--no-run-cache"] * always_runs]
        self.workspace = Workspace(workspace)
        self._lock, self.stopped = threading.Lock(), False
        self._started: list[Supervised] = []
        self._environment = {
            "OMP_NUM_THREADS": str(threads),
            **KEPT_MEMORY,
            **os.environ,
            **QUIET,
            "PATH": path_with_scripts(),
            "SHELL": "/bin/sh",
        }

    def start(self, stage: str) -> Supervised:
        with self._lock:
            command = [*_DVC, "repro", *self._options, stage]
            process = Supervised(command, self.workspace.root, self._environment, whole_group=True)
            self._started.append(process)
            if self.stopped:
                process.stop()
        return process

    def stop(self) -> None:
        with self._lock:
            self.stopped = True
            for process in self._started:
                process.stop()

    def restore(self, stage: str) -> None:
        """Bring back the last finished outputs, which DVC deleted before it ran the stage."""
        command = [*_DVC, "checkout", "--allow-missing", stage]
        subprocess.run(command, cwd=self.workspace.root, env=self._environment, capture_output=True)


@task(task_run_name="{stage}", cache_policy=NO_CACHE)
def run_stage(stage: str, processes: StageProcesses, may_be_cached: bool) -> bool:
    """Whether the stage had work to do."""
    Event(stage, "started").emit()
    if may_be_cached and is_up_to_date(processes.workspace.root, stage):
        Event(stage, "cached").emit()
        return False
    process, lines, logged_at = processes.start(stage), [], time.monotonic()
    try:
        for line in map(without_secrets, process.lines()):
            if _DVC_ADVICE.match(line):
                continue
            said = _STAGE_LINE.fullmatch(line)
            if said and said["level"] != "ERROR":
                Event(stage, "said" if said["level"] == "INFO" else "warned", said["text"]).emit()
            if line and not (said and PROGRESS_LINE.fullmatch(said["text"])):
                get_run_logger().info("%s", line)
                lines.append(line)
            elif line and time.monotonic() - logged_at > _SECONDS_BETWEEN_PROGRESS_LOGS:
                get_run_logger().info("%s", line)
                logged_at = time.monotonic()
    finally:
        # Logging itself fails once whoever watches the run has been killed.
        process.stop()
        lines += map(without_secrets, process.lines())
        if status := process.wait():
            processes.restore(stage)
    if not status:
        ran = any(line.startswith("Running stage") for line in lines)
        Event(stage, "ran" if ran else "cached").emit()
        return ran
    if processes.stopped:
        Event(stage, "stopped").emit()
        raise InterruptedError(f"{stage} was stopped.")
    said_errors = [
        m["text"] for m in map(_STAGE_LINE.fullmatch, lines) if m and m["level"] == "ERROR"
    ]
    if shutil.disk_usage(root := processes.workspace.root).free < _FULL_BELOW_BYTES:
        said_errors.append(f"The disk of {root} is full. Free some space, and run again.")
    if said_errors:
        Event(stage, "refused", said_errors[-1]).emit()
        raise InputError(said_errors[-1])
    log = processes.workspace.state / f"{stage}.log"
    message = f"{stage} failed: {' '.join(lines[-2:])}"
    with suppress(OSError):
        log.write_text("\n".join(lines), encoding="utf-8")
        message += f" Its whole output is in {log}."
    Event(stage, "failed", message).emit()
    raise ChildProcessError(message)
