from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

from gambol.settings.schedule import Schedule, Share


class LanguageSettings(Schedule):
    """A causal language model, and how its LoRA adapter is tuned. With no steps, it has none."""

    model: str
    revision: str
    examples: NonNegativeInt
    rank: PositiveInt
    alpha: PositiveFloat
    tuned_share: Share
    steps: NonNegativeInt
