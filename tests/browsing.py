"""Real Chromium, and a studio to point it at."""

import re
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from running import COMMAND

PATIENCE_MS = 180_000
HTML = (
    '<img src=x onerror="window.ran=1"></script><b>a person</b> `${window.ran=1}` {{ 7*7 }} walks'
)
expect.set_options(timeout=PATIENCE_MS)


@contextmanager
def chromium():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "chrome"))), None)
    if not path:
        pytest.skip("needs Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@contextmanager
def running_studio(folder, *arguments):
    """Yields its address. Ctrl+C must end it quietly."""
    command = [*COMMAND, "studio", "--port", "0", *map(str, arguments)]
    with (
        tempfile.TemporaryFile("w+") as log,
        subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=log, text=True) as run,
    ):
        try:
            if found := re.search(r"http://\S+", run.stdout.readline()):
                yield found[0]
            run.send_signal(signal.SIGINT)
            run.wait(PATIENCE_MS / 1000)
        finally:
            run.kill()
        log.seek(0)
        assert "Traceback" not in (said := log.read()) and run.returncode == 0, said
