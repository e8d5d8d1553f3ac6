from pydantic import NonNegativeFloat, PositiveInt

from gambol.settings.schedule import Share
from gambol.settings.transformer import TransformerSettings


class TextVaeSettings(TransformerSettings):
    latent_length: PositiveInt
    latent_width: PositiveInt
    text_model: str | None
    text_revision: str
    text_layers: PositiveInt
    text_tokens: PositiveInt
    max_tokens: PositiveInt
    kl_weight: NonNegativeFloat


class CtmvSettings(TextVaeSettings):
    frames_per_token: PositiveInt
    timeline: bool
    cosine_weight: NonNegativeFloat
    contrast_weight: NonNegativeFloat
    joint_weight: NonNegativeFloat
    speed_weight: NonNegativeFloat
    caption_share: Share
    masked_share: Share
    skating_weight: NonNegativeFloat = 0
