"""The list of a tab's clips, and the verdicts on them that the `feedback` stage reads."""

from functools import partial
from pathlib import Path

from nicegui import ui

from gambol.api import give_feedback
from gambol.data.feedback import Entry, FeedbackStore
from gambol.studio.clips import Clip
from gambol.studio.desk import Desk, icon_button
from gambol.studio.jobs import FILES, Job
from gambol.studio.transfers import DownloadDialog
from gambol.workspace.workspace import Workspace


class Shelf:
    def __init__(self, desk: Desk) -> None:
        self._desk, self._downloads = desk, DownloadDialog(desk)
        workspace = Workspace.around(Path.cwd())
        self._store = FeedbackStore(workspace.root) if workspace else None
        self._cards: dict[Clip, _Card] = {}
        self._empty = ui.label("Your clips appear here. Tick several to compare them.")
        self._empty.classes("quiet")
        self._list = ui.element().classes("stack")
        desk.on_change.append(self._update)

    def _update(self) -> None:
        desk = self._desk
        for gone in self._cards.keys() - desk.clips.keys():
            self._cards.pop(gone).delete()
        for clip in desk.clips:
            if clip not in self._cards:
                with self._list:
                    self._cards[clip] = _Card(desk, clip, self._downloads, self._store)
                self._cards[clip].move(target_index=0)
            self._cards[clip].refresh()
        self._empty.visible = not desk.clips


class _Card(ui.element):
    def __init__(
        self, desk: Desk, clip: Clip, downloads: DownloadDialog, store: FeedbackStore | None
    ) -> None:
        super().__init__("article")
        self._desk, self._clip, self._store = desk, clip, store
        self._answer = clip if clip.prompt else clip.revises
        verdicts = {"correct": ("published_with_changes", "The prompt should have given this")}
        if clip.prompt:
            verdicts = {"keep": ("thumb_up", "Keep"), "reject": ("thumb_down", "Reject")}
        with self.classes("clip"):
            self._tick = ui.checkbox().props('dense aria-label="Compare"')
            self._tick.on("update:model-value", self._toggle, args=[])
            with ui.element().classes("about").on("click", lambda: desk.show([clip]), args=[]):
                ui.label(f"{desk.clips[clip]}. {clip.title}").classes("title")
                ui.label(f"{clip.motion.seconds:.1f} s, {clip.detail}").classes("quiet")
            with ui.element().classes("line nowrap"):
                download = partial(downloads.offer, clip)
                ui.button("Download", icon="download", on_click=download).props("flat dense")
                ui.space()
                self._verdicts = {
                    verdict: icon_button(*look, partial(self._judge, verdict))
                    for verdict, look in (verdicts.items() if store and self._answer else ())
                }

    def refresh(self) -> None:
        self._tick.value = self._clip in self._desk.shown
        entry = self._entry() if self._verdicts else None
        for verdict, button in self._verdicts.items():
            is_given = self._is_given(verdict, entry)
            button.props["aria-pressed"] = str(is_given).lower()

    def _toggle(self) -> None:
        others = [clip for clip in self._desk.shown if clip is not self._clip]
        self._desk.show(others if self._clip in self._desk.shown else [*others, self._clip])

    def _entry(self) -> Entry | None:
        assert self._store and self._answer and self._answer.prompt
        return self._store.find(self._answer.prompt, self._answer.stored_name)

    def _is_given(self, verdict: str, entry: Entry | None) -> bool:
        if not entry or entry.verdict != verdict:
            return False
        return entry.corrected in (None, self._clip.stored_name)

    def _judge(self, verdict: str) -> None:
        """A second click takes the verdict back."""

        def record() -> None:
            assert self._store and self._answer and self._answer.prompt
            if (entry := self._entry()) and self._is_given(verdict, entry):
                self._store.forget(entry.name)
            else:
                corrected = self._clip.motion if verdict == "correct" else None
                give_feedback(self._answer.prompt, verdict, [self._answer.motion], corrected)

        async def work(job: Job) -> None:
            await job.call(FILES, "Saving", record)
            self._desk.tell()

        self._desk.start(work, alongside=True)
