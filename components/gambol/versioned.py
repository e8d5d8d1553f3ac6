"""Stored JSON that names its format's version, so that no release misreads another's."""

from pathlib import Path
from typing import Any

from gambol.errors import InputError
from gambol.files import read_json, write_json


def write_versioned(path: Path, version: int, **fields: Any) -> None:
    write_json(path, {"format": version, **fields})


def read_versioned(path: Path, version: int) -> dict[str, Any]:
    try:
        fields = read_json(path)
        found = fields["format"]
    except FileNotFoundError as error:
        raise InputError(f"{path} is missing. `gambol run` makes it.") from error
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is cut off or damaged. Copy or make it again.") from error
    if found != version:
        raise InputError(f"{path} has format {found}, and this Gambol reads {version}. Upgrade it.")
    return fields
