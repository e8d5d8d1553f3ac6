from typing import Annotated

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from gambol.settings.schedule import Share
from gambol.settings.transformer import TransformerSettings


class ActSettings(TransformerSettings):
    min_frames: PositiveInt
    keep_codes: Share
    text_slots: NonNegativeInt
    text_dropout: Share
    length_share: Share
    shifted_codes: bool
    step_share: Share
    joined_share: Share
    context_codes: PositiveInt
    step_codes: Annotated[int, Field(ge=4, le=50)]
    shortest_step_codes: PositiveInt
    repeat_penalty: NonNegativeFloat
    guidance: NonNegativeFloat
    side_guidance: NonNegativeFloat
    temperature: PositiveFloat
