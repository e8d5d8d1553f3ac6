"""The interface that the pipeline trains, scores and bundles. docs/generators.md has an example."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar

from gambol.data.corpus import Corpus
from gambol.errors import InputError
from gambol.motion.skeleton import Floats, Skeleton
from gambol.text.nearest import Embed
from gambol.text.steps import Step


@dataclass(frozen=True)
class Request:
    text: str
    seed: int
    """The result follows from it, whatever else is in the batch."""
    frames: int | None = None
    """The exact length, at the skeleton's rate. None leaves it to the generator."""
    steps: tuple[Step, ...] = ()
    """The text as a plan, if it has several steps. A generator may read `text` alone instead."""


@dataclass(frozen=True)
class Context:
    """What a generator may use, in training and afterwards."""

    folder: Path
    """The generator's own files."""
    skeleton: Skeleton
    embed: Embed
    """Each text's frozen states, float16 [1 + tokens, width], the sentence's vector first."""
    part: Callable[[str], Path]
    """The folder of another trained part, by name."""
    base: Path | None = None
    """In fine-tuning, this generator's files in the base bundle."""

    @property
    def vqvae(self) -> Path:
        """The folder for `Vqvae.load`."""
        return self.part("vqvae")


class Generator(ABC):
    needs_length: ClassVar[bool] = False
    """Whether scoring tells it each real clip's length, as MoMask's and MDM's protocols do."""

    @classmethod
    @abstractmethod
    def train(
        cls, context: Context, corpus: Corpus, options: Mapping[str, Any], checkpoint: Path
    ) -> None:
        """Learn from the train split and fill `context.folder`.

        `checkpoint` is a path that outlives a stopped run, for `gambol.training.fit.fit`.
        """

    @abstractmethod
    def __init__(self, context: Context) -> None:
        """Load what `train` wrote."""

    @abstractmethod
    def generate(self, requests: Sequence[Request]) -> list[Floats]:
        """Raw [T, D] features for each request."""


def import_generator(path: str) -> type[Generator]:
    """The class that `package.module:Class` names."""
    module, _, name = path.partition(":")
    try:
        found = getattr(import_module(module), name)
    except (ImportError, AttributeError) as error:
        raise InputError(f"Cannot import the generator {path}: {error}.") from error
    if not (isinstance(found, type) and issubclass(found, Generator)):
        raise InputError(f"{path} must be a subclass of gambol.models.generator.Generator.")
    return found
