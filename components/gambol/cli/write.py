"""`gambol write`."""

import json
from typing import Annotated

import typer

from gambol.cli.options import BundleOption, JsonOption, SeedOption


def write(
    samples: Annotated[int, typer.Option(min=1, help="Texts to write.")] = 1,
    seed: SeedOption = 0,
    bundle: BundleOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write new texts in the manner of the corpus that the bundle learnt."""
    from gambol.api import load

    for number, text in enumerate(load(bundle).write(samples, seed=seed)):
        typer.echo(json.dumps({"text": text, "seed": seed + number}) if as_json else text)
