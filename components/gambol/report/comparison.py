"""One page on which several experiments act the same prompts, above their scores."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from gambol.api import Gambol
from gambol.bundle import Bundle
from gambol.report.rendering import rendered
from gambol.workspace.comparison import Comparison

PROMPTS = (
    "a person walks forward",
    "a person jumps",
    "a person waves with the left hand",
    "a person kicks with the right leg",
)


def comparison_page(
    comparison: Comparison, bundles: Mapping[str, Path], prompts: Sequence[str], model: str | None
) -> str:
    """Each prompt has the same seed in every experiment."""
    motions, models = {}, {}
    for name, folder in bundles.items():
        opened = Gambol(Bundle(folder))
        if opened.bundle.generators:
            models[name] = model or opened.default_model
            motions[name] = opened.generate(list(prompts), model=model, foot_lock=False)
    return rendered(
        "comparison.html.jinja",
        comparison=comparison,
        prompts=prompts,
        motions=motions,
        models=models,
    )
