"""Running git, with no shell and no prompt."""

import os
import re
import subprocess
from collections.abc import Mapping
from pathlib import Path

from gambol.errors import InputError

_CREDENTIALS = re.compile(r"(?<=://)[^/@\s]+@")


def git(
    root: Path, *arguments: str, given: str = "", variables: Mapping[str, str] | None = None
) -> str:
    """Its output. `given` is its input."""
    result = _run(root, arguments, given, variables or {})
    if result.returncode:
        said = _CREDENTIALS.sub("", " ".join(result.stderr.decode(errors="replace").split()))
        raise InputError(f"`git {arguments[0]}` failed in {root}: {said}")
    return result.stdout.decode(errors="replace").removesuffix("\n")


def git_or_none(root: Path, *arguments: str) -> str | None:
    """For questions that git answers with a failure."""
    try:
        return git(root, *arguments)
    except InputError:
        return None


def identity(root: Path) -> dict[str, str]:
    """Variables that sign a commit as Gambol's, where git knows nobody."""
    if git_or_none(root, "var", "GIT_COMMITTER_IDENT"):
        return {}
    signature = {"NAME": "Gambol", "EMAIL": "gambol@localhost"}
    return {f"GIT_{r}_{key}": v for r in ("AUTHOR", "COMMITTER") for key, v in signature.items()}


def _run(
    root: Path, arguments: tuple[str, ...], given: str, variables: Mapping[str, str]
) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(
        ["git", *arguments],
        cwd=root,
        input=given.encode(),
        capture_output=True,
        env={**os.environ, "GIT_TERMINAL_PROMPT": "0", **variables},
    )
