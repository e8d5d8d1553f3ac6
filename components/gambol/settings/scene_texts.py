from typing import Literal, Self

from pydantic import NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from gambol.settings.language import LanguageSettings


class SceneTextSettings(LanguageSettings):
    source: Literal["local", "endpoint"]
    prompt: Literal["causal", "no_verbs", "no_cause", "no_count", "no_example"]
    train_captions: NonNegativeInt | None
    held_out_captions: NonNegativeInt | None
    candidates: PositiveInt
    temperature: PositiveFloat

    @model_validator(mode="after")
    def _only_a_local_model_is_tuned(self) -> Self:
        if self.steps and (self.source == "endpoint" or self.prompt != "causal"):
            raise ValueError("an endpoint, or another prompt, needs scene_texts.steps=0: no tuning")
        return self
