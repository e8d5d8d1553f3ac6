"""Writing a new workspace."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from gambol.errors import InputError
from gambol.workspace.workspace import Workspace

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the YAML files; an editable install reads the checkout's.
TEMPLATE = _PACKAGE / "template" if (_PACKAGE / "template").exists() else _PACKAGE.parents[1]
_COPIED = ("dvc.yaml", "prefect.yaml", "profiles/*.yaml", "sweeps/*.yaml")
_IGNORED = ("__pycache__/", "/.gambol/", "/artifacts/", "/bundles/", "/data/raw/")


def create_workspace(root: Path) -> Workspace:
    """Add what `root` lacks of a workspace. Files that are there stay as they are."""
    if shutil.which("git") is None:
        raise InputError("A workspace is a git repository, and git is not installed. Install it.")
    copied = [path for pattern in _COPIED for path in sorted(TEMPLATE.glob(pattern))]
    contents = {path.relative_to(TEMPLATE).as_posix(): path.read_bytes() for path in copied}
    contents |= {
        "params.yaml": contents["profiles/demo.yaml"],
        ".gitignore": "".join(f"{pattern}\n" for pattern in _IGNORED).encode(),
        ".dvcignore": b"__pycache__/\n",
        "data/ratings/.gitkeep": b"",
        "data/feedback/.gitkeep": b"",
        "data/held_out/.gitkeep": b"",
        "data/evaluator/.gitignore": b"*\n!.gitignore\n",
    }
    for name, content in contents.items():
        if not (root / name).exists():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content)
    if not (root / ".git").exists():
        _run(root, "git", "init", "--quiet")
    if not (root / ".dvc").exists():
        _run(root, sys.executable, "-m", "dvc", "init", "--quiet")
        (root / ".dvc/config").write_text(
            "[core]\n    analytics = false\n    check_update = false\n"
        )
    return Workspace(root)


def _run(root: Path, *command: str) -> None:
    environment = os.environ | {"DVC_NO_ANALYTICS": "1"}
    result = subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True)
    if result.returncode:
        raise InputError(f"Cannot make a workspace in {root}: {result.stderr.strip()}")
