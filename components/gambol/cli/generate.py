"""`gambol generate`."""

from pathlib import Path
from typing import Annotated

import typer

from gambol.cli.options import BundleOption, ModelOption
from gambol.cli.output import Out, Output, OutputOptions, writes_motion
from gambol.errors import InputError

_MAX_MOTIONS = 100_000


@writes_motion
def generate(
    text: Annotated[str | None, typer.Argument(help="What the figure does.")] = None,
    *,
    out: Out,
    prompts: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A text file with a prompt on each line.")
    ] = None,
    samples: Annotated[int, typer.Option(min=1, help="Motions for each prompt.")] = 1,
    seconds: Annotated[float | None, typer.Option(help="Default: the model decides.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="Motion number n gets this seed plus n.")] = 0,
    model: ModelOption = "act",
    bundle: BundleOption = None,
    options: OutputOptions,
) -> None:
    """Make motion from a sentence."""
    from gambol.api import load
    from gambol.text.prompt_files import read_prompts
    from gambol.text.prompts import clean_prompt

    if (text is None) == (prompts is None):
        raise InputError("Give either a prompt in quotes or --prompts FILE.")
    texts = read_prompts(prompts) if prompts else [clean_prompt(text or "")]
    if len(texts) * samples > _MAX_MOTIONS:
        raise InputError(f"That is over the limit of {_MAX_MOTIONS} motions. Ask for fewer.")
    texts = [text for text in texts for _ in range(samples)]
    output = Output(out, options, len(texts), inputs=[prompts] if prompts else [], generated=True)
    motions = load(bundle).generate(texts, seconds, seed=seed, model=model, foot_lock=False)
    output.write(motions, texts, [{"seed": seed + n, "model": model} for n in range(len(texts))])
