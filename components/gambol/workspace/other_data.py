"""Preparing a dataset for a bundle that was trained on another, in order to score it there."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gambol.bundle import Bundle
from gambol.data.store import Motions
from gambol.errors import InputError
from gambol.settings.ingest import RAW
from gambol.settings.section import PARAMS, write_yaml
from gambol.workspace.raw_data import bring

_ERROR = "gambol ERROR: "


@contextmanager
def prepared_for(bundle: Bundle, data: Path, values: dict) -> Iterator[Path]:
    """A passing artifacts folder with the data, and the bundle's evaluator and text encoder."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        root = Path(folder)
        bring(data, root / RAW / "data")
        changes = {"ingest": {"data": f"{RAW}/data"}, "embed": bundle.text_encoder}
        write_yaml(root / PARAMS, {**values, **changes, "base_bundle": None})
        for stage in ("ingest", "annotate", "embed"):
            command = [sys.executable, "-m", f"gambol.stages.{stage}"]
            result = subprocess.run(command, cwd=root, capture_output=True, text=True)
            if result.returncode:
                said = result.stderr.strip().rpartition(_ERROR)[2].splitlines() or [
                    f"{stage} failed."
                ]
                raise InputError(said[-1].replace(f"{RAW}/data", str(data)))
            if (found := Motions(root / "artifacts/motions").skeleton) != bundle.skeleton:
                raise InputError(
                    f"{data} has {found.name}'s skeleton, and the bundle knows "
                    f"{bundle.skeleton.name}'s. Choose another bundle."
                )
        shutil.copytree(bundle.part("evaluator"), root / "artifacts/evaluator")
        yield root / "artifacts"
