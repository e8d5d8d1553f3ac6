"""SeaweedFS, which is the local cluster's S3 server."""

import shutil
from collections.abc import Callable, Mapping
from pathlib import Path

from gambol.conda_forge import unpacked

_VERSION = "4.18"
_PARTS = ("master", "volume", "filer", "s3")
WEED_PORTS = (*_PARTS, *(f"{part}-grpc" for part in _PARTS))


def weed_command(
    folder: Path, host: str, ports: Mapping[str, int], say: Callable[[str], None]
) -> list[str]:
    program = shutil.which("weed") or unpacked("seaweedfs", _VERSION, "weed*", "77 MB", say)
    folder.mkdir(exist_ok=True)
    options = {
        "dir": folder,
        **dict.fromkeys(("ip", "ip.bind", "s3.ip.bind"), host),
        **{f"{part}.port": ports[part] for part in _PARTS},
        **{f"{part}.port.grpc": ports[f"{part}-grpc"] for part in _PARTS},
        "s3": "true",
        "s3.port.iceberg": 0,
        "s3.iam": "false",
        # These are made in the working folder, which only its owner can enter.
        **{f"{part}.localSocket": f"{part}.sock" for part in ("filer", "s3")},
        "master.telemetry": "false",
        "master.volumeSizeLimitMB": 1024,
        "volume.max": 0,
        "volume.preStopSeconds": 0,
    }
    return [str(program), "server", *(f"-{name}={value}" for name, value in options.items())]


def weed_variables(secret: str) -> dict[str, str]:
    """Without these keys, its inner HTTP ports would serve the bucket to any page or user."""
    keys = ("SIGNING", "SIGNING_READ", "FILER_SIGNING", "FILER_SIGNING_READ")
    return {f"WEED_JWT_{key}_KEY": secret for key in keys}
