from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt

from gambol.settings.language import LanguageSettings


class ThinkSettings(LanguageSettings):
    prompt: list[Literal["introduction", "relationship", "example", "requirements", "format"]]
    plans: Annotated[int, Field(ge=1, le=10)]
    dataset_scenes: NonNegativeInt | None
