"""Reading one section of params.yaml into its type."""

from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from ruamel.yaml import YAML, YAMLError

from gambol.errors import InputError
from gambol.files import read_text, written_whole

PARAMS = Path("params.yaml")


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )


S = TypeVar("S", bound=Section)


def parse_yaml(text: str, source: object) -> Any:
    """Parse so that a later dump keeps the comments."""
    try:
        return YAML().load(text)
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f", line {mark.line + 1}" if mark else ""
        raise InputError(
            f"{source}{place} is not valid YAML: {getattr(error, 'problem', error)}."
        ) from error


def read_params(path: Path = PARAMS) -> Any:
    params = parse_yaml(read_text(path), path)
    if not isinstance(params, dict):
        raise InputError(f"{path} holds no settings. `gambol run --profile demo` writes them.")
    return params


def write_yaml(path: Path, values: Any) -> None:
    yaml = YAML()
    yaml.indent(sequence=4, offset=2)
    with written_whole(path) as draft:
        yaml.dump(values, draft)


def parse_section(kind: type[S], values: Any, *location: str) -> S:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        raise InputError(_explain(error, location)) from None


def unknown_setting(key: str, known: list[str]) -> str:
    close = get_close_matches(key.lower(), known, n=1)
    return f"There is no setting {key}. " + (
        f"Did you mean {close[0]}?" if close else "See params.yaml for those that exist."
    )


def _explain(error: ValidationError, location: tuple[str, ...]) -> str:
    problems = {".".join(map(str, location + p["loc"])): p for p in error.errors()}
    missing = [key for key, problem in problems.items() if problem["type"] == "missing"]
    for key, problem in problems.items():
        if problem["type"] == "extra_forbidden":
            return unknown_setting(key, missing)
    key, problem = next(iter(problems.items()))
    if problem["type"] == "missing":
        return f"params.yaml lacks {key}. Add it, or write a whole profile with --profile."
    if problem["type"] == "value_error":
        return f"Wrong setting in {key or PARAMS}: {problem['ctx']['error']}."
    return f"Wrong setting {key}: {problem['msg'].lower()}, not {problem['input']!r}."
