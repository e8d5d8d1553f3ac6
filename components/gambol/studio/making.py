"""From a form's values to clips, through the Python interface."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from gambol.api import Gambol
from gambol.errors import InputError
from gambol.motion.motion import Motion
from gambol.progress import Progress
from gambol.studio.clips import Clip, Mark
from gambol.text.plans import plan_line
from gambol.text.prompts import clean_prompt, words_in
from gambol.text.steps import read_steps


@dataclass(frozen=True)
class Order:
    texts: Sequence[str]
    seconds: float | None
    seed: int
    physics: bool


def acted(models: Gambol, order: Order, model: str) -> list[Clip]:
    """The motions that `gambol generate` gives for the same texts and options."""
    texts = [clean_prompt(text) for text in order.texts]
    results: Iterable[tuple[Motion, str]]
    if order.physics or model == "physics":
        attempts = models.simulate(texts, order.seconds, seed=order.seed, model=model)
        results = ((each.motion, f". {each.outcome()}") for each in attempts)
    else:
        motions = models.stream(texts, order.seconds, seed=order.seed, model=model)
        results = ((motion, "") for motion in motions)
    clips, progress = list[Clip](), Progress(len(texts), "motions")
    for text, (motion, outcome) in zip(texts, results, strict=True):
        detail = f"{model}, seed {order.seed + len(clips)}{outcome}"
        clips.append(Clip(motion, text, detail, _steps(models, text, motion), prompt=text))
        progress.advance()
    return clips


def timed_plan(steps: Sequence[tuple[str, float]]) -> str:
    """The timeline as a prompt. Commas and brackets would split a step, so they go."""
    for number, (text, _) in enumerate(steps, start=1):
        if not words_in(text):
            raise InputError(f"Step {number} has no words. Type an action, or remove the step.")
    plain = str.maketrans(",()", "   ")
    return plan_line([f"{text.translate(plain).strip()} for {s:g} s" for text, s in steps])


def _steps(models: Gambol, text: str, motion: Motion) -> tuple[Mark, ...]:
    """Where each step lies, if all state their lengths."""
    steps = read_steps(text, models.bundle.verbs, motion.fps).steps
    if not all(step.frames for step in steps):
        return ()
    edges = pairwise(accumulate(((step.frames or 0) / motion.fps for step in steps), initial=0.0))
    return tuple(Mark(*edge, step.text) for step, edge in zip(steps, edges, strict=True))
