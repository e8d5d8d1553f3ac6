from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from gambol.settings.section import Section

Share = Annotated[float, Field(ge=0, le=1)]
Beta = Annotated[float, Field(ge=0, lt=1)]


class Schedule(Section):
    """How a Lightning job trains. The batch size is global, whatever the number of devices."""

    seed: NonNegativeInt
    steps: PositiveInt
    batch_size: PositiveInt
    optimiser: Literal["adamw", "muon"]
    learning_rate: PositiveFloat
    betas: tuple[Beta, Beta]
    weight_decay: NonNegativeFloat
    warmup_steps: NonNegativeInt
    decay: Literal["step", "linear"]
    decay_from: Share
    final_learning_rate: NonNegativeFloat

    def learning_rate_at(self, step: int) -> float:
        warmth = min(1, (step + 1) / (self.warmup_steps + 1))
        first = round(self.decay_from * self.steps)
        if step < first:
            return warmth * self.learning_rate
        gone = 1 if self.decay == "step" else (step - first) / (self.steps - first)
        return warmth * ((1 - gone) * self.learning_rate + gone * self.final_learning_rate)
