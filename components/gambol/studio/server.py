"""Serving the studio on loopback."""

import socket
from collections.abc import Callable
from contextlib import suppress

import uvicorn
from fastapi import FastAPI
from nicegui import app, ui

from gambol.api import Gambol
from gambol.errors import InputError
from gambol.studio.guard import Guard
from gambol.studio.loading import Loader
from gambol.studio.page import build_page, set_style

USUAL_PORT = 7263
_HOST = "127.0.0.1"
_CLOSED_TAB_KEPT_S = 12 * 3600


def serve(models: Gambol, port: int | None, on_ready: Callable[[str], None]) -> None:
    """Run until interrupted. With no port, the usual one is taken if it is free, else any."""
    listener, loader = _listen(port), Loader(models)

    @ui.page("/")
    async def page() -> None:
        await build_page(models, loader)

    set_style()
    app.storage.max_tab_storage_age = _CLOSED_TAB_KEPT_S
    app.on_startup(lambda: on_ready(f"http://{_HOST}:{listener.getsockname()[1]}"))
    app.on_startup(loader.load_generators)
    site = FastAPI(openapi_url=None)
    ui.run_with(
        site,
        title="Gambol studio",
        favicon="🤸",
        language="en-US",
        tailwind=False,
        reconnect_timeout=30,
        gzip_middleware_factory=None,
        # NiceGUI's default would keep our scripts from an earlier version for a year.
        cache_control_directives="no-cache",
        show_welcome_message=False,
    )
    config = uvicorn.Config(Guard(site), log_level="warning", timeout_graceful_shutdown=2)
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


def _listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server((_HOST, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        raise InputError(f"Port {port} is taken or not allowed. Choose another.") from error
