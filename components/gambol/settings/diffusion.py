from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat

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
    # Parts and workspaces from earlier releases lack these, and trained without them.
    step_share: Share = 0
    everyday_share: Share = 0
    paraphrases: NonNegativeInt = 0
    condition_noise: NonNegativeFloat = 0
    tempo_range: Annotated[float, Field(ge=0, le=0.5)] = 0
    cue_share: Share = 0
    spotted_share: Share = 0
