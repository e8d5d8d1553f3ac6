"""Files that come to the page, and files that leave it."""

from collections.abc import Callable
from functools import partial

from nicegui import events, ui

from gambol.errors import InputError
from gambol.motion.export import SUFFIXES
from gambol.motion.limits import MAX_FILE_BYTES
from gambol.motion.reading import UNITS, Reading
from gambol.studio.clips import MAX_SHOWN, Clip, Upload, read_clips, written
from gambol.studio.desk import Desk, icon_button
from gambol.studio.jobs import FILES, Job

_USES = {
    ".glb": "The animated character, for Blender, game engines and the web.",
    ".bvh": "The skeleton, as motion capture tools read it.",
    ".fbx": "For Maya, Unity and Unreal. It needs Blender on this computer.",
    ".npy": "Joint positions in metres, for NumPy.",
    ".npz": "SMPL poses, laid out as in AMASS.",
    ".csv": "Joint positions, a row for each frame.",
    ".gif": "A looping picture.",
    ".mp4": "A video.",
}
_RIGGED = (".glb", ".bvh", ".fbx")


class _Picker(ui.upload):
    """An upload with no face of its own."""

    def __init__(self, desk: Desk, take: Callable[[list[Upload]], object], most: int) -> None:
        super().__init__(
            multiple=most > 1, max_files=most, max_total_size=MAX_FILE_BYTES, auto_upload=True
        )
        self._desk, self._take, self._most = desk, take, most
        self.style("display: none").on_multi_upload(self._arrived)
        names = "(files) => emit(files.map(({ file }) => file.name).join(', '))"
        self.on("rejected", self._refused, js_handler=names)
        self.on("failed", lambda: desk.say("The upload broke off. Try again.", "error"), args=[])
        # Quasar skips a file that it has sent before, unless it forgets it.
        self.on("finish", js_handler=f"() => runMethod({self.id}, 'reset', [])")

    def opened_by(self, button: ui.button) -> None:
        """A browser opens its file dialog only within the click itself."""
        button.on("click", js_handler=f"() => runMethod({self.id}, 'pickFiles', [])")

    async def _arrived(self, event: events.MultiUploadEventArguments) -> None:
        self._take([Upload(file.name, await file.read()) for file in event.files])

    def _refused(self, event: events.GenericEventArguments) -> None:
        limits = f"{MAX_FILE_BYTES >> 20} MB and {self._most} files at once"
        self._desk.say(f"Did not open {event.args}: the limit is {limits}.", "error")


def file_opener(desk: Desk, opened: Callable[[], object]) -> None:
    """A button and its options. A file that is dropped anywhere on the page opens too."""

    async def read(uploads: list[Upload], job: Job) -> None:
        reading, earlier = Reading(fps=fps.value, units=units.value, up=up.value), list[Clip]()
        for upload in uploads:
            try:
                clips, notes = await job.call(
                    FILES, "Reading", partial(read_clips, upload, reading)
                )
            except InputError as error:
                desk.say(str(error), "error")
                continue
            desk.add(clips, beside=earlier)
            earlier += clips
            opened()
            job.warnings += notes

    picker = _Picker(
        desk, lambda files: desk.start(partial(read, files), alongside=True), MAX_SHOWN
    )
    picker.opened_by(ui.button("Open a file", icon="upload_file").props("flat"))
    with icon_button("tune", "File options", lambda: None), ui.menu().classes("stack"):
        ui.label("For files that are read wrongly:")
        fps = ui.number("Frame rate", placeholder="as stated")
        units = ui.select(UNITS, label="Units", clearable=True)
        up = ui.select({"y": "Y", "z": "Z"}, label="Up axis", clearable=True)
    ui.run_javascript(f"""
        document.ondragover = (event) => event.preventDefault();
        document.ondrop = (event) => {{
          if (!event.dataTransfer.files.length) return;
          event.preventDefault();
          runMethod({picker.id}, "addFiles", [event.dataTransfer.files]);
        }};""")


class DownloadDialog(ui.dialog):
    def __init__(self, desk: Desk) -> None:
        picker = _Picker(desk, lambda files: self._use_rig(files[0]), most=1)
        super().__init__()
        self._desk = desk
        self._rig: Upload | None = None
        with self, ui.card().classes("stack download"):
            self._title = ui.label().classes("title")
            names = {suffix: suffix[1:].upper() for suffix in SUFFIXES}
            self._format = ui.toggle(names, value=SUFFIXES[0]).props("unelevated dense spread")
            ui.label().classes("quiet").bind_text_from(self._format, "value", _USES.get)
            with ui.element().classes("line"):
                self._fps = ui.number("Frame rate", placeholder="its own")
                self._loop, self._in_place = ui.checkbox("Loop"), ui.checkbox("In place")
                self._features = ui.checkbox("Features")
                self._features.bind_visibility_from(self._format, "value", value=".npy")
            with ui.element().classes("line") as rigged:
                picker.opened_by(ui.button("Use your character", icon="person").props("outline"))
                self._rig_name = ui.label()
                self._no_rig = icon_button(
                    "close", "Use the mannequin", lambda: self._use_rig(None)
                )
            rigged.bind_visibility_from(self._format, "value", _RIGGED.__contains__)
            with ui.element().classes("line ending"):
                ui.button("Close", on_click=self.close).props("flat")
                ui.button("Save", icon="download", on_click=self._save)
        self._use_rig(None)

    def offer(self, clip: Clip) -> None:
        self._clip, self._title.text = clip, clip.title
        self.open()

    def _use_rig(self, rig: Upload | None) -> None:
        self._rig, self._no_rig.visible = rig, bool(rig)
        self._rig_name.text = rig.name if rig else "Else the mannequin is used."

    def _save(self) -> None:
        suffix = self._format.value
        write = partial(
            written,
            self._clip,
            suffix,
            self._rig if suffix in _RIGGED else None,
            fps=self._fps.value,
            loop=self._loop.value,
            in_place=self._in_place.value,
            features=self._features.value and suffix == ".npy",
        )

        async def send(job: Job) -> None:
            file, note = await job.call(FILES, f"Writing {suffix[1:].upper()}", write)
            ui.download.content(file.content, file.name, "application/octet-stream")
            if note:
                self._desk.say(note)

        self.close()
        self._desk.start(send, alongside=True)
