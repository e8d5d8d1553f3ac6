"""`gambol compare`."""

import json
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gambol.cli.options import JsonOption, ModelOption, PromptsOption
from gambol.errors import InputError

if TYPE_CHECKING:
    from gambol.storage.objects import Objects
    from gambol.workspace.comparison import Comparison
    from gambol.workspace.experiments import Experiment

_SUFFIXES = (".csv", ".tex", ".html")
_MOST_PROMPTS = 50


def compare(
    names: Annotated[list[str], typer.Argument(metavar="EXPERIMENT...", help="Two or more.")],
    outs: Annotated[
        list[Path] | None,
        typer.Option(
            "-o",
            "--out",
            help=".csv, .tex, or .html with the same prompts side by side. Repeatable.",
        ),
    ] = None,
    prompts: PromptsOption = None,
    model: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show the settings that differ between experiments, and their scores with intervals."""
    from gambol.files import written_whole
    from gambol.tables import write_table
    from gambol.workspace.comparison import Comparison
    from gambol.workspace.experiments import find_experiment
    from gambol.workspace.workspace import Workspace
    from gambol_tasks.sharing import Sharing

    if wrong := [out for out in outs or () if out.suffix.lower() not in _SUFFIXES]:
        raise InputError(f"{wrong[0]} must end in one of {', '.join(_SUFFIXES)}.")
    if len(set(names)) < 2:
        raise InputError("Name two experiments or more. `dvc exp list -A` names them.")
    workspace = Workspace.here()
    objects = Sharing(workspace, writing=False).objects
    runs = [find_experiment(workspace.root, name) for name in dict.fromkeys(names)]
    comparison = Comparison(runs, objects)
    if as_json:
        shown = {"experiments": comparison.names, "settings": comparison.settings}
        typer.echo(json.dumps(shown | {"scores": [asdict(row) for row in comparison.rows]}))
    else:
        _show(comparison)
    for out in outs or ():
        if (suffix := out.suffix.lower()) == ".csv":
            write_table(out, *comparison.csv())
        else:
            is_page = suffix == ".html"
            text = (
                _page(comparison, runs, objects, prompts, model) if is_page else comparison.latex()
            )
            with written_whole(out) as draft:
                draft.write_bytes(text.encode(errors="replace"))
        typer.echo(f"Wrote {out}", err=True)


def _show(comparison: "Comparison") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    console, table = (
        Console(markup=False, highlight=False),
        Table(box=box.SIMPLE_HEAD, pad_edge=False),
    )
    table.add_column(overflow="fold")
    for name in comparison.names:
        table.add_column(name, justify="right", overflow="fold")
    for key, cells in comparison.settings.items():
        table.add_row(key, *cells)
    same = []
    for task in dict.fromkeys(row.task for row in comparison.rows):
        rows = [row for row in comparison.rows if row.task == task]
        if all(len({figure and figure["mean"] for figure in row.figures}) == 1 for row in rows):
            same.append(task)
            continue
        table.add_section()
        for row in rows:
            table.add_row(f"{task}: {row.label}", *row.cells())
            if any(row.gaps()):
                table.add_row("", *row.gaps(), style="dim")
    console.print(table)
    if any(any(row.gaps()) for row in comparison.rows if row.task not in same):
        console.print(comparison.legend)
    if same:
        console.print(f"These score the same in all: {', '.join(same)}.")
    for note in comparison.notes:
        console.print(note)


def _page(
    comparison: "Comparison",
    runs: list["Experiment"],
    objects: "Objects",
    prompts: Path | None,
    model: str | None,
) -> str:
    from gambol.report.comparison import PROMPTS, comparison_page
    from gambol.storage.objects import outputs_of
    from gambol.text.prompt_files import read_prompts

    texts = read_prompts(prompts) if prompts else PROMPTS
    if len(texts) > _MOST_PROMPTS:
        raise InputError(f"{prompts} has {len(texts)} prompts, and a page shows {_MOST_PROMPTS}.")
    with tempfile.TemporaryDirectory() as folder:
        bundles = {}
        for run in runs:
            if md5 := outputs_of(run.stages.values()).get("artifacts/bundle"):
                bundles[run.name] = Path(folder, run.name)
                objects.link(md5, bundles[run.name])
        return comparison_page(comparison, bundles, texts, model)
