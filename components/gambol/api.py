"""The Python interface."""

import logging
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast, overload

from gambol import revising
from gambol.bundle import SHIPPED, Bundle, folder_named
from gambol.data.feedback import VERDICTS, FeedbackStore
from gambol.errors import InputError
from gambol.motion.features import face_forward, features_to_joints
from gambol.motion.motion import Motion
from gambol.motion.spans import Span
from gambol.progress import Progress
from gambol.prompting import PromptReader
from gambol.revising import MotionLike
from gambol.text.plans import plan_line
from gambol.text.prompts import clean_prompt
from gambol.text.steps import MAX_SECONDS, frames_in, read_steps
from gambol.workspace.workspace import Workspace

if TYPE_CHECKING:
    from gambol.models.generator import Generator, Request
    from gambol.models.moconvq.generator import Moconvq
    from gambol.models.taat.think import Think
    from gambol.models.unitmge.diffusion import Diffusion
    from gambol.models.unitmge.writer import Writer
    from gambol.physics.performance import Performance

log = logging.getLogger(__name__)

_PROMPTS_AT_ONCE = 256
_MOST_TEXTS = 100_000
Plans = list[list[str]]


def load(bundle: str | PathLike[str] | None = None) -> "Gambol":
    """Open a bundle: by default the current one of the workspace here, else the shipped one."""
    if bundle is None:
        workspace = Workspace.around(Path.cwd())
        bundle = (workspace and workspace.current_bundle()) or SHIPPED
    opened = Gambol(Bundle(folder_named(Path(bundle))))
    is_shipped = opened.bundle.folder == SHIPPED
    log.info("Using the %s", "shipped bundle" if is_shipped else f"bundle {bundle}")
    return opened


def give_feedback(
    text: str, verdict: str, motions: Sequence[MotionLike], corrected: MotionLike | None = None
) -> list[str]:
    """Store a verdict on each motion in the current workspace, and return their names.

    Args:
        verdict: `keep`, `reject`, or `correct`, which also takes the `corrected` motion.
    """
    if verdict not in VERDICTS or (verdict == "correct") != (corrected is not None):
        raise InputError("A verdict is keep, reject, or correct with the corrected motion.")
    store, text = FeedbackStore(Workspace.here().root), clean_prompt(text)
    clips = [revising.opened(each) for each in (*motions, corrected) if each is not None]
    skeleton = clips[0].skeleton
    for clip in clips:
        revising.excerpt(clip, None, MAX_SECONDS, "Feedback")
    joints = [revising.motion_for(c, skeleton).resampled(skeleton.fps).joints for c in clips]
    mended = None if corrected is None else joints.pop()
    return [store.add(text, verdict, skeleton, each, mended).name for each in joints]


