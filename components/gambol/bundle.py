"""A bundle: a manifest, and a folder of safetensors and JSON for each trained part."""

import shutil
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path

from gambol.data.actions import Actions
from gambol.data.rows import Rows
from gambol.data.store import Motions, Statistics, read_captions, read_splits
from gambol.errors import InputError
from gambol.files import file_hash, folder_hash, folder_hashes, read_json, value_hash
from gambol.motion.features import feature_blocks
from gambol.motion.skeleton import SKELETONS
from gambol.text.prompts import words_in
from gambol.versioned import read_versioned, write_versioned

FORMAT = 1


def write_bundle(folder: Path, artifacts: Path, generators: Mapping[str, str], think: bool) -> None:
    """`generators` has each one's import path, by name."""
    names = ["evaluator", "vqvae", *(f"models/{name}" for name in generators)]
    names += ["think"] * think
    hashes = {name: folder_hashes(artifacts / name) for name in names}
    for name in names:
        shutil.copytree(artifacts / name, folder / name)
    for name in generators:
        against = read_json(folder / "models" / name / "trained_against.json")
        if against["vqvae"] != value_hash(hashes["vqvae"]):
            raise InputError(f"{name} was trained on other codes. `gambol run` retrains it.")

    motions, statistics = Motions(artifacts / "motions"), Statistics.read(artifacts / "statistics")
    skeleton, training = motions.skeleton, set(read_splits(artifacts / "splits")["train"])
    texts = [c.text for c in read_captions(artifacts / "annotate") if c.clip in training]
    actions = Actions.read(artifacts / "annotate")
    texts += [step for text in set(texts) for step in actions.instructions[text]]
    code = ["evaluator", "vqvae", *(n if n == "act" else f"generator@{n}" for n in generators)]
    code += ["scene_texts", "think"] * think
    data = ["motions", "annotate", "splits", *["scene_texts", "validation"] * think]
    base_models = {"text_encoder": Rows(artifacts / "embed").about}
    if think:
        settings = read_json(folder / "think/part.json")["settings"]
        base_models["think"] = {key: settings[key] for key in ("model", "revision")}
    write_versioned(
        folder / "manifest.json",
        FORMAT,
        generators=dict(generators),
        parts=hashes,
        base_models=base_models,
        skeleton={
            "name": skeleton.name,
            "fps": skeleton.fps,
            "unit_m": skeleton.unit_m,
            "parents": dict(zip(skeleton.joint_names, skeleton.parents, strict=True)),
            "features": {n: [s.start, s.stop] for n, s in feature_blocks(skeleton).items()},
        },
        lineage={
            "gambol": version("gambol"),
            "synthetic": motions.synthetic,
            "data": {n: folder_hash(artifacts / n) for n in data},
            "code": {n: (artifacts / "fingerprints" / n).read_text().strip() for n in code},
        },
        statistics={"mean": statistics.mean.tolist(), "std": statistics.std.tolist()},
        vocabulary=" ".join(sorted({word for text in texts for word in words_in(text)})),
        verbs=actions.verbs,
    )


class Bundle:
    def __init__(self, folder: Path) -> None:
        path = folder / "manifest.json"
        if not path.is_file():
            raise InputError(f"{folder} is no bundle: it has no manifest.json.")
        manifest = read_versioned(path, FORMAT)
        self.folder = folder
        try:
            self.generators: dict[str, str] = manifest["generators"]
            self.text_encoder = manifest["base_models"]["text_encoder"]
            self.skeleton = SKELETONS[manifest["skeleton"]["name"]]
            self.vocabulary = frozenset(manifest["vocabulary"].split())
            self.verbs: dict[str, str] = manifest["verbs"]
            self._parts: dict[str, dict[str, str]] = manifest["parts"]
        except (KeyError, TypeError) as error:
            raise InputError(f"{path} is damaged: it lacks {error}. Copy it again.") from error

    def has(self, part: str) -> bool:
        return part in self._parts

    def part(self, name: str) -> Path:
        """The part's folder, once its files are found to be the ones that were bundled."""
        for file, expected in self._parts[name].items():
            path = self.folder / name / file
            if not path.is_file() or file_hash(path) != expected:
                raise InputError(f"{path} is missing, cut off or changed. Copy the bundle again.")
        return self.folder / name
