"""`gambol corpus`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class Source(StrEnum):
    CMU = "cmu"


def corpus(
    source: Annotated[Source, typer.Argument(help="The database that the motion is from.")],
    bvh_dir: Annotated[Path, typer.Argument(help="CMU's BVH files, such as 02_01.bvh.")],
    humanml3d_dir: Annotated[Path, typer.Argument(help="A clone of HumanML3D's repository.")],
    out: Annotated[Path, typer.Argument(help="A new folder, for `gambol run --data`.")],
) -> None:
    """Build a captioned corpus of real motion from public files, with no AMASS licence."""
    from gambol.data.cmu import build_cmu_corpus

    built = build_cmu_corpus(bvh_dir, humanml3d_dir, out)
    if built.absent:
        typer.echo(f"{bvh_dir} lacks {built.absent} of the recordings in the index.", err=True)
    if built.rejects:
        typer.echo(f"Skipped {len(built.rejects)}: see {out / 'skipped.txt'}.", err=True)
    counts = ", ".join(f"{len(names)} {split}" for split, names in built.splits.items())
    typer.echo(f"{out}: {counts} clips, mirrors included")
