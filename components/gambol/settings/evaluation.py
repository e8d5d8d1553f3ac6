from typing import Literal

from pydantic import NonNegativeInt, PositiveInt

from gambol.settings.section import Section


class EvaluationSettings(Section):
    seed: NonNegativeInt
    split: Literal["val", "test"]
    passes: PositiveInt
    multimodality_texts: NonNegativeInt
