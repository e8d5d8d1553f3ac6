"""`gambol think`."""

import json
from typing import Annotated

import typer

from gambol.cli.options import BundleOption, JsonOption, LlmOption, PromptsOption, texts_from


def think(
    scene: Annotated[str | None, typer.Argument(help="What happens around the person.")] = None,
    prompts: PromptsOption = None,
    llm: LlmOption = None,
    bundle: BundleOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print the plans that a person might answer a scene with, the best first."""
    from gambol.api import load
    from gambol.text.plans import plan_line

    scenes = texts_from(scene, prompts)
    for text, plans in zip(scenes, load(bundle).think(scenes, llm=llm), strict=True):
        lines = [f"\n{text}"] * bool(prompts) + [plan_line(plan) for plan in plans]
        typer.echo(json.dumps({"scene": text, "plans": plans}) if as_json else "\n".join(lines))
