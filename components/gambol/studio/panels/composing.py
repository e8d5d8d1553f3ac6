"""Making motion from an action, a scene or a timeline of steps."""

import random
from collections.abc import Callable, Sequence
from functools import partial
from itertools import cycle, islice

from nicegui import ui

from gambol.errors import InputError
from gambol.studio.clips import MAX_SHOWN, Clip
from gambol.studio.desk import Desk, icon_button
from gambol.studio.jobs import MODELS, Job
from gambol.studio.making import Order, acted, timed_plan
from gambol.text.plans import plan_line

_ACTIONS = ("a person walks forward", "a person waves", "a person jumps, then runs")
_SCENES = ("a man sees his bus pull away", "a girl spots a friend across the street")


class _Timeline(ui.element, component="../web/timeline.js"):
    pass


class Options(ui.element):
    """What the three forms share."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, models = desk, desk.models
        with self.classes("line options"):
            ui.label("Models")
            self._models = {
                name: ui.checkbox(name, value=name == models.default_model).props("dense")
                for name in models.bundle.generators
            }
            self._samples = ui.number("Samples", value=1, min=1, max=MAX_SHOWN, precision=0)
            self.seconds = ui.number("Seconds", placeholder="any")
            self._seed = ui.number("Seed", placeholder="random", precision=0)
            self._physics = ui.switch("Through the simulated body").props("dense")
            self._physics.visible = models.bundle.has_system("physics")

    async def act(self, job: Job, texts: Sequence[str], timed: bool = False) -> None:
        """Show each model's motions as they come. The texts take turns if samples are left over."""
        desk, names = self._desk, [name for name, box in self._models.items() if box.value]
        count = max(len(texts), int(self._samples.value or 1))
        if not names:
            raise InputError("Tick a model." if self._models else "This bundle makes no motion.")
        if count * len(names) > MAX_SHOWN:
            raise InputError(
                f"That is {count * len(names)} clips, and the view holds {MAX_SHOWN}. Ask for "
                "fewer samples or models."
            )
        seconds = None if timed else self.seconds.value
        order = Order(
            list(islice(cycle(texts), count)), seconds, seed_from(self._seed), self._physics.value
        )
        made: list[Clip] = []
        for number, name in enumerate(names, start=1):
            doing = f"Acting with {name}" + f" ({number} of {len(names)})" * (len(names) > 1)
            clips = await job.call(MODELS, doing, partial(acted, desk.models, order, name))
            desk.add(clips, beside=made)
            made += clips


def seed_from(field: ui.number) -> int:
    return random.randrange(10_000) if field.value is None else int(field.value)


def action_form(desk: Desk, options: Options) -> None:
    _prompt_line(
        "What does the figure do?",
        "Make",
        _ACTIONS,
        lambda text: desk.start(lambda job: options.act(job, [text])),
    )


def scene_form(desk: Desk, options: Options, lay_out: Callable[[list[str]], None]) -> None:
    async def think_and_act(scene: str, job: Job) -> None:
        listed.clear()
        plans = await job.call(MODELS, "Thinking", lambda: desk.models.think(scene))
        with listed:
            ui.label("Think's plans, the best first:")
            for plan in plans:
                with ui.element().classes("plan"):
                    ui.label(" → ".join(plan))
                    icon_button("edit", "Open on the timeline", partial(lay_out, plan))
        await options.act(job, [plan_line(plan) for plan in plans])

    _prompt_line(
        "What happens around the figure?",
        "Think and act",
        _SCENES,
        lambda scene: desk.start(partial(think_and_act, scene)),
    )
    listed = ui.element().classes("line")


def steps_form(desk: Desk, options: Options) -> Callable[[list[str]], None]:
    """Returns a function that puts a plan on the timeline."""

    async def act(job: Job) -> None:
        steps = await timeline.run_method("read", timeout=10)
        await options.act(job, [timed_plan(steps)], timed=True)

    def lay_out(plan: list[str]) -> None:
        timeline.run_method("lay_out", plan)

    with ui.element().classes("line nowrap"):
        timeline = _Timeline().on("enter", lambda: desk.start(act), args=[])
        ui.button("Act the steps", on_click=lambda: desk.start(act))
    return lay_out


def _prompt_line(
    question: str, verb: str, examples: Sequence[str], submit: Callable[[str], None]
) -> None:
    def try_example(text: str) -> None:
        prompt.value = text
        submit(text)

    with ui.element().classes("line nowrap"):
        prompt = ui.input(question).classes("grow").props("autofocus")
        prompt.on("keydown.enter", lambda: submit(prompt.value or ""), args=[])
        ui.button(verb, on_click=lambda: submit(prompt.value or ""))
    with ui.element().classes("line examples"):
        ui.label("Try")
        for text in examples:
            ui.button(text, on_click=partial(try_example, text)).props("flat dense")
