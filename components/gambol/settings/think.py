from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt

from gambol.settings.language import LoraSettings


class ThinkSettings(LoraSettings):
    prompt: list[Literal["introduction", "relationship", "example", "requirements", "format"]]
    plans: Annotated[int, Field(ge=1, le=10)]
    dataset_scenes: NonNegativeInt | None
