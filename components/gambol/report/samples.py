"""Each task that a bundle can do, tried on held-out clips. A seed chooses them, never a score."""

import logging
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from gambol.api import Gambol
from gambol.data.corpus import Corpus
from gambol.errors import InputError
from gambol.motion.motion import Motion
from gambol.text.plans import plan_line

log = logging.getLogger(__name__)

_CLIPS = 3
_SHOWN_S = (2, 6)
_PLAN = "(walk forward for 2 s, jump for 2 s, wave for 2 s)"
_SCENE = "a man sees his bus pull away"
_EDIT = ("a person walks", "a person runs")


@dataclass(frozen=True)
class Picture:
    label: str
    motion: Motion | None


@dataclass(frozen=True)
class Example:
    text: str
    pictures: list[Picture] = field(default_factory=list)


@dataclass(frozen=True)
class Task:
    title: str
    examples: list[Example]
    failure: str = ""


class Sampler:
    def __init__(self, models: Gambol, corpus: Corpus) -> None:
        self._models, self._corpus = models, corpus
        self._generators = list(models.bundle.generators)
        self.split = next(name for name in ("test", "val", "train") if corpus.splits.get(name))
        self._real = "synthetic data" if corpus.motions.synthetic else "real"

    def tasks(self) -> Iterator[Task]:
        has = self._models.bundle.has_system
        tasks: list[tuple[str, object, Callable[[], Iterator[Example]]]] = [
            ("Text to motion", self._generators, self._generation),
            ("Steps in order", self._generators, self._steps),
            ("Scenes", has("think"), self._scenes),
            ("Captions", has("diffusion"), self._captions),
            ("Completion", has("diffusion"), self._completion),
            ("Editing", has("diffusion"), self._editing),
            ("Tracking", has("physics"), self._tracking),
            ("Unconditional text", has("text"), lambda: map(Example, self._models.write(5))),
        ]
        for title, is_possible, examples in tasks:
            if is_possible:
                try:
                    yield Task(title, list(examples()))
                except Exception as error:
                    yield Task(title, [], _excused(error))

    @cached_property
    def _clips(self) -> list[tuple[str, Motion]]:
        """Clips with different captions. Those that are quick to watch come first."""
        samples, skeleton = self._corpus.samples(self.split), self._corpus.skeleton
        shortest, longest = (round(seconds * skeleton.fps) for seconds in _SHOWN_S)
        random.Random(0).shuffle(samples)
        samples.sort(key=lambda sample: not shortest <= len(sample.features) < longest)
        by_caption = {sample.captions[0].text: sample for sample in reversed(samples)}
        texts = list(dict.fromkeys(sample.captions[0].text for sample in samples))[:_CLIPS]
        return [
            (t, Motion.from_features(by_caption[t].features[:longest], skeleton)) for t in texts
        ]

    def _generation(self) -> Iterator[Example]:
        for seed, (text, real) in enumerate(self._clips):
            yield Example(text, [Picture(self._real, real), *self._acted(text, seed)])

    def _steps(self) -> Iterator[Example]:
        yield Example(_PLAN, self._acted(_PLAN, 0))

    def _acted(self, text: str, seed: int) -> list[Picture]:
        pictures = []
        for name in self._generators:
            try:
                pictures.append(Picture(name, self._models.generate(text, seed=seed, model=name)))
            except Exception as error:
                pictures.append(Picture(f"{name}: {_excused(error)}", None))
        return pictures

    def _scenes(self) -> Iterator[Example]:
        plans = [plan_line(plan) for plan in self._models.think(_SCENE)[:_CLIPS]]
        if self._generators:
            motions = self._models.generate(plans)
            pictures = [Picture(*each) for each in zip(plans, motions, strict=True)]
            yield Example(f"{_SCENE} (Think's plans, the best first)", pictures)
        else:
            yield Example(f"{_SCENE}: {' '.join(plans)}")

    def _captions(self) -> Iterator[Example]:
        written = self._models.caption([real for _, real in self._clips])
        for caption, (text, real) in zip(written, self._clips, strict=True):
            yield Example(caption, [Picture(f"The data says: {text}", real)])

    def _completion(self) -> Iterator[Example]:
        (text, real), complete = self._clips[0], self._models.complete
        start = real[: len(real) // 2]
        pictures = [
            Picture(self._real, real),
            Picture("second half predicted", complete(start, real.seconds - start.seconds)),
            Picture("middle half filled in", complete(real, between="25%:75%")),
        ]
        yield Example(f"{text} (the model is not told this)", pictures)

    def _editing(self) -> Iterator[Example]:
        walk = self._models.generate(_EDIT[0], 3, model="diffusion")
        edits = [Picture(f"strength {x}", self._models.edit(walk, *_EDIT, x)) for x in (0.5, 1)]
        yield Example(f"From “{_EDIT[0]}” to “{_EDIT[1]}”", [Picture("before", walk), *edits])

    def _tracking(self) -> Iterator[Example]:
        text, real = self._clips[-1]
        attempts = [self._models.track(real, assist) for assist in (True, False)]
        pictures = [Picture(attempt.outcome(), attempt.motion) for attempt in attempts]
        yield Example(text, [Picture(self._real, real), *pictures])


def _excused(error: Exception) -> str:
    """Clips may be too short to caption, and a researcher's generator may not take plans.

    Neither is a reason to fail a run whose models are trained, so the page and the log tell of it.
    """
    said = f"There is no sample. {error if isinstance(error, InputError) else repr(error)}"
    log.warning("%s", said)
    return said
