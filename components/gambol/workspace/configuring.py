"""Changing params.yaml: a profile first, then data, systems and single settings."""

import logging
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from gambol.bundle import Bundle, folder_named
from gambol.data.humanml import HumanMLFolder
from gambol.data.layout import dataset_entries, is_humanml
from gambol.data.texts import read_corpus_file, write_texts
from gambol.errors import InputError
from gambol.files import value_hash
from gambol.motion.skeleton import KIT
from gambol.settings.ingest import RAW, STARTER
from gambol.settings.params import Params, Systems
from gambol.settings.section import (
    PARAMS,
    parse_section,
    parse_yaml,
    read_params,
    unknown_setting,
    write_yaml,
)
from gambol.workspace.raw_data import bring, place_for
from gambol.workspace.workspace import Workspace

log = logging.getLogger(__name__)


def configure(
    workspace: Workspace,
    profile: str | None = None,
    data: Path | None = None,
    systems: str | None = None,
    assignments: Sequence[str] = (),
    base_bundle: Path | None = None,
    text_corpus: Path | None = None,
    fetch: Callable[[str], None] | None = None,
) -> Params:
    """Nothing is written or copied until all of it has been checked.

    `fetch` fills each folder of data/raw that the settings name and the arguments do not bring.
    """
    path = workspace.root / PARAMS
    values = profile_values(workspace, profile) if profile else read_params(path)
    if data:
        dataset_entries(data)
        _assign(values, "ingest.data", place_for(workspace, data))
    base = None
    if base_bundle and str(base_bundle).lower() != "none":
        base = Bundle(folder_named(base_bundle))
    if base_bundle:
        values["base_bundle"] = base and f"{RAW}/base-{base.name}"
        if base and systems is None:
            values["systems"] = {name: base.has_system(name) for name in Systems.model_fields}
    if systems is not None:
        values["systems"] = chosen_systems(systems)
    if texts := text_corpus and read_corpus_file(text_corpus):
        _assign(values, "text_generation.corpus", f"{RAW}/text-{value_hash(texts)}")
        _assign(values, "systems.text", True)
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not equals:
            raise InputError(f"-S takes key=value, such as act.steps=100, not {assignment!r}.")
        _assign(values, key.strip(), parse_yaml(text, f"-S {assignment}"))
    if values.get("ingest") == {"data": None}:
        raise InputError(f"The {profile or 'chosen'} profile is for real data. Add --data DIR.")
    params = parse_section(Params, values)
    named = (not data and params.ingest.data, not base and params.base_bundle)
    for place in (*named, params.text_generation.corpus):
        if fetch and place and place.startswith(f"{RAW}/") and place != STARTER:
            fetch(place)
    source = data or workspace.root / params.ingest.data
    if params.systems.physics and systems is None and _is_kit(source):
        log.warning("Physics is off, since its body does not fit KIT-ML's skeleton.")
        values["systems"]["physics"] = False
        params = parse_section(Params, values)

    if params.base_bundle and params.ingest.data == STARTER:
        raise InputError("A base bundle is fine-tuned on your own data. Add --data DIR.")
    if base:
        base.copy_to(workspace.root / f"{RAW}/base-{base.name}")
    if data:
        bring(data, workspace.root / place_for(workspace, data))
    if params.ingest.data != STARTER:
        dataset_entries(workspace.root / params.ingest.data)
    if texts:
        write_texts(workspace.root / params.text_generation.corpus, texts)
    write_yaml(path, values)
    return params


def _is_kit(folder: Path) -> bool:
    return is_humanml(folder) and HumanMLFolder(folder).skeleton == KIT


def profile_values(workspace: Workspace, name: str) -> Any:
    """The profile's values, with the user's own generators and, if it names none, their data."""
    profiles = {path.stem.lower(): path for path in workspace.root.glob("profiles/*.yaml")}
    if name.lower() not in profiles:
        raise InputError(
            f"There is no profile {name!r}. Choose from {', '.join(sorted(profiles))}."
        )
    values = read_params(profiles[name.lower()])
    path = workspace.root / PARAMS
    earlier = read_params(path) if path.exists() else {}
    if earlier.get("generators"):
        values["generators"] = earlier["generators"]
    if values.get("ingest") == {"data": None} and earlier.get("ingest") != {"data": STARTER}:
        values["ingest"].update(earlier.get("ingest") or {})
    return values


def chosen_systems(names: str) -> dict[str, bool]:
    chosen = set(re.findall(r"[^\s,;]+", names.lower())) - {"none"}
    if unknown := chosen - set(Systems.model_fields):
        known = ", ".join(Systems.model_fields)
        raise InputError(f"There is no system {min(unknown)!r}. Choose from {known}, or none.")
    return {name: name in chosen for name in Systems.model_fields}


def _assign(values: Any, key: str, value: Any) -> None:
    known = list(_keys(values))
    if key not in known and not key.startswith("generators."):
        raise InputError(unknown_setting(key, known))
    *sections, last = key.split(".")
    for section in sections:
        if not values.get(section) or not isinstance(values[section], dict):
            values[section] = {}
        values = values[section]
    values[last] = value


def _keys(values: Any, prefix: str = "") -> Iterator[str]:
    for key, value in values.items() if isinstance(values, dict) else ():
        yield f"{prefix}{key}"
        yield from _keys(value, f"{prefix}{key}.")
