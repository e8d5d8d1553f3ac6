"""`gambol review`."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from gambol.cli.options import BundleOption, JsonOption
from gambol.errors import InputError

if TYPE_CHECKING:
    from gambol.review.studies import Study

_THINK = "think"

review = typer.Typer(
    name="review", help="Have people rate scene texts or motions.", no_args_is_help=True
)


@review.command()
def export(
    out: Annotated[Path, typer.Argument(metavar="OUT", help="A new folder.")],
    study: Annotated[
        Literal["scenes", "motions"],
        typer.Option(help="Validate the scene texts, or compare systems' motions blind."),
    ] = "scenes",
    raters: Annotated[int, typer.Option(min=1, max=200)] = 20,
    each: Annotated[int, typer.Option(min=1, max=999, help="Rows on a sheet, at most.")] = 100,
    overlap: Annotated[
        int, typer.Option(min=0, max=100, help="Percent of a sheet that a second rater gets too.")
    ] = 20,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    format: Annotated[Literal["xlsx", "csv"], typer.Option(case_sensitive=False)] = "xlsx",
    prompts: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The scenes of a study of motions.")
    ] = None,
    models: Annotated[
        list[str] | None,
        typer.Option(
            "--model",
            metavar="NAME",
            help="think for Think and Act, or a generator to feed the scene straight to. "
            "Repeatable. Default: think and act, unless there are two or more --motions.",
        ),
    ] = None,
    folders: Annotated[
        list[Path] | None,
        typer.Option(
            "--motions", metavar="DIR", help="Another tool's files, in prompt order. Repeatable."
        ),
    ] = None,
    bundle: BundleOption = None,
    as_json: JsonOption = False,
) -> None:
    """Deal samples to raters. Each gets a folder with a sheet, instructions and previews."""
    from gambol.review.exporting import Dealing, check_free, export_sheets
    from gambol.review.studies import scene_study
    from gambol.workspace.workspace import Workspace

    if study == "scenes" and (prompts or models or folders or bundle):
        raise InputError("--prompts, --model, --motions and --bundle need --study motions.")
    if study == "motions" and not prompts:
        raise InputError("--study motions needs --prompts FILE, with a scene on each line.")
    workspace = Workspace.here()
    check_free(workspace.root, out)
    chosen = (
        _motion_study(prompts, models or [], folders or [], bundle, seed)
        if prompts
        else scene_study(workspace.artifacts)
    )
    dealing = Dealing(
        raters=raters, each=each, overlap=overlap / 100, seed=seed, suffix=f".{format}"
    )
    result = export_sheets(workspace.root, out, chosen, dealing)
    line = (
        "{path}: study {study}, sheets {raters}, rows on each {each}, items {items}, "
        "of which on two or more sheets {shared}.\nSend each rater their folder. They start at "
        "index.html."
    )
    typer.echo(json.dumps(result) if as_json else line.format(**result))


@review.command("import")
def import_(
    sheets: Annotated[
        list[Path], typer.Argument(metavar="FILES_OR_FOLDERS...", help="Filled .xlsx or .csv.")
    ],
    as_json: JsonOption = False,
) -> None:
    """Read filled sheets into data/ratings: all of them or, if a cell is bad, none."""
    from filelock import FileLock

    from gambol.review.importing import import_sheets
    from gambol.workspace.workspace import Workspace

    workspace = Workspace.here()
    with FileLock(workspace.state / "review.lock"):
        studies = import_sheets(workspace.root, sheets)
    for study, counts in studies.items():
        _report(workspace.root, study, as_json, imported=counts)


@review.command()
def summary(as_json: JsonOption = False) -> None:
    """Show each study's rates, by system and by rater, and the raters' agreement."""
    from gambol.review.ratings import rated_studies
    from gambol.workspace.workspace import Workspace

    root = Workspace.here().root
    if not (studies := rated_studies(root)):
        raise InputError("There are no ratings yet. `gambol review import` reads filled sheets.")
    for study in studies:
        _report(root, study, as_json)


def _motion_study(
    prompts: Path, models: list[str], folders: list[Path], bundle: Path | None, seed: int
) -> "Study":
    from gambol.api import load
    from gambol.review.studies import motion_study, read_motion_folder
    from gambol.text.prompt_files import read_prompts

    scenes = read_prompts(prompts)
    # The slash tells a folder from a model of the same name.
    systems = {f"{path.as_posix()}/": read_motion_folder(path, len(scenes)) for path in folders}
    if names := dict.fromkeys(models or ([_THINK, "act"] if len(systems) < 2 else [])):
        gambol = load(bundle)
        for name in names.keys() - {_THINK}:
            gambol.generator(name)  # A wrong name is refused before any long work.
        for name in names:
            route: dict[str, Any] = {"scene": True} if name == _THINK else {"model": name}
            # Other tools' feet are shown as they are, so these are too.
            systems[name] = gambol.generate(scenes, seed=seed, foot_lock=False, **route)
    return motion_study(scenes, systems)


def _report(root: Path, study: str, as_json: bool, **more: Mapping[str, int]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    from gambol.review.ratings import read_ratings
    from gambol.review.scales import scale_of
    from gambol.review.summary import describe_agreement, summarise

    scale = scale_of(study)
    report = summarise(read_ratings(root, study), scale)
    if as_json:
        typer.echo(json.dumps({"study": study, **more, **report}))
        return
    figures = [Column(name, justify="right") for name in ("ratings", *scale.names)]
    table = Table(Column(study, overflow="fold"), *figures, box=box.SIMPLE_HEAD, pad_edge=False)
    for section in (report["systems"], report["raters"], {"all": report}):
        for name, tally in section.items():
            rates = ["" if rate is None else f"{rate:.0%}" for rate in tally["rates"].values()]
            table.add_row(name, str(tally["ratings"]), *rates)
        table.add_section()
    Console(markup=False, highlight=False, emoji=False).print(table)
    typer.echo(describe_agreement(report["agreement"]))
    for label, counts in more.items():
        typer.echo(f"{label.title()}: {', '.join(f'{n} {name}' for name, n in counts.items())}.")
