"""`gambol convert`."""

from pathlib import Path
from typing import Annotated

import typer

from gambol.cli.options import IndexOption, InputFpsOption, UnitsOption, UpOption, input_option
from gambol.cli.output import OUT_HELP, Output, OutputOptions, writes_motion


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
    input_fps: InputFpsOption = None,
    units: UnitsOption = None,
    up: UpOption = None,
    index: IndexOption = None,
    mean: Annotated[Path | None, input_option("The mean of normalised features, as .npy.")] = None,
    std: Annotated[Path | None, input_option("Their deviation, as .npy.")] = None,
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
