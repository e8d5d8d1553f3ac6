from typing import Literal

from pydantic import PositiveFloat

from gambol.settings.section import Section


class CaptureSettings(Section):
    """How a plain folder of motion files is read. None leaves a thing to be inferred."""

    mirror: bool
    longest_clip_s: PositiveFloat
    fps: PositiveFloat | None
    units: Literal["m", "cm", "mm"] | None
    up: Literal["y", "z"] | None
