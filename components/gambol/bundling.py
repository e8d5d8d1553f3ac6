"""Writing a bundle from a workspace's artifacts."""

import shutil
from collections.abc import Collection
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gambol.bundle import CAPTIONS, CLIPS, FORMAT, Bundle
from gambol.data.actions import Actions
from gambol.data.rows import Rows
from gambol.data.store import Motions, Statistics, read_captions, read_splits
from gambol.errors import InputError
from gambol.files import folder_hash, folder_hashes, read_json, value_hash
from gambol.motion.features import feature_blocks
from gambol.settings.params import Params
from gambol.text.everyday import everyday_actions
from gambol.text.nearest import directions
from gambol.text.paraphrases import paraphrase_words
from gambol.text.prompts import words_in
from gambol.text.topics import write_topics
from gambol.versioned import write_versioned


class _System(NamedTuple):
    parts: tuple[str, ...]
    stages: tuple[str, ...]
    generator: str | None = None
    data: tuple[str, ...] = ()
    """What it learns from, beside the motions and captions."""


_SYSTEMS = {
    "act": _System(("vqvae", "models/act"), ("vqvae", "act"), "gambol.models.taat.act:Act"),
    "think": _System(("think",), ("scene_texts", "think"), data=("scene_texts", "validation")),
    "diffusion": _System(
        ("ctmv", "mcre", "models/diffusion"),
        ("ctmv", "mcre", "diffusion", "feedback"),
        "gambol.models.unitmge.diffusion:Diffusion",
    ),
    "physics": _System(
        ("controller", "models/physics"),
        ("retarget", "controller", "controller_text"),
        "gambol.models.moconvq.generator:Moconvq",
    ),
    "text": _System(("text",), ("text_generation",)),
}
_BASE_MODELS = {
    "think": ("think", "model", "revision"),
    "captions": ("ctmv/text", "text_model", "text_revision"),
    "text": ("text/vae", "text_model", "text_revision"),
}


def write_bundle(folder: Path, artifacts: Path, params: Params, base: Bundle | None) -> None:
    systems = {name: _SYSTEMS[name] for name, is_on in params.systems if is_on}
    for name, own in params.generators.items():
        systems[name] = _System(
            ("vqvae", f"models/{name}"), ("vqvae", f"generator@{name}"), own.path
        )
    names = ["evaluator", *(part for system in systems.values() for part in system.parts)]
    hashes = {name: folder_hashes(artifacts / name) for name in names}
    inputs = {name: _trained_against(artifacts / name) for name in hashes}
    for name, against in inputs.items():
        shutil.copytree(artifacts / name, folder / name)
        for other in against.keys() & hashes.keys():
            if against[other] != value_hash(hashes[other]):
                raise InputError(
                    f"{name} was trained on another {other}. `gambol run` retrains it."
                )

    motions, statistics = Motions(artifacts / "motions"), Statistics.read(artifacts / "statistics")
    splits = {name: sorted(set(clips)) for name, clips in read_splits(artifacts / "splits").items()}
    skeleton, training = motions.skeleton, set(splits["train"])
    texts = [c.text for c in read_captions(artifacts / "annotate") if c.clip in training]
    known = sorted({*texts, *(base.captions() if base else ())})
    write_versioned(folder / CAPTIONS, FORMAT, captions=known)
    write_versioned(folder / CLIPS, FORMAT, splits=splits)
    actions = Actions.read(artifacts / "annotate")
    steps = {step for text in texts for step in actions.instructions[text]}
    texts += steps
    embedded = Rows(artifacts / "embed")
    vectors = directions(sorted(set(texts)), lambda some: [embedded[text] for text in some])
    if prompts := _everyday_prompts(folder, steps):
        from gambol.data.embeddings import Embeddings

        texts += [*prompts, *paraphrase_words()]
        vectors = np.concatenate([vectors, directions(prompts, Embeddings(artifacts / "embed"))])
    earlier = base.part("topics") if base and base.has("topics") else None
    write_topics(folder / "topics", vectors, earlier, sure=len(prompts))
    hashes |= {name: folder_hashes(folder / name) for name in ("captions", "clips", "topics")}
    generators = {name: each.generator for name, each in systems.items() if each.generator}
    default = base.default_model if base else params.default_model
    code = ["evaluator", *(stage for system in systems.values() for stage in system.stages)]
    data = ["motions", "annotate", "splits", *(n for each in systems.values() for n in each.data)]
    sources = {name: folder_hash(artifacts / name) for name in data}
    sources |= {n: each[n] for each in inputs.values() for n in ("feedback", "texts") if n in each}
    base_models = {"text_encoder": embedded.about}
    for role, (part, model, revision) in _BASE_MODELS.items():
        path = folder / part / "part.json"
        if path.exists() and (settings := read_json(path)["settings"])[model]:
            base_models[role] = {"model": settings[model], "revision": settings[revision]}
    write_versioned(
        folder / "manifest.json",
        FORMAT,
        generators=dict(sorted(generators.items(), key=lambda item: item[0] != default)),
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
            "data": sources,
            "code": {n: (artifacts / "fingerprints" / n).read_text().strip() for n in code},
        },
        statistics={"mean": statistics.mean.tolist(), "std": statistics.std.tolist()},
        vocabulary=" ".join(
            sorted({*words_in(" ".join(texts)), *(base.vocabulary if base else ())})
        ),
        verbs=actions.verbs | (base.verbs if base else {}),
    )


def _everyday_prompts(bundle: Path, steps: Collection[str]) -> list[str]:
    """Those that its denoiser was taught beside the captions."""
    part = bundle / "models/diffusion/part.json"
    if not (part.exists() and read_json(part)["settings"].get("everyday_share")):
        return []
    shown = (each for each in everyday_actions() if any(map(each.pattern.search, steps)))
    return [prompt for action in shown for prompt in action.prompts]


def _trained_against(part: Path) -> dict[str, str]:
    path = part / "trained_against.json"
    return read_json(path) if path.exists() else {}
