"""What every command that writes motion shares.

@writes_motion
def generate(text: str, out: Out, options: OutputOptions) -> None:
    output = Output(out, options, count=1, generated=True)  # Checks everything.
    output.write(motions, [text])  # Motions that are not foot-locked yet.
"""

import functools
import inspect
import json
import os
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gambol.errors import InputError

if TYPE_CHECKING:
    from gambol.motion.motion import Motion

OUT_HELP = "A file whose suffix names the format, or a folder with --format."

# A fault in any of this many motions leaves no file. More are not held in memory.
_FILES_HELD = 256

Out = Annotated[Path, typer.Option("--out", "-o", metavar="OUT", help=OUT_HELP)]


def _option(*names: str, help: str) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="Output", show_default=False)


@dataclass(frozen=True, kw_only=True)
class OutputOptions:
    """Each field is an option of every command that is decorated with `writes_motion`."""

    format: Annotated[str | None, _option(help="The format of a folder's files, such as bvh.")] = (
        None
    )
    features: Annotated[bool, _option("--features", help="Write features, not joints.")] = False
    fps: Annotated[float | None, _option(help="Frames a second.")] = None
    rig: Annotated[Path | None, _option(help="Your character: a .bvh, .glb or .fbx.")] = None
    bone_map: Annotated[Path | None, _option(help="JSON: joint names to the rig's bones.")] = None
    foot_lock: Annotated[
        bool | None,
        _option("--foot-lock/--no-foot-lock", help="Pin planted feet. On for generated motion."),
    ] = None
    loop: Annotated[bool, _option("--loop", help="Keep whole cycles and close the seam.")] = False
    in_place: Annotated[bool, _option("--in-place", help="Take out the travel.")] = False
    as_json: Annotated[bool, _option("--json", help="Print one JSON object per result.")] = False


def writes_motion(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of `OutputOptions` in place of the command's `options` parameter."""
    shared = inspect.signature(OutputOptions).parameters
    own = inspect.signature(command, eval_str=True).parameters
    parameters = [*(own[name] for name in own if name != "options"), *shared.values()]

    @functools.wraps(command)
    def with_options(*args: Any, **values: Any) -> None:
        options = OutputOptions(**{name: values.pop(name) for name in shared if name in values})
        command(*args, **values, options=options)

    with_options.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_options.__annotations__ = {each.name: each.annotation for each in parameters}
    return with_options


class Output:
    """Where and how a command's motions are written. Making it checks all that can be checked.

    Args:
        count: How many motions are to come.
        inputs: Files that the command reads, and so must never overwrite.
        generated: Whether a model made the motions. If so, their feet are locked by default.
    """

    def __init__(
        self,
        out: Path,
        options: OutputOptions,
        count: int = 1,
        *,
        inputs: Sequence[Path] = (),
        generated: bool = False,
    ) -> None:
        from gambol.motion.export import SUFFIXES, Export
        from gambol.motion.limits import one_of

        self._out, self._options, self._inputs = out, options, list(inputs)
        named = out.suffix.lower() in SUFFIXES and not os.path.isdir(out)  # noqa: PTH112
        suffix = "." + options.format.lower().lstrip(".") if options.format else out.suffix.lower()
        if not named and not options.format:
            raise InputError(
                f"{out} does not name a format. End a file's name in {one_of(SUFFIXES)}, or give a "
                "folder with --format."
            )
        if named and suffix != out.suffix.lower():
            raise InputError(f"{out} is not a {suffix} file. Drop --format, or give a folder.")
        self._is_folder, self._one_was_asked = not named, count == 1
        _check_writable(out if self._is_folder else out.parent, out)
        self._export = Export(
            suffix,
            fps=options.fps,
            features=options.features,
            rig=options.rig,
            bone_map=options.bone_map,
            foot_lock=generated if options.foot_lock is None else options.foot_lock,
            loop=options.loop,
            in_place=options.in_place,
        )
        if named:
            self._paths([""] * count)

    def write(
        self,
        motions: Iterable["Motion"],
        labels: Sequence[str],
        details: Sequence[Mapping[str, Any]] | None = None,
    ) -> list[Path]:
        """Write the motions, print each result, and return each motion's path.

        Args:
            labels: Each motion's prompt. It names the clip, and the file in a folder.
            details: More fields for each motion's JSON object, such as its seed.
        """
        paths = self._paths(labels)
        files: dict[Path, list[tuple[str, Motion]]] = {}
        results = []
        for number, (motion, label, path) in enumerate(zip(motions, labels, paths, strict=True)):
            try:
                motion, speeds = self._export.prepare(motion)
            except InputError as error:
                raise InputError(f"{label!r}: {error}") from error
            if len(files) == _FILES_HELD:
                self._flush(files)
            files.setdefault(path, []).append((label, motion))
            result = {"path": str(path), "label": label, "frames": len(motion), "fps": motion.fps}
            result |= {"seconds": motion.seconds, **(details[number] if details else {})}
            results.append(result | speeds)
        self._flush(files)
        for line in map(json.dumps, results) if self._options.as_json else dict.fromkeys(paths):
            typer.echo(line)
        return paths

    def _flush(self, files: dict[Path, list[tuple[str, "Motion"]]]) -> None:
        for path, clips in files.items():
            self._export.write(clips, path)
        files.clear()

    def _paths(self, labels: Sequence[str]) -> list[Path]:
        from gambol.motion.export import slug

        out, digits = self._out, max(3, len(str(len(labels))))
        numbers = [f"{number:0{digits}}" for number in range(1, len(labels) + 1)]
        if self._is_folder:
            stems = (f"{n}-{slug(label)}" for n, label in zip(numbers, labels, strict=True))
            paths = [out / f"{stem.rstrip('-')}{self._export.suffix}" for stem in stems]
        elif len(labels) == 1 or self._export.holds_many:
            paths = [out] * len(labels)
        else:
            paths = [out.with_stem(f"{out.stem}-{number}") for number in numbers]
            # A scene's best plan goes where the user will look for it.
            paths[0] = out if self._one_was_asked else paths[0]
        for path in paths:
            self._export.check_place(path, self._inputs)
        return paths


def _check_writable(folder: Path, out: Path) -> None:
    try:
        nearest = next(place for place in (folder, *folder.absolute().parents) if place.exists())
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise InputError(f"Cannot write {out}: {error.strerror}. Choose another place.") from error
