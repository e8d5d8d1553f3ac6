"""The `gambol` command. Each subcommand imports what it needs only when it runs."""

import atexit
import gc as collector
import logging
import sys

import typer

from gambol.cli.cluster import cluster
from gambol.cli.compare import compare
from gambol.cli.convert import convert
from gambol.cli.corpus import corpus
from gambol.cli.evaluate import evaluate
from gambol.cli.feedback import feedback
from gambol.cli.gc import gc
from gambol.cli.generate import generate
from gambol.cli.models import models
from gambol.cli.prefetch import prefetch
from gambol.cli.review import review
from gambol.cli.revise import caption, complete, edit
from gambol.cli.run import init, run
from gambol.cli.studio import studio
from gambol.cli.sweep import sweep
from gambol.cli.think import think
from gambol.cli.track import track
from gambol.cli.write import write
from gambol.errors import InputError

app = typer.Typer(
    help="Gambol turns words into human motion.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    init,
    run,
    studio,
    generate,
    think,
    caption,
    complete,
    edit,
    track,
    write,
    convert,
    evaluate,
    corpus,
    compare,
    sweep,
    gc,
    prefetch,
):
    app.command()(command)
for group in (feedback, review, models, cluster):
    app.add_typer(group)


def main() -> None:
    # Importing torch and Transformers makes a million objects that live to the end. Searching them
    # for cycles, on the way and at exit, slows a short command.
    collector.set_threshold(100_000)
    atexit.register(collector.freeze)
    log = logging.getLogger("gambol")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        app(prog_name="gambol")
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
