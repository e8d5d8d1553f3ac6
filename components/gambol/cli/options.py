"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

from gambol.errors import InputError

BundleOption = Annotated[
    Path | None,
    typer.Option(
        "--bundle", metavar="DIR", help="Default: the workspace's current one, else `shipped`."
    ),
]
ModelOption = Annotated[
    str | None,
    typer.Option(help="act, diffusion, physics or your own. Default: the bundle's own."),
]
PromptsOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A file with a prompt on each line or row.")
]
LlmOption = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="A model at GAMBOL_ENDPOINT_URL, to ask in place of ours."),
]
SeedOption = Annotated[int, typer.Option(min=0, help="Result number n gets this seed plus n.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object per result.")]


def input_option(help: str) -> Any:
    return typer.Option(help=help, rich_help_panel="Input", show_default=False)


InputFpsOption = Annotated[float | None, input_option("The input's true frame rate.")]
UnitsOption = Annotated[str | None, input_option("The input's unit: m, cm or mm.")]
UpOption = Annotated[str | None, input_option("The input's up axis: y or z.")]
IndexOption = Annotated[int | None, input_option("One clip of several, counted from 0.")]


def texts_from(text: str | None, prompts: Path | None) -> list[str]:
    from gambol.text.prompt_files import read_prompts
    from gambol.text.prompts import clean_prompt

    if (text is None) == (prompts is None):
        raise InputError("Give either a prompt in quotes or --prompts FILE.")
    return read_prompts(prompts) if prompts else [clean_prompt(text or "")]
