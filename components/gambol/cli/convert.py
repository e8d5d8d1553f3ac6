"""`gambol convert`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from gambol.cli.output import OUT_HELP, Output, OutputOptions, writes_motion


def _option(help: str) -> Any:
    return typer.Option(help=help, rich_help_panel="Input", show_default=False)


@writes_motion
def convert(
    source: Annotated[
        Path,
        typer.Argument(
            metavar="IN",
            help="A .bvh, .glb or .fbx, or joints, features or SMPL poses as .npy or .npz.",
        ),
    ],
    out: Annotated[Path, typer.Argument(metavar="OUT", help=OUT_HELP)],
    *,
    input_fps: Annotated[float | None, _option("The input's true frame rate.")] = None,
    units: Annotated[str | None, _option("The input's unit: m, cm or mm.")] = None,
    up: Annotated[str | None, _option("The input's up axis: y or z.")] = None,
    index: Annotated[int | None, _option("One clip of several, counted from 0.")] = None,
    mean: Annotated[Path | None, _option("The mean of normalised features, as .npy.")] = None,
    std: Annotated[Path | None, _option("Their deviation, as .npy.")] = None,
    options: OutputOptions,
) -> None:
    """Convert a motion file to another format, frame rate or character."""
    from gambol.motion.reading import Reading

    inputs = [file for file in (source, mean, std) if file]
    output = Output(out, options, inputs=inputs)
    reading = Reading(
        fps=input_fps,
        units=units,
        up=up,
        index=index,
        mean=mean,
        std=std,
        bone_map=None if options.rig else options.bone_map,
    )
    motions = reading.read(source)
    if len(motions) > 1:
        output = Output(out, options, len(motions), inputs=inputs)
    output.write(motions, [source.stem] * len(motions))
