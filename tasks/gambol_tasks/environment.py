"""The environment of the programs that Gambol starts."""

import os
import re
import sysconfig

QUIET = {
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "DO_NOT_TRACK": "1",
    "DVC_NO_ANALYTICS": "1",
}
"""No telemetry."""
KEPT_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(256 << 20)}
"""Else glibc hands each step's tensors back to the system, and faults them in again."""
_SECRET_NAME = re.compile(r"SECRET|PASSWORD|AUTH_STRING|WEBHOOK|_TOKEN$|_KEY(_ID)?$")
_SHORTEST_SECRET = 8


def path_with_scripts() -> str:
    """dvc.yaml and the pools say `python`, which must be this one even if it is not activated."""
    return os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])


def without_secrets(line: str) -> str:
    """A researcher's stage may print anything, and its log goes to a shared server."""
    for name, value in os.environ.items():
        if len(value) >= _SHORTEST_SECRET and value in line and _SECRET_NAME.search(name):
            line = line.replace(value, f"${name}")
    return line
