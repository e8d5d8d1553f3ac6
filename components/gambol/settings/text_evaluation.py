from typing import Annotated

from pydantic import Field

from gambol.settings.language import LoraSettings
from gambol.settings.section import Section


class TextEvaluationSettings(Section):
    samples: Annotated[int, Field(ge=4)]
    judge: str
    judge_revision: str
    baseline: LoraSettings
