from typing import Annotated, Literal

from pydantic import Field, PositiveFloat

from gambol.settings.schedule import Share
from gambol.settings.transformer import TransformerSettings

NoiseStep = Annotated[float, Field(gt=0, lt=1)]


class DenoiserSettings(TransformerSettings):
    levels: Annotated[int, Field(ge=2)]
    noise_range: tuple[NoiseStep, NoiseStep]
    prediction: Literal["epsilon", "v_prediction"]
    latent_scale: PositiveFloat


class DiffusionSettings(DenoiserSettings):
    condition_dropout: Share
    motion_share: Share
    masked_share: Share
