from typing import Annotated

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from gambol.settings.schedule import Schedule, Share


class VqvaeSettings(Schedule):
    width: PositiveInt
    depth: Annotated[int, Field(ge=1, le=5)]
    codes: Annotated[int, Field(ge=2)]
    code_width: PositiveInt
    window: Annotated[int, Field(ge=8, multiple_of=4)]
    root_emphasis: PositiveFloat
    position_weight: NonNegativeFloat
    commitment_weight: NonNegativeFloat
    joint_weight: NonNegativeFloat
    clip_start_share: Share
