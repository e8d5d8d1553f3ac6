"""`gambol caption`, `complete` and `edit`: the commands that start from a user's motion."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from gambol.cli.options import (
    BundleOption,
    IndexOption,
    InputFpsOption,
    JsonOption,
    SeedOption,
    UnitsOption,
    UpOption,
)
from gambol.cli.output import Out, Output, OutputOptions, writes_motion
from gambol.errors import InputError

MotionArgument = Annotated[Path, typer.Argument(metavar="MOTION", help="A motion file.")]
SamplesOption = Annotated[int, typer.Option(min=1, max=1000, help="Results to make.")]
BetweenOption = Annotated[
    str | None,
    typer.Option(metavar="START:END", help="A span: 1.5:3 in seconds, 2:, 25%:75% or random."),
]


def caption(
    motions: Annotated[list[Path], typer.Argument(metavar="MOTION...", help="Motion files.")],
    between: BetweenOption = None,
    input_fps: InputFpsOption = None,
    units: UnitsOption = None,
    up: UpOption = None,
    index: IndexOption = None,
    bundle: BundleOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say in words what a motion shows."""
    from gambol import revising
    from gambol.api import load
    from gambol.motion.reading import Reading

    models, paths, clips = load(bundle), [], []
    for path in motions:
        for clip in Reading(fps=input_fps, units=units, up=up, index=index).read(path):
            try:
                frames = revising.excerpt(clip, between, revising.LONGEST_CAPTIONED_S, "A caption")
                clips.append(revising.motion_for(clip[frames], models.bundle.skeleton))
            except InputError as error:
                raise InputError(f"{path}: {error}") from error
            paths.append(path)
    for path, text in zip(paths, models.caption(clips), strict=True):
        line = f"{path}: {text}" if len(clips) > 1 else text
        typer.echo(json.dumps({"path": str(path), "caption": text}) if as_json else line)


@writes_motion
def complete(
    motion: MotionArgument,
    *,
    out: Out,
    seconds: Annotated[float | None, typer.Option(help="Go on for this much longer.")] = None,
    between: BetweenOption = None,
    text: Annotated[str | None, typer.Option(help="What the figure does meanwhile.")] = None,
    samples: SamplesOption = 1,
    seed: SeedOption = 0,
    input_fps: InputFpsOption = None,
    units: UnitsOption = None,
    up: UpOption = None,
    index: IndexOption = None,
    bundle: BundleOption = None,
    options: OutputOptions,
) -> None:
    """Continue a motion, or fill a span of it anew. Its other frames stay as they are."""
    from gambol.api import load
    from gambol.motion.reading import Reading
    from gambol.revising import span_to_complete

    output, models = _output(out, options, samples, [motion]), load(bundle)
    source = Reading(fps=input_fps, units=units, up=up, index=index).read_one(motion)
    results, details, lock = [], [], options.foot_lock is not False
    for each in range(seed, seed + samples):
        span = span_to_complete(source, seconds, between, each)
        details.append({"seed": each, "span": [frame / source.fps for frame in span]})
        results.append(
            models.complete(source, seconds, between=between, text=text, seed=each, foot_lock=lock)
        )
    output.write(results, [text or motion.stem] * samples, details)


@writes_motion
def edit(
    motion: MotionArgument,
    *,
    out: Out,
    source: Annotated[
        str | None, typer.Option("--from", metavar="TEXT|MOTION", help="What to move away from.")
    ] = None,
    target: Annotated[
        str | None, typer.Option("--to", metavar="TEXT|MOTION", help="What to move towards.")
    ] = None,
    strength: Annotated[float | None, typer.Option(help="Default: 1. With 0, no change.")] = None,
    part: Annotated[str | None, typer.Option(help="Such as left_arm, legs or upper_body.")] = None,
    donor: Annotated[
        Path | None, typer.Option("--with", metavar="MOTION", help="The clip that has that part.")
    ] = None,
    between: BetweenOption = None,
    samples: SamplesOption = 1,
    seed: SeedOption = 0,
    input_fps: InputFpsOption = None,
    units: UnitsOption = None,
    up: UpOption = None,
    index: IndexOption = None,
    bundle: BundleOption = None,
    options: OutputOptions,
) -> None:
    """Change a motion along the line from one thing to another, or give it another's body part."""
    from gambol.api import load
    from gambol.motion.motion import Motion
    from gambol.motion.reading import Reading
    from gambol.revising import recombine

    reading = Reading(fps=input_fps, units=units, up=up, index=index)
    if part is not None and donor and (source, target, strength) == (None, None, None):
        output = _output(out, options, 1, [motion, donor])
        output.write(
            [recombine(reading.read_one(motion), part, donor, between=between)], [motion.stem]
        )
        return
    if source is None or target is None or part is not None or donor:
        raise InputError("Give either --from and --to, or --part and --with.")
    files = [Path(each) for each in (source, target) if _is_file(each)]
    output, clip = _output(out, options, samples, [motion, *files]), reading.read_one(motion)
    ends: list[str | Motion] = [Motion.load(e) if _is_file(e) else e for e in (source, target)]
    models, seeds = load(bundle), range(seed, seed + samples)
    how: dict[str, Any] = {"between": between, "foot_lock": options.foot_lock is not False}
    amount = 1 if strength is None else strength
    results = [models.edit(clip, ends[0], ends[1], amount, seed=each, **how) for each in seeds]
    label = Path(target).stem if _is_file(target) else target
    output.write(results, [label] * samples, [{"seed": each} for each in seeds])


def _is_file(text: str) -> bool:
    """By its suffix alone, so that a mistyped path is refused and not read as words."""
    from gambol.motion.limits import MOTION_SUFFIXES, PICKLE_SUFFIXES

    return text.lower().endswith((*MOTION_SUFFIXES, *PICKLE_SUFFIXES))


def _output(out: Path, options: OutputOptions, count: int, inputs: list[Path]) -> Output:
    # Locking the whole result's feet would move the frames that the user keeps.
    return Output(out, replace(options, foot_lock=False), count, inputs=inputs)
