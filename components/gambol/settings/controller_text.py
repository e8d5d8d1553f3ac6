from typing import Self

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from gambol.settings.schedule import Share
from gambol.settings.transformer import TransformerSettings


class ControllerTextSettings(TransformerSettings):
    text_layers: PositiveInt
    text_slots: PositiveInt
    depth_width: PositiveInt
    depth_layers: PositiveInt
    codebooks: PositiveInt
    keep_codes: Share
    text_dropout: Share
    length_share: Share
    guidance: NonNegativeFloat
    temperature: PositiveFloat
    top_k: PositiveInt
    examples: NonNegativeInt

    @model_validator(mode="after")
    def _heads_share_the_depth_width(self) -> Self:
        if self.depth_width % (2 * self.heads):
            raise ValueError(f"depth_width must be a multiple of twice {self.heads} heads")
        return self
