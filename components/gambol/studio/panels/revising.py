"""Starting from a clip: caption, continue, fill in, edit, swap a part, or track it."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from nicegui import ui

from gambol import revising
from gambol.errors import InputError
from gambol.motion.body_parts import body_parts
from gambol.motion.motion import Motion
from gambol.studio.clips import Clip, Mark
from gambol.studio.desk import Desk
from gambol.studio.jobs import FILES, MODELS, Job
from gambol.studio.panels.composing import seed_from

E = TypeVar("E", bound=ui.element)

_NEEDS = {
    "Caption": "diffusion",
    "Continue": "diffusion",
    "Fill in": "diffusion",
    "Edit": "diffusion",
    "Swap a part": None,
    "Track": "physics",
}
_LONGEST_TITLE = 50


class ReviseForm:
    def __init__(self, desk: Desk) -> None:
        self._desk, self._models, bundle = desk, desk.models, desk.models.bundle
        tasks = [task for task, need in _NEEDS.items() if not need or bundle.has_system(need)]
        with ui.element().classes("line"):
            self._source = ui.select({}, label="Clip", on_change=self._choose).classes("wide")
            self._task = ui.toggle(tasks, value=tasks[0]).props("no-caps unelevated")
            self._hint = ui.label("Drop a motion file anywhere on the page.").classes("quiet")
        with ui.element().classes("line"):
            self._more = self._for(ui.number("Seconds more", value=2), "Continue")
            words = ui.input("What it does meanwhile", placeholder="anything").classes("wide")
            self._text = self._for(words, "Continue", "Fill in")
            self._from = self._for(ui.input("From", placeholder="a person walks"), "Edit")
            self._to = self._for(ui.input("To", placeholder="a person runs"), "Edit")
            self._strength = self._for(ui.number("Strength", value=1, step=0.25), "Edit")
            parts = [part.replace("_", " ") for part in body_parts(bundle.skeleton)]
            self._part = self._for(ui.select(parts, label="Part", value=parts[0]), "Swap a part")
            self._donor = self._for(
                ui.select({}, label="Taken from").classes("wide"), "Swap a part"
            )
            self._assist = self._for(ui.switch("Steady the pelvis", value=True), "Track")
            spanned = ("Caption", "Fill in", "Edit", "Swap a part")
            self._start = self._for(ui.number("Start, s", placeholder="0", step=0.5), *spanned)
            self._end = self._for(ui.number("End, s", placeholder="end", step=0.5), *spanned)
            seed = ui.number("Seed", placeholder="random", precision=0)
            self._seed = self._for(seed, "Continue", "Fill in", "Edit")
            ui.button("Apply", on_click=self._apply)
            self._caption = self._for(ui.label().classes("caption"), "Caption")
        for field in (self._more, self._text, self._from, self._to, self._start, self._end):
            field.on("keydown.enter", self._apply, args=[])
        desk.on_change.append(self._list_clips)

    def _for(self, field: E, *tasks: str) -> E:
        return field.bind_visibility_from(self._task, "value", lambda task: task in tasks)

    def _clip(self, field: ui.select, missing: str) -> Clip:
        for clip, number in self._desk.clips.items():
            if number == field.value:
                return clip
        raise InputError(missing)

    def _list_clips(self) -> None:
        """The chosen clip stays so while it is in view, so that several tasks can be tried."""
        desk = self._desk
        names = {n: f"{n}. {clip.title[:_LONGEST_TITLE]}" for clip, n in desk.clips.items()}
        shown = [desk.clips[clip] for clip in desk.shown]
        chosen = self._source.value if self._source.value in shown else next(iter(shown), None)
        self._source.set_options(names, value=chosen)
        self._donor.set_options(names)
        self._hint.visible = not names

    def _choose(self) -> None:
        self._caption.text = ""
        chosen = [clip for clip, number in self._desk.clips.items() if number == self._source.value]
        if chosen and chosen[0] not in self._desk.shown:
            self._desk.show(chosen)

    def _apply(self) -> None:
        self._desk.start(self._work)

    async def _work(self, job: Job) -> None:
        source = self._clip(self._source, "Make a clip first, or drop a motion file on the page.")
        task, motion, number = self._task.value, source.motion, self._desk.clips[source]
        end = motion.seconds if self._end.value is None else self._end.value
        span = (self._start.value or 0, end)
        if task == "Caption":
            frames = revising.excerpt(motion, span, revising.LONGEST_CAPTIONED_S, "A caption")
            describe = partial(self._models.caption, motion[frames])
            self._caption.text = str(await job.call(MODELS, "Captioning", describe))
            return
        make, mark = self._revision(task, motion, span)

        def revise() -> Clip:
            result, detail = make()
            marks, answer = (mark,) if mark else (), source if source.prompt else source.revises
            return Clip(result, source.title, f"from {number}: {detail}", marks, revises=answer)

        clip = await job.call(FILES if task == "Swap a part" else MODELS, "Revising", revise)
        self._desk.add([clip], beside=[source])

    def _revision(
        self, task: str, motion: Motion, span: tuple[float, float]
    ) -> tuple[Callable[[], tuple[Motion, str]], Mark | None]:
        """Work that gives the new motion and what was done, and the span that it changes."""
        models, seed, text = self._models, seed_from(self._seed), self._text.value or None

        def told(detail: str, work: Callable[[], Motion]) -> Callable[[], tuple[Motion, str]]:
            return lambda: (work(), detail)

        if task == "Continue":
            more = self._more.value or 0
            work = partial(models.complete, motion, more, text=text, seed=seed)
            new = Mark(motion.seconds, motion.seconds + more, text or "new")
            return told(f"continued, seed {seed}", work), new
        if task == "Fill in":
            if span == (0, motion.seconds):
                raise InputError("Give the start and the end of the span to make anew.")
            work = partial(models.complete, motion, between=span, text=text, seed=seed)
            return told(f"filled in, seed {seed}", work), Mark(*span, text or "new")
        if task == "Edit":
            ends, strength = (self._from.value, self._to.value), self._strength.value or 0
            work = partial(models.edit, motion, *ends, strength, between=span, seed=seed)
            return told(f"edited towards {ends[1]}, seed {seed}", work), Mark(*span, ends[1])
        if task == "Swap a part":
            donor, part = self._clip(self._donor, "Choose the clip to take from."), self._part.value
            work = partial(revising.recombine, motion, part, donor.motion, between=span)
            return told(f"with the {part} of {self._donor.value}", work), Mark(*span, part)

        def track(assist: bool = self._assist.value) -> tuple[Motion, str]:
            attempt = models.track(motion, assist)
            return attempt.motion, f"tracked. {attempt.outcome()}"

        return track, None
