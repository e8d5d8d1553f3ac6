"""The Python interface."""

import logging
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from gambol.bundle import Bundle
from gambol.errors import InputError
from gambol.motion.features import face_forward, features_to_joints
from gambol.motion.motion import Motion
from gambol.motion.skeleton import Floats
from gambol.progress import Progress
from gambol.text.plans import plan_line
from gambol.text.prompts import clean_prompt, warn_of_limits
from gambol.text.steps import frames_in, read_steps
from gambol.workspace.workspace import Workspace

if TYPE_CHECKING:
    from gambol.models.generator import Generator
    from gambol.models.taat.think import Think
    from gambol.text.encoder import TextEncoder

log = logging.getLogger(__name__)

_PROMPTS_AT_ONCE = 256
Plans = list[list[str]]


def load(bundle: str | PathLike[str] | None = None) -> "Gambol":
    """Open a bundle, by default the current one of the workspace that holds the current folder."""
    if bundle is None:
        workspace = Workspace.around(Path.cwd())
        bundle = workspace.current_bundle() if workspace else None
    if bundle is None:
        raise InputError(
            "There is no trained model here. Name a bundle, or make one: `gambol init DIR`, "
            "then `gambol run` in DIR."
        )
    opened = Gambol(Bundle(Path(bundle).absolute()))
    log.info("Using the bundle %s", bundle)
    return opened


class Gambol:
    """A bundle's models. Each loads when it is first used, and then stays loaded."""

    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        self._generators: dict[str, Generator] = {}

    @overload
    def generate(self, texts: str, seconds: float | None = None, **options: Any) -> Motion: ...
    @overload
    def generate(
        self, texts: list[str], seconds: float | None = None, **options: Any
    ) -> list[Motion]: ...
    def generate(
        self, texts: str | list[str], seconds: float | None = None, **options: Any
    ) -> Motion | list[Motion]:
        """One motion for a text, or a list for a list. The options are those of `stream`."""
        if isinstance(texts, str):
            return next(self.stream([texts], seconds, **options))
        return list(self.stream(texts, seconds, **options))

    def stream(
        self,
        texts: Iterable[str],
        seconds: float | None = None,
        *,
        seed: int = 0,
        model: str = "act",
        scene: bool = False,
        foot_lock: bool = True,
    ) -> Iterator[Motion]:
        """Each text's motion in turn, starting at the origin and facing +Z.

        A text with several steps, or a plan such as `(jump, walk for 3 s)`, is acted in order.

        Args:
            seconds: The exact length. Without it, the text or else the model decides.
            seed: Text number n, counted from 0, gets `seed + n`.
            scene: The texts are scenes, and Think's best plan for each is acted.
        """
        prompts, skeleton = [clean_prompt(text) for text in texts], self.bundle.skeleton
        frames = None if seconds is None else frames_in(seconds, skeleton.fps)
        if seed < 0:
            raise InputError(f"The seed must be 0 or more, not {seed}.")
        if scene:
            prompts = [plan_line(plans[0]) for plans in self.think(prompts)]
        read = [read_steps(prompt, self.bundle.verbs, skeleton.fps, frames) for prompt in prompts]
        generator = self.generator(model)
        from gambol.models.generator import Request

        requests = [Request(r.text, seed + n, r.frames, r.steps) for n, r in enumerate(read)]
        said = [step.text for each in read for step in each.steps or [each]]
        warn_of_limits(said, self.bundle.vocabulary)
        progress = Progress(len(requests), "motions")
        for start in range(0, len(requests), _PROMPTS_AT_ONCE):
            batch = requests[start : start + _PROMPTS_AT_ONCE]
            for features in generator.generate(batch):
                joints = face_forward(features_to_joints(features, skeleton), skeleton)
                motion = Motion(joints, skeleton.fps, skeleton)
                yield motion.foot_locked() if foot_lock else motion
            if len(batch) < len(requests):
                progress.advance(len(batch))

    @overload
    def think(self, scenes: str, llm: str | None = None) -> Plans: ...
    @overload
    def think(self, scenes: list[str], llm: str | None = None) -> list[Plans]: ...
    def think(self, scenes: str | list[str], llm: str | None = None) -> Plans | list[Plans]:
        """A scene's plans, the best first, each a list of actions. A list gives a list.

        Args:
            llm: A model at the endpoint GAMBOL_ENDPOINT_URL, to ask in place of the bundle's.
        """
        if isinstance(scenes, str):
            return self.think([scenes], llm)[0]
        scenes = [clean_prompt(scene) for scene in scenes]
        if llm:
            from gambol.text.endpoint import Endpoint
            from gambol.text.endpoint_think import think_on

            return think_on(Endpoint(llm), scenes)
        return self._think(scenes) if scenes else []

    def generator(self, name: str) -> "Generator":
        if name not in self.bundle.generators:
            have = ", ".join(self.bundle.generators) or "none"
            raise InputError(f"{self.bundle.folder} has no model {name!r}. It has: {have}.")
        if name not in self._generators:
            folder = self.bundle.part(f"models/{name}")
            from gambol.models.generator import Context, import_generator

            # A researcher's generator may be a module in their workspace.
            if workspace := Workspace.around(Path.cwd()):
                sys.path.append(str(workspace.root))
            kind = import_generator(self.bundle.generators[name])
            context = Context(folder, self.bundle.skeleton, self._embed, self.bundle.part)
            self._generators[name] = kind(context)
        return self._generators[name]

    def _embed(self, texts: Sequence[str]) -> list[Floats]:
        return self._text_encoder(texts)

    @cached_property
    def _think(self) -> "Think":
        if not self.bundle.has("think"):
            raise InputError(
                f"{self.bundle.folder} has no Think model. Train one with `gambol run --systems "
                "act,think`, or name a model at an endpoint with --llm."
            )
        folder = self.bundle.part("think")
        from gambol.models.taat.think import Think

        return Think(folder, self._embed)

    @cached_property
    def _text_encoder(self) -> "TextEncoder":
        from gambol.settings.embed import EmbedSettings
        from gambol.text.encoder import TextEncoder

        return TextEncoder(EmbedSettings(**self.bundle.text_encoder))