class Gambol:
    """A bundle's models. Each loads when it is first used, and then stays loaded."""

    def __init__(self, bundle: Bundle) -> None:
        self.bundle, self._texts = bundle, PromptReader(bundle)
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
        model: str | None = None,
        scene: bool = False,
        foot_lock: bool = True,
        physics: bool = False,
    ) -> Iterator[Motion]:
        """Each text's motion in turn, starting at the origin and facing +Z.

        A text with several steps, or a plan such as `(jump, walk for 3 s)`, is acted in order.

        Args:
            seconds: The exact length. Without it, the text or else the model decides.
            seed: Text number n, counted from 0, gets `seed + n`.
            model: `act`, `diffusion` or a generator of your own. By default, the bundle's own.
            scene: The texts are scenes, and Think's best plan for each is acted.
            physics: Pass each motion through the simulated body. `simulate` tells more.
        """
        model, skeleton = model or self.default_model, self.bundle.skeleton
        if physics or model == "physics":
            attempts = self.simulate(list(texts), seconds, seed=seed, model=model, scene=scene)
            yield from (each.motion for each in attempts)
            return
        requests, generator = self._requests(texts, seconds, seed, scene), self.generator(model)
        progress = Progress(len(requests), "motions")
        for start in range(0, len(requests), _PROMPTS_AT_ONCE):
            batch = requests[start : start + _PROMPTS_AT_ONCE]
            for features in generator.generate(batch):
                joints = face_forward(features_to_joints(features, skeleton), skeleton)
                motion = Motion(joints, skeleton.fps, skeleton)
                yield motion.foot_locked() if foot_lock else motion
            if len(batch) < len(requests):
                progress.advance(len(batch))

    def simulate(
        self,
        texts: list[str],
        seconds: float | None = None,
        *,
        seed: int = 0,
        model: str | None = "physics",
        scene: bool = False,
        assist: bool = True,
        llm: str | None = None,
    ) -> list["Performance"]:
        """What the simulated body does for each text, from its own codes or another model's motion.

        Args:
            assist: Let a capped force steady the pelvis.
            llm: A model at the endpoint GAMBOL_ENDPOINT_URL, to write the body's codes.
        """
        body = self._physics
        if (model or self.default_model) == "physics":
            return body.perform(self._requests(texts, seconds, seed, scene), assist, llm)
        motions = self.stream(texts, seconds, seed=seed, model=model, scene=scene, foot_lock=False)
        return body.tracker.track(list(motions), assist)

    @overload
    def track(self, motions: MotionLike, assist: bool = True) -> "Performance": ...
    @overload
    def track(self, motions: list[Any], assist: bool = True) -> list["Performance"]: ...
    def track(
        self, motions: MotionLike | list[Any], assist: bool = True
    ) -> "Performance | list[Performance]":
        """The simulated body's attempt at a motion or a file. A list gives a list."""
        if not isinstance(motions, list):
            return self.track([motions], assist)[0]
        return self._physics.tracker.track([revising.opened(each) for each in motions], assist)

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
        return self.thinker(scenes) if scenes else []

    @overload
    def caption(self, motions: MotionLike) -> str: ...
    @overload
    def caption(self, motions: list[Any]) -> list[str]: ...
    def caption(self, motions: MotionLike | list[Any]) -> str | list[str]:
        """What a motion or a file shows, in a sentence for each 10 s. A list gives a list."""
        if not isinstance(motions, list):
            return self.caption([motions])[0]
        clips = [revising.motion_for(motion, self.bundle.skeleton) for motion in motions]
        for clip in clips:
            revising.excerpt(clip, None, revising.LONGEST_CAPTIONED_S, "A caption")
        return self.diffusion.describe(clips)

    def complete(
        self,
        motion: MotionLike,
        seconds: float | None = None,
        *,
        between: Span | None = None,
        text: str | None = None,
        seed: int = 0,
        foot_lock: bool = True,
    ) -> Motion:
        """The motion, `seconds` longer or with a span made anew. Other frames stay as they are.

        Args:
            between: `(start, end)` in seconds, or text such as `1.5:3`, `20%:` or `random`.
            text: What the figure does in the new frames.
            foot_lock: Pin planted feet in the new frames.
        """
        _check_seed(seed)
        clip = revising.motion_for(motion, self.bundle.skeleton)
        start, stop = revising.span_to_complete(clip, seconds, between, seed)
        text = None if text is None else self._prompt(text)
        return self.diffusion.complete([(clip, start, stop, seed)], text, foot_lock)[0]

    def edit(
        self,
        motion: MotionLike,
        source: str | Motion,
        target: str | Motion,
        strength: float = 1,
        *,
        between: Span | None = None,
        seed: int = 0,
        foot_lock: bool = True,
    ) -> Motion:
        """The motion, or a span of it, changed as `target` differs from `source`.

        Each of those is a text or a motion. A strength of 0 changes nothing, and a negative one
        goes the other way.
        """
        _check_seed(seed)
        revising.check_strength(strength)
        clip = revising.motion_for(motion, self.bundle.skeleton)
        span = revising.excerpt(clip, between, MAX_SECONDS, "An edit")
        before, after = map(self._edit_end, (source, target))
        if not strength:
            return clip
        spans = [(clip, span.start, span.stop, seed)]
        return self.diffusion.edit(spans, before, after, strength, foot_lock)[0]

    def write(self, count: int = 1, *, seed: int = 0) -> list[str]:
        """New texts in the manner of the bundle's text corpus. Number n gets `seed + n`."""
        _check_seed(seed)
        if not 0 <= count <= _MOST_TEXTS:
            raise InputError(f"Ask for up to {_MOST_TEXTS} texts, not {count}.")
        return list(self._writer.write(range(seed, seed + count)))

    @property
    def default_model(self) -> str:
        return self.bundle.default_model

    @property
    def diffusion(self) -> "Diffusion":
        self._require("diffusion", "Train one with `gambol run --systems diffusion`.")
        return cast("Diffusion", self.generator("diffusion"))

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
            context = Context(folder, self.bundle.skeleton, self._texts.embed, self.bundle.part)
            self._generators[name] = kind(context)
        return self._generators[name]

    @property
    def _physics(self) -> "Moconvq":
        self._require("physics", "Train one with `gambol run --systems physics`.")
        return cast("Moconvq", self.generator("physics"))

    def _requests(
        self, texts: Iterable[str], seconds: float | None, seed: int, scene: bool
    ) -> list["Request"]:
        prompts, fps = [clean_prompt(text) for text in texts], self.bundle.skeleton.fps
        frames = None if seconds is None else frames_in(seconds, fps)
        _check_seed(seed)
        if scene and prompts:
            prompts = [plan_line(plans[0]) for plans in self.thinker(prompts, best_only=True)]
        read = [read_steps(prompt, self.bundle.verbs, fps, frames) for prompt in prompts]
        said = [step.text for each in read for step in each.steps or [each]]
        self._texts.warn(said)
        from gambol.models.generator import Request

        return [Request(r.text, seed + n, r.frames, r.steps) for n, r in enumerate(read)]

    def _require(self, system: str, remedy: str) -> None:
        if not self.bundle.has_system(system):
            raise InputError(f"{self.bundle.folder} has no {system} model. {remedy}")

    def _prompt(self, text: str) -> str:
        self._texts.warn([prompt := clean_prompt(text)])
        return prompt

    def _edit_end(self, end: str | Motion) -> str | Motion:
        if isinstance(end, str):
            return self._prompt(end)
        clip = revising.motion_for(end, self.bundle.skeleton)
        return clip[revising.excerpt(clip, None, MAX_SECONDS, "An edit's direction")]

    @cached_property
    def thinker(self) -> "Think":
        if not self.bundle.has("think"):
            raise InputError(
                f"{self.bundle.folder} has no Think model. Train one with `gambol run --systems "
                "act,think`, or name a model at an endpoint with --llm."
            )
        folder = self.bundle.part("think")
        from gambol.models.taat.think import Think

        return Think(folder, self._texts.embed)

    @cached_property
    def _writer(self) -> "Writer":
        self._require("text", "Train one with `gambol run --text FILE`.")
        folder = self.bundle.part("text")
        from gambol.models.unitmge.writer import Writer

        return Writer(folder)


def _check_seed(seed: int) -> None:
    if seed < 0:
        raise InputError(f"The seed must be 0 or more, not {seed}.")
