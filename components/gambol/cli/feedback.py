"""`gambol feedback`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from gambol.cli.options import JsonOption

feedback = typer.Typer(
    name="feedback",
    help="Keep, reject or correct results. The next `gambol run` learns from that.",
    no_args_is_help=True,
)

Motions = Annotated[list[Path], typer.Argument(metavar="MOTION...", help="Motion files.")]
TextOption = Annotated[str, typer.Option(help="The prompt that was to be acted.")]


@feedback.command()
def keep(motions: Motions, text: TextOption) -> None:
    """These motions are what the text should give."""
    _record(text, "keep", motions)


@feedback.command()
def reject(motions: Motions, text: TextOption) -> None:
    """These motions are wrong for the text."""
    _record(text, "reject", motions)


@feedback.command()
def correct(
    motion: Annotated[Path, typer.Argument(metavar="MOTION", help="The wrong result.")],
    text: TextOption,
    corrected: Annotated[Path, typer.Option("--with", metavar="MOTION", help="The right one.")],
) -> None:
    """The text should have given another motion in place of this one."""
    _record(text, "correct", [motion], corrected)


@feedback.command("list")
def list_entries(as_json: JsonOption = False) -> None:
    """Show every verdict."""
    from gambol.data.feedback import FeedbackStore
    from gambol.workspace.workspace import Workspace

    for entry in FeedbackStore(Workspace.here().root).entries():
        line = f"{entry.name}  {entry.verdict:7}  {entry.text}"
        typer.echo(json.dumps({"name": entry.name} | asdict(entry)) if as_json else line)


@feedback.command()
def forget(name: Annotated[str, typer.Argument(help="As `list` shows it.")]) -> None:
    """Take a verdict back."""
    from gambol.data.feedback import FeedbackStore
    from gambol.workspace.workspace import Workspace

    FeedbackStore(Workspace.here().root).forget(name)


def _record(text: str, verdict: str, paths: list[Path], corrected: Path | None = None) -> None:
    from gambol.api import give_feedback
    from gambol.motion.reading import Reading

    motions = [motion for path in paths for motion in Reading().read(path)]
    for name in give_feedback(text, verdict, motions, corrected):
        typer.echo(f"{name}  {verdict}")
    typer.echo("`gambol run` learns from it.", err=True)
