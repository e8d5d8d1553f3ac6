"""A bundle: a manifest, and a folder of safetensors and JSON for each trained part."""

import re
import shutil
from pathlib import Path
from typing import Any

from gambol.data.store import Statistics
from gambol.errors import InputError
from gambol.files import file_hash, written_whole
from gambol.motion.skeleton import SKELETONS
from gambol.versioned import read_versioned

FORMAT = 1
MANIFEST = "manifest.json"
CAPTIONS = "captions/captions.json"
CLIPS = "clips/clips.json"
SHIPPED = Path(__file__).with_name("shipped")


def folder_named(name: Path) -> Path:
    """`shipped` names the bundle that is installed with Gambol, unless a folder is called so."""
    return SHIPPED if str(name).lower() == SHIPPED.name and not name.exists() else name.absolute()


class Bundle:
    def __init__(self, folder: Path) -> None:
        path = folder / MANIFEST
        if not path.is_file():
            raise InputError(f"{folder} is no bundle: it has no manifest.json.")
        manifest = read_versioned(path, FORMAT)
        self.folder, self.name = folder, file_hash(path)[:12]
        try:
            self.generators: dict[str, str] = manifest["generators"]
            self.default_model: str = next(iter(self.generators), "act")
            self.base_models: dict[str, Any] = manifest["base_models"]
            self.text_encoder = self.base_models["text_encoder"]
            self.skeleton = SKELETONS[manifest["skeleton"]["name"]]
            self.vocabulary = frozenset(manifest["vocabulary"].split())
            self.verbs: dict[str, str] = manifest["verbs"]
            self.statistics = Statistics.from_lists(manifest["statistics"])
            self.lineage: dict[str, Any] = manifest["lineage"]
            self._parts: dict[str, dict[str, str]] = manifest["parts"]
        except (KeyError, TypeError) as error:
            raise InputError(f"{path} is damaged: it lacks {error}. Copy it again.") from error
        if not all(re.fullmatch(r"(models/)?\w+", name) for name in self._parts):
            raise InputError(f"{path} is damaged: a part lies outside the bundle. Copy it again.")

    def has(self, part: str) -> bool:
        return part in self._parts

    def has_system(self, name: str) -> bool:
        return self.has(name) or self.has(f"models/{name}")

    def part(self, name: str) -> Path:
        """The part's folder, once its files are found to be the ones that were bundled."""
        if not self.has(name):
            raise InputError(f"{self.folder} has no part {name!r}.")
        for file, expected in self._parts[name].items():
            path = self.folder / name / file
            if not path.is_file() or file_hash(path) != expected:
                raise InputError(f"{path} is missing, cut off or changed. Copy the bundle again.")
        return self.folder / name

    def captions(self) -> list[str]:
        """What its models were trained on."""
        return read_versioned(self.part("captions").parent / CAPTIONS, FORMAT)["captions"]

    def files(self) -> dict[str, Path]:
        """Each file by its place in the bundle, once all are found to be sound."""
        folders = {part: self.part(part) for part in self._parts}
        files = {f"{p}/{name}": folders[p] / name for p in folders for name in self._parts[p]}
        return files | {MANIFEST: self.folder / MANIFEST}

    def copy_to(self, folder: Path) -> None:
        with written_whole(folder) as draft:
            for name in self._parts:
                shutil.copytree(self.part(name), draft / name)
            shutil.copyfile(self.folder / MANIFEST, draft / MANIFEST)
