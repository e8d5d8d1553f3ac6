"""What training any generator involves, be it Gambol's or a researcher's."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from gambol.data.corpus import Corpus
from gambol.data.embeddings import Embeddings
from gambol.data.store import Motions
from gambol.models.generator import Context, Generator
from gambol.stages.stage import ARTIFACTS, Stage


def context_for(folder: Path) -> Context:
    skeleton = Motions(ARTIFACTS / "motions").skeleton
    return Context(folder, skeleton, Embeddings(ARTIFACTS / "embed"), ARTIFACTS.joinpath)


def train(stage: Stage, name: str, kind: type[Generator], options: Mapping[str, Any]) -> None:
    inputs = ("motions", "splits", "statistics", "annotate", "embed", "vqvae")
    part = f"models/{name}"
    base = stage.base_part(part)
    folder, checkpoint = stage.training_output(part, *inputs)
    context = replace(context_for(folder), base=base)
    kind.train(context, Corpus(ARTIFACTS, captions="annotate"), options, checkpoint)
