"""The studio's one page: the forms, the view and the list of clips."""

from pathlib import Path

from nicegui import ui

from gambol.api import Gambol
from gambol.studio.desk import Desk
from gambol.studio.loading import Loader
from gambol.studio.panels.composing import Options, action_form, scene_form, steps_form
from gambol.studio.panels.rating import RatingForm
from gambol.studio.panels.revising import ReviseForm
from gambol.studio.shelf import Shelf
from gambol.studio.transfers import file_opener
from gambol.studio.viewer import Viewer

_COMPOSING = ("Action", "Scene", "Steps")


def set_style() -> None:
    ui.add_css(Path(__file__).with_name("web") / "studio.css", shared=True)
    ui.button.default_props("no-caps unelevated no-wrap")
    for field in (ui.input, ui.number, ui.select):
        field.default_props("outlined dense stack-label")
    ui.number.default_classes("number")


async def build_page(models: Gambol, loader: Loader) -> None:
    await ui.context.client.connected()
    # The wait also ends when NiceGUI gives up on a visitor that runs no scripts.
    if not ui.context.client.has_socket_connection:
        return
    ui.colors(primary="#2563b8")
    bundle = models.bundle
    with ui.element().classes("studio"):
        with ui.element("header") as header:
            ui.label("Gambol studio").classes("name")
            names = [name for name in _COMPOSING if name != "Scene" or bundle.has("think")]
            with ui.tabs().props("no-caps dense align=left") as tabs:
                for name in (*names, "Revise", "Rate"):
                    ui.tab(name)
            tabs.value = "Action"
            ui.space()
            ui.label().classes("quiet loading").bind_text_from(loader, "status")
        forms = ui.element().classes("forms")
        with ui.element("main"):
            viewer = Viewer()
        with viewer.frame:
            desk = Desk(models, viewer, ui.element().classes("notices"))
        with ui.element("aside"):
            Shelf(desk)
            data = ", trained on synthetic data" * bool(bundle.lineage.get("synthetic"))
            ui.label(f"Bundle {bundle.name}{data}").classes("quiet bundle")
        with header:
            file_opener(desk, lambda: tabs.set_value("Revise"))
        with forms:
            _fill_forms(desk, tabs, loader)
    desk.show(desk.shown)


def _fill_forms(desk: Desk, tabs: ui.tabs, loader: Loader) -> None:
    def form(name: str) -> ui.element:
        # Hidden and never unmounted, so that a form keeps what was typed in it.
        return ui.element().classes("stack").bind_visibility_from(tabs, "value", value=name)

    def open_on_timeline(plan: list[str]) -> None:
        lay_out(plan)
        tabs.value = "Steps"

    def switch() -> None:
        if tabs.value == "Rate":
            rating.open()
        else:
            desk.show(desk.shown)
        if tabs.value == "Scene":
            loader.load_think()

    forms = {name: form(name) for name in (*_COMPOSING, "Revise")}
    options = Options(desk).bind_visibility_from(tabs, "value", _COMPOSING.__contains__)
    options.seconds.bind_visibility_from(tabs, "value", lambda name: name != "Steps")
    with forms["Action"]:
        action_form(desk, options)
    with forms["Steps"]:
        lay_out = steps_form(desk, options)
    with forms["Scene"]:
        scene_form(desk, options, open_on_timeline)
    with forms["Revise"]:
        ReviseForm(desk)
    rating = RatingForm(desk).bind_visibility_from(tabs, "value", value="Rate")
    tabs.on_value_change(switch)
