"""Rating scene texts, into the store that the `validation` stage reads."""

import random
from collections import Counter
from functools import partial
from pathlib import Path

from nicegui import ui

from gambol.errors import InputError
from gambol.review.ratings import Assignment, rate, read_ratings
from gambol.review.scales import SCALES
from gambol.review.studies import Item, scene_study
from gambol.studio.clips import Clip
from gambol.studio.desk import Desk
from gambol.studio.jobs import FILES, Job
from gambol.workspace.workspace import Workspace

_STUDY = "scenes"
_LONGEST_NAME = 40


class RatingForm(ui.element):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._item: Item | None = None
        self._skips = Counter[str]()
        self._given: list[tuple[Assignment, Item]] = []
        with self.classes("stack"), ui.element().classes("line"):
            self._rater = ui.input("Your name", value="studio").props(f"maxlength={_LONGEST_NAME}")
            self._rater.on("change", self.open, args=[])
            with ui.element().classes("grow rated"):
                self._scene, self._action = ui.label().classes("scene"), ui.label()
        with self, ui.element().classes("line"):
            ui.label(SCALES[_STUDY].question)
            for grade in SCALES[_STUDY].grades:
                button = ui.button(grade.name.title(), on_click=partial(self._answer, grade.name))
                button.props["title"] = grade.meaning
            ui.button("Skip", on_click=partial(self._answer, None)).props("flat")
            ui.button("Undo", on_click=self._undo).props("flat")
            self._count = ui.label().classes("quiet")

    def open(self) -> None:
        self._desk.start(self._show, alongside=True)

    @property
    def _name(self) -> str:
        return " ".join(self._rater.value.split())[:_LONGEST_NAME] or "studio"

    def _answer(self, grade: str | None) -> None:
        # Until the next text is on the page, a second click must rate nothing.
        item, self._item = self._item, None
        if item and grade:
            self._given.append((Assignment(self._name, item.key), item))
            self._desk.start(partial(self._store, self._given[-1][0], grade, None), alongside=True)
        elif item:
            self._skips[item.key] += 1
            self.open()

    def _undo(self) -> None:
        if self._given:
            assignment, item = self._given.pop()
            self._item = None
            self._desk.start(partial(self._store, assignment, None, item), alongside=True)

    async def _store(self, row: Assignment, grade: str | None, then: Item | None, job: Job) -> None:
        await job.call(FILES, "Saving", lambda: rate(Workspace.here().root, _STUDY, row, grade))
        await self._show(job, then)

    async def _show(self, job: Job, item: Item | None = None) -> None:
        self._item, self._scene.text, self._action.text = None, "", ""
        root = _workspace_root()
        left, total = await job.call(FILES, "Reading", partial(_unrated, root, self._name))
        self._count.text = f"You have rated {total - len(left)} of {total}."
        # What was skipped comes round again once the rest is rated.
        least_skipped = min(left, key=lambda each: self._skips[each.key], default=None)
        if not (chosen := item or least_skipped):
            self._scene.text = "No scene text is left. `gambol run` drops the unreasonable ones."
            return
        clip = await job.call(FILES, "Reading", lambda: Clip(chosen.motion(), "", ""))
        self._scene.text, self._action.text = (
            f"{column.title()}: {chosen.texts[column]}" for column in ("scene", "action")
        )
        self._item = chosen
        if self.visible:
            self._desk.viewer.show({clip: 0})


def _workspace_root() -> Path:
    try:
        return Workspace.here().root
    except InputError as error:
        raise InputError("Scene texts belong to a workspace. Start the studio in one.") from error


def _unrated(root: Path, rater: str) -> tuple[list[Item], int]:
    """All raters get one order, so that their ratings overlap and agreement can be measured."""
    items = [item for (item,) in scene_study(root / "artifacts").groups]
    random.Random(0).shuffle(items)
    ratings = read_ratings(root, _STUDY)
    return [item for item in items if Assignment(rater, item.key) not in ratings], len(items)
