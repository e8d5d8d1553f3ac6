"""A git and DVC repository that holds the YAML files, data and results, and no Gambol code."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from gambol.errors import InputError


@dataclass(frozen=True)
class Workspace:
    root: Path

    @classmethod
    def around(cls, folder: Path) -> "Workspace | None":
        for place in (folder, *folder.parents):
            if all((place / name).exists() for name in (".dvc", "dvc.yaml", "profiles")):
                return cls(place)
        return None

    @classmethod
    def here(cls) -> "Workspace":
        workspace = cls.around(Path.cwd())
        if workspace is None:
            raise InputError(f"{Path.cwd()} is in no workspace. `gambol init DIR` makes one.")
        return workspace

    @property
    def artifacts(self) -> Path:
        return self.root / "artifacts"

    @property
    def state(self) -> Path:
        """What belongs to this machine alone: checkpoints, logs and Prefect's database."""
        return self.root / ".gambol"

    @contextmanager
    def locked(self) -> Iterator[None]:
        self.state.mkdir(exist_ok=True)
        try:
            held = FileLock(self.state / "run.lock").acquire(timeout=0)
        except Timeout:
            raise InputError(f"Another run is under way in {self.root}. Wait for it.") from None
        with held:
            yield

    def current_bundle(self) -> Path | None:
        """The last that `gambol run` finished, else the one that `dvc repro` left."""
        if self._pointer.exists():
            return self._pointer.with_name(self._pointer.read_text().strip())
        built = self.artifacts / "bundle"
        return built if built.exists() else None

    @property
    def _pointer(self) -> Path:
        return self.root / "bundles" / "current"
