"""One browser tab's clips, jobs and messages."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, field

from nicegui import app, background_tasks, ui

from gambol.api import Gambol
from gambol.errors import InputError
from gambol.studio.clips import MAX_SHOWN, Clip, in_the_pages_words
from gambol.studio.jobs import Job
from gambol.studio.viewer import Viewer

log = logging.getLogger(__name__)

MAX_KEPT = 60
_MODEL_WORK = "model"


@dataclass
class Desk:
    models: Gambol
    viewer: Viewer
    notices: ui.element
    on_change: list[Callable[[], object]] = field(default_factory=list)
    _tasks: dict[object, asyncio.Task[None]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        # NiceGUI keeps this storage over a reload, and copies it for a duplicated tab.
        self._stored = app.storage.tab
        self._stored.setdefault("clips", {})
        self._stored.setdefault("shown", [])
        with self.notices:
            self._jobs, self._messages = ui.element(), ui.element()
        ui.context.client.on_disconnect(self._cancel_all)

    @property
    def clips(self) -> dict[Clip, int]:
        """Each clip with its number, the oldest first."""
        return self._stored["clips"]

    @property
    def shown(self) -> list[Clip]:
        return list(self._stored["shown"])

    def add(self, clips: Sequence[Clip], beside: Iterable[Clip] = ()) -> None:
        for clip in clips:
            self.clips[clip] = max(self.clips.values(), default=0) + 1
        shown = [*beside, *clips][-MAX_SHOWN:]
        for old in [clip for clip in self.clips if clip not in shown][: len(shown) - MAX_KEPT]:
            del self.clips[old]
        self.show(shown)

    def show(self, clips: Iterable[Clip]) -> None:
        self._stored["shown"] = [clip for clip in clips if clip in self.clips][-MAX_SHOWN:]
        self.viewer.show({clip: self.clips[clip] for clip in self.shown})
        self.tell()

    def tell(self) -> None:
        for listener in self.on_change:
            listener()

    def say(self, message: str, kind: str = "note") -> None:
        role = "alert" if kind == "error" else "status"
        with self._messages, ui.element().classes(f"notice {kind}") as notice:
            ui.label(in_the_pages_words(message)).props(f"role={role}")
            icon_button("close", "Dismiss", notice.delete)

    def start(self, work: Callable[[Job], Awaitable[None]], alongside: bool = False) -> None:
        """Run work under a progress bar. It replaces this tab's last, unless it goes alongside."""
        key = object() if alongside else _MODEL_WORK
        if earlier := self._tasks.get(key):
            earlier.cancel()
        if not (alongside and self._tasks):
            self._messages.clear()
        self._tasks[key] = background_tasks.create(self._run(work, key))

    async def _run(self, work: Callable[[Job], Awaitable[None]], key: object) -> None:
        job, task = Job(), asyncio.current_task()
        assert task
        with self._jobs:
            row = _progress_row(job, task.cancel)
            try:
                await work(job)
                for warning in job.warnings:
                    self.say(warning)
            except (InputError, OSError) as error:
                self.say(str(error), "error")
            except Exception as error:
                log.exception("The studio could not finish a job.")
                self.say(f"That failed: {error!r}. The terminal has the details.", "error")
            finally:
                if self._tasks[key] is task:
                    del self._tasks[key]
                if not row.is_deleted:
                    row.delete()

    def _cancel_all(self) -> None:
        for task in self._tasks.values():
            task.cancel()


def icon_button(icon: str, label: str, on_click: Callable[[], object]) -> ui.button:
    button = ui.button(icon=icon, on_click=on_click, color=None).props("flat round dense size=sm")
    button.props.update({"aria-label": label, "title": label})
    return button


def _progress_row(job: Job, cancel: Callable[[], object]) -> ui.element:
    def update() -> None:
        doing = "Waiting for the models" if job.is_queued else job.doing
        label.text, bar.value = f"{doing}… {job.seconds:.0f} s", job.share_done or 0
        bar.props["indeterminate"] = job.share_done is None

    with ui.element().classes("notice job") as row:
        label = ui.label("Working…")
        bar = ui.linear_progress(show_value=False).props("indeterminate rounded")
        ui.button("Cancel", on_click=cancel).props("flat dense")
        ui.timer(0.25, update, immediate=False)
    return row
