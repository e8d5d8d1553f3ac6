from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from gambol.motion.limits import FPS_RANGE
from gambol.settings.section import Section


class CaptureSettings(Section):
    """How a plain folder of motion files is read. None leaves a thing to be inferred."""

    mirror: bool
    longest_clip_s: Annotated[float, Field(ge=2)]
    fps: Annotated[float, Field(ge=FPS_RANGE[0], le=FPS_RANGE[1])] | None
    units: Literal["m", "cm", "mm"] | None
    up: Literal["y", "z"] | None

    @field_validator("units", "up", mode="before")
    @classmethod
    def _in_any_case(cls, value: Any) -> Any:
        return value.lower() if isinstance(value, str) else value
