"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

BundleOption = Annotated[
    Path | None,
    typer.Option("--bundle", metavar="DIR", help="Default: the workspace's current bundle."),
]
ModelOption = Annotated[str, typer.Option(help="act, or the name of a generator of your own.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object per result.")]
