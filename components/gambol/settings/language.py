from pydantic import NonNegativeInt, PositiveInt

from gambol.settings.schedule import Schedule, Share
from gambol.settings.section import Section


class LanguageSettings(Section):
    model: str
    revision: str
    examples: NonNegativeInt


class LoraSettings(LanguageSettings, Schedule):
    """With no steps, there is no adapter."""

    rank: PositiveInt
    alpha: PositiveInt
    tuned_share: Share
    steps: NonNegativeInt
