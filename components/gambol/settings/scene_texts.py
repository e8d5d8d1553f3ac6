from typing import Literal

from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

from gambol.settings.language import LanguageSettings


class SceneTextSettings(LanguageSettings):
    source: Literal["completion", "chat", "endpoint"]
    prompt: Literal["causal", "no_verbs", "no_cause", "no_count", "no_example"]
    train_captions: NonNegativeInt | None
    held_out_captions: NonNegativeInt | None
    attempts: PositiveInt
    temperature: PositiveFloat
    seed: NonNegativeInt
