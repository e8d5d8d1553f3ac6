from typing import Annotated, Any

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from gambol.settings.section import Section


class ReplaySettings(Section):
    clips: NonNegativeInt
    own_share: Annotated[float, Field(ge=0, lt=1)]


class TuningSettings(Section):
    steps: PositiveInt
    learning_rate: PositiveFloat
    # Workspaces from 0.2.0 lack this, and kept the base's batch size.
    largest_batch: PositiveInt | None = None

    def applied_to(self, base: dict[str, Any]) -> dict[str, Any]:
        """A base part's settings, with this schedule in place of its own."""
        decay = {"decay": "linear", "decay_from": 0.3, "final_learning_rate": 0}
        own = self.model_dump(exclude={"largest_batch"}) | {"warmup_steps": self.steps // 20}
        size = min(base["batch_size"], self.largest_batch or base["batch_size"])
        return base | own | decay | {"batch_size": size}


class FineTuneSettings(Section):
    replay: ReplaySettings
    vqvae: TuningSettings
    act: TuningSettings
    ctmv: TuningSettings
    mcre: TuningSettings
    diffusion: TuningSettings
    controller: TuningSettings
    controller_text: TuningSettings
