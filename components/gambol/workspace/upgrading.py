"""Adding to a workspace the stages and settings that its Gambol did not have."""

import logging
from pathlib import Path
from typing import Any

from gambol.settings.section import PARAMS, read_params, write_yaml
from gambol.workspace.creation import TEMPLATE, create_workspace
from gambol.workspace.workspace import Workspace

log = logging.getLogger(__name__)


def upgrade(workspace: Workspace) -> None:
    """Nothing is changed or dropped, and new systems start switched off."""
    path = workspace.root / "dvc.yaml"
    graph, shipped = read_params(path), read_params(TEMPLATE / "dvc.yaml")
    if not (new := [name for name in shipped["stages"] if name not in graph.get("stages", ())]):
        return
    create_workspace(workspace.root)
    for settings in (workspace.root / PARAMS, *workspace.root.glob("profiles/*.yaml")):
        values = read_params(settings)
        profile = read_params(_nearest_profile(values))
        profile["systems"] = dict.fromkeys(profile["systems"], False)
        write_yaml(settings, _completed(values, profile))
    # The graph goes last, so that an upgrade that is cut short is done again.
    write_yaml(path, _completed(graph, shipped))
    log.info("Added these stages to dvc.yaml, with their settings: %s.", ", ".join(new))


def _nearest_profile(values: Any) -> Path:
    def shared(path: Path) -> int:
        sections = [(values.get(n), s) for n, s in read_params(path).items() if isinstance(s, dict)]
        return sum(
            own.get(key) == value
            for own, section in sections
            if isinstance(own, dict)
            for key, value in section.items()
        )

    return max(sorted(TEMPLATE.glob("profiles/*.yaml")), key=shared)


def _completed(own: Any, shipped: Any) -> Any:
    for key, value in shipped.items():
        if key not in own:
            own[key] = value
        elif isinstance(own[key], dict) and isinstance(value, dict):
            _completed(own[key], value)
        elif key in ("deps", "params"):
            own[key].extend(each for each in value if each not in own[key])
    return own
