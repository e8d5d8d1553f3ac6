from typing import Annotated

from pydantic import Field, PositiveInt

from gambol.settings.section import Section


class TaskSettings(Section):
    """How captions and completions are scored."""

    bert_score_model: str | None
    completion_clips: Annotated[int, Field(ge=4)] | None
    completion_samples: PositiveInt
