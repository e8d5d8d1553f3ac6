"""`gambol studio`."""

import logging
import os
import sys
import threading
import webbrowser
from typing import Annotated

import typer

from gambol.cli.options import BundleOption


def studio(
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="Default: 7263, or any if that is taken.")
    ] = None,
    bundle: BundleOption = None,
    browser: Annotated[
        bool | None,
        typer.Option("--browser/--no-browser", help="Open the page. Default: from a terminal."),
    ] = None,
) -> None:
    """Make, compare, revise, rate and download motion on a local page."""
    from gambol.api import load

    models = load(bundle)
    from gambol.studio.server import serve

    def announce(address: str) -> None:
        typer.echo(f"The studio is at {address} until you press Ctrl+C.")
        if _has_a_desktop() if browser is None else browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    # The page tells of each result. The terminal need only tell of trouble.
    logging.getLogger("gambol").setLevel(logging.WARNING)
    serve(models, port, announce)


def _has_a_desktop() -> bool:
    """Without one, Python would start a text browser in the user's terminal."""
    has_display = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    return sys.stdout.isatty() and bool(has_display)
