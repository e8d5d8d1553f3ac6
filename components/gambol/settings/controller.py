from typing import Annotated, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from gambol.settings.schedule import Schedule, Share
from gambol.settings.section import Section

Frames = Annotated[int, Field(ge=8, multiple_of=4)]


class CodecSettings(Schedule):
    """With no steps, the codes are learnt only through the world model."""

    width: PositiveInt
    depth: PositiveInt
    codebooks: PositiveInt
    codes: Annotated[int, Field(ge=2)]
    code_width: PositiveInt
    control_width: NonNegativeInt
    depth_dropout: Share
    commitment_weight: NonNegativeFloat
    window: Frames
    steps: NonNegativeInt


class WorldSettings(Section):
    width: PositiveInt
    layers: PositiveInt
    horizon: PositiveInt
    windows: PositiveInt


class PolicySettings(Section):
    width: PositiveInt
    layers: PositiveInt
    experts: PositiveInt
    horizon: PositiveInt
    discount: Share
    learning_rate_share: PositiveFloat
    action_weight: NonNegativeFloat
    smoothness_weight: NonNegativeFloat
    assist_weight: NonNegativeFloat
    skating_weight: NonNegativeFloat


class ExperienceSettings(Section):
    bodies: PositiveInt
    frames: Frames
    every: PositiveInt
    episodes: PositiveInt
    noise: NonNegativeFloat
    assisted_share: Share


class ControllerSettings(Schedule):
    end_to_end: bool
    codec: CodecSettings
    world: WorldSettings
    policy: PolicySettings
    experience: ExperienceSettings

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if not self.end_to_end and (self.codec.control_width or not self.codec.steps):
            raise ValueError("without end_to_end, the codec needs steps and a control_width of 0")
        if max(self.world.horizon, self.policy.horizon) >= self.experience.frames:
            raise ValueError("experience.frames must be more than both horizons")
        if self.experience.episodes < self.experience.bodies:
            raise ValueError("experience.episodes must be at least experience.bodies")
        return self
