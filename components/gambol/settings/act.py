from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from gambol.settings.schedule import Share
from gambol.settings.transformer import TransformerSettings


class ActSettings(TransformerSettings):
    min_frames: PositiveInt
    keep_codes: Share
    text_slots: NonNegativeInt
    text_dropout: Share
    length_share: Share
    shifted_codes: bool
    guidance: NonNegativeFloat
    temperature: PositiveFloat
