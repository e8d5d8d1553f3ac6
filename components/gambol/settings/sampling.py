from typing import Literal

from pydantic import NonNegativeFloat, PositiveInt

from gambol.settings.schedule import Share
from gambol.settings.section import Section

SAMPLING = "sampling.json"


class SamplingSettings(Section):
    """How the diffusion model is used. A change here retrains no denoiser."""

    steps: PositiveInt
    guidance: NonNegativeFloat
    side_guidance: NonNegativeFloat
    completion_temperature: Share
    edit_guidance: NonNegativeFloat
    edit_noise: Share
    captions_from: Literal["encoder", "denoiser"]
    beams: PositiveInt
