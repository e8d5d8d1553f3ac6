"""Showing a running pipeline: a bar for each running stage, and a line for each finished one."""

import signal
import time
from datetime import timedelta
from pathlib import Path
from typing import Any

import typer
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TextColumn

from gambol.errors import InputError
from gambol.progress import PROGRESS_LINE
from gambol_tasks.events import Event
from gambol_tasks.supervision import Supervised

_SECONDS_BETWEEN_LOG_LINES = 30
_OUTCOMES = {"ran": "done in {}", "cached": "up to date", "stopped": "stopped after {}"}


def watch(pipeline: Supervised, log: Path) -> tuple[dict[str, str], str]:
    """Follow the run to its end. Whether each stage `ran` or was `cached`, and the experiment."""
    signals = []

    def stop(number: int, _: Any) -> None:
        signals.append(number)
        pipeline.stop()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    board, faults, experiment = _Board(), [], ""
    with board.bars, log.open("w", encoding="utf-8") as file:
        for line in pipeline.lines():
            event = Event.parse(line)
            if event is None:
                print(line, file=file, flush=True)
            elif event.kind in ("refused", "failed"):
                faults.append(event)
            elif event.kind == "recorded":
                experiment = event.text
            else:
                board.show(event)
    if pipeline.wait() == 0:
        return board.outcomes, experiment
    if signals:
        typer.echo("Stopped. `gambol run` resumes.", err=True)
        raise typer.Exit(128 + signals[0])
    if faults and faults[0].kind == "refused":
        raise InputError(faults[0].text)
    typer.echo(f"Error: {faults[0].text if faults else f'The flow failed. See {log}.'}", err=True)
    raise typer.Exit(1)


class _Board:
    def __init__(self) -> None:
        self._console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
        self.bars = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(20),
            TextColumn("{task.fields[detail]}", markup=False),
            console=self._console,
            transient=True,
            disable=not self._console.is_terminal,
        )
        self.outcomes: dict[str, str] = {}
        self._planned: list[str] = []
        self._running: dict[str, tuple[TaskID, str, float]] = {}
        self._logged_at = 0.0

    def show(self, event: Event) -> None:
        if event.kind == "planned":
            self._planned.append(event.stage)
            return
        if event.kind == "started":
            number = len(self.outcomes) + len(self._running) + 1
            label = f"[{number}/{len(self._planned)}] {event.stage}"
            bar = self.bars.add_task(label, total=None, detail="")
            self._running[event.stage] = bar, label, time.monotonic()
            return
        bar, label, started = self._running[event.stage]
        if event.kind in _OUTCOMES:
            self.outcomes[event.stage] = event.kind
            self.bars.remove_task(self._running.pop(event.stage)[0])
            took = timedelta(seconds=round(time.monotonic() - started))
            self._console.print(f"{label}: {_OUTCOMES[event.kind].format(took)}")
        elif step := PROGRESS_LINE.fullmatch(event.text):
            self.bars.update(
                bar, completed=int(step["done"]), total=int(step["total"]), detail=event.text
            )
            if (
                self.bars.disable
                and time.monotonic() - self._logged_at > _SECONDS_BETWEEN_LOG_LINES
            ):
                self._logged_at = time.monotonic()
                self._console.print(f"{label}: {event.text}")
        else:
            self._console.print(
                f"{label}: {event.text}", style="yellow" if event.kind == "warned" else None
            )
