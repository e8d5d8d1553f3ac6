"""Writing a bundle from a workspace's artifacts."""

import shutil
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path

from gambol.bundle import CAPTIONS, FORMAT, Bundle
from gambol.data.actions import Actions
from gambol.data.rows import Rows
from gambol.data.store import Motions, Statistics, read_captions, read_splits
from gambol.errors import InputError
from gambol.files import folder_hash, folder_hashes, read_json, value_hash
from gambol.motion.features import feature_blocks
from gambol.text.prompts import words_in
from gambol.versioned import write_versioned


def write_bundle(
    folder: Path, artifacts: Path, generators: Mapping[str, str], think: bool, base: Bundle | None
) -> None:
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
    known = sorted({*texts, *(base.captions() if base else ())})
    write_versioned(folder / CAPTIONS, FORMAT, captions=known)
    hashes["captions"] = folder_hashes((folder / CAPTIONS).parent)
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
            "parent": base and base.name,
            "synthetic": motions.synthetic,
            "data": {n: folder_hash(artifacts / n) for n in data},
            "code": {n: (artifacts / "fingerprints" / n).read_text().strip() for n in code},
        },
        statistics={"mean": statistics.mean.tolist(), "std": statistics.std.tolist()},
        vocabulary=" ".join(
            sorted({*words_in(" ".join(texts)), *(base.vocabulary if base else ())})
        ),
        verbs=actions.verbs | (base.verbs if base else {}),
    )
