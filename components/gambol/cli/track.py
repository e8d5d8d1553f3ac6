"""`gambol track`, and how any command writes what a simulated body did."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gambol.cli.options import BundleOption, IndexOption, InputFpsOption, UnitsOption, UpOption
from gambol.cli.output import Out, Output, OutputOptions, writes_motion
from gambol.errors import InputError

if TYPE_CHECKING:
    from gambol.physics.performance import Performance

AssistOption = Annotated[
    bool, typer.Option("--assist/--no-assist", help="Let a capped force steady the pelvis.")
]
MjcfOption = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Also write the body, states and actions for MuJoCo."),
]


@writes_motion
def track(
    source: Annotated[Path, typer.Argument(metavar="MOTION", help="Any file that convert reads.")],
    *,
    out: Out,
    assist: AssistOption = True,
    mjcf: MjcfOption = None,
    input_fps: InputFpsOption = None,
    units: UnitsOption = None,
    up: UpOption = None,
    index: IndexOption = None,
    bundle: BundleOption = None,
    options: OutputOptions,
) -> None:
    """Have a simulated body perform a motion."""
    from gambol.api import load
    from gambol.motion.reading import Reading

    bone_map = None if options.rig else options.bone_map
    motions = Reading(fps=input_fps, units=units, up=up, index=index, bone_map=bone_map).read(
        source
    )
    output = SimulatedOutput(out, options, len(motions), mjcf, inputs=[source])
    output.write(load(bundle).track(motions, assist), [source.stem] * len(motions))


class SimulatedOutput:
    """As `Output`, with each body's report in its result, and its export under `mjcf`."""

    def __init__(
        self,
        out: Path,
        options: OutputOptions,
        count: int,
        mjcf: Path | None,
        inputs: Sequence[Path] = (),
    ) -> None:
        from gambol.physics.performance import check_export_place

        self._output, self._exports = Output(out, options, count, inputs=inputs), []
        if mjcf:
            numbers = (f"{n:0{max(3, len(str(count)))}}" for n in range(1, count + 1))
            self._exports = [mjcf] if count == 1 else [mjcf / number for number in numbers]
        for folder in self._exports:
            if out.resolve().is_relative_to(folder.resolve()):
                raise InputError(f"The export has {folder} to itself. Put {out} outside it.")
            check_export_place(folder)

    def write(
        self,
        performances: Sequence["Performance"],
        labels: Sequence[str],
        details: Sequence[Mapping[str, Any]] | None = None,
    ) -> None:
        reports = [each.report() for each in performances]
        for report, more in zip(reports, details or (), strict=False):
            report.update(more)
        for report, each, folder in zip(reports, performances, self._exports, strict=False):
            each.export(folder)
            report["mjcf"] = str(folder)
        self._output.write([each.motion for each in performances], labels, reports)
