"""The 3D view and its scrubber. The browser plays the clips, so Python hears nothing of that."""

from base64 import b64encode
from collections.abc import Mapping
from functools import cache

from nicegui import ui
from nicegui.elements.scene.scene_object3d import Object3D

from gambol.motion import body
from gambol.motion.mannequin import mannequin
from gambol.motion.skeleton import HUMANML3D
from gambol.studio.clips import Clip


class _Figure(Object3D, component="web/figure.js"):
    pass


class _Scrubber(
    ui.element, component="web/scrubber.js", dependencies=["web/playback.js", "web/grid.js"]
):
    pass


class Viewer:
    def __init__(self) -> None:
        camera = ui.scene.perspective_camera(fov=14)
        camera.x, camera.y, camera.z = 6, -9.6, 3
        with ui.element().classes("view") as self.frame:
            self._scene = ui.scene(grid=False, camera=camera, background_color="#f4f5f8", fps=60)
        self._scrubber = _Scrubber()
        self._figures: dict[Clip | None, _Figure] = {}

    def show(self, clips: Mapping[Clip, int]) -> None:
        """Each clip has its number, which orders and labels the figures. 0 gives no label."""
        wanted: dict[Clip | None, int] = dict(clips.items()) or {None: 0}
        for gone in self._figures.keys() - wanted.keys():
            self._figures.pop(gone).delete()
        with self._scene:
            for clip, number in wanted.items():
                if clip not in self._figures:
                    about = [clip.figure, clip.title, clip.detail] if clip else [_at_rest(), "", ""]
                    self._figures[clip] = _Figure(number, *about)
        marks = next((clip.marks for clip in reversed([*clips]) if clip.marks), ())
        self._scrubber.props["marks"] = [mark._asdict() for mark in marks]


@cache
def _at_rest() -> str:
    rig = body.own_rig(body.standard_offsets(HUMANML3D), HUMANML3D)
    return b64encode(bytes(mannequin(rig, HUMANML3D))).decode()
