import re
from typing import Annotated

from pydantic import Field, NonNegativeInt, field_validator

from gambol.settings.section import Section

RAW = "data/raw"
STARTER = f"{RAW}/starter"
DATASET_NAME = r"\w[\w.-]*"


class StarterSettings(Section):
    seed: NonNegativeInt
    clips_per_action: Annotated[int, Field(ge=3)]


class IngestSettings(Section):
    data: str

    @field_validator("data")
    @classmethod
    def _inside_the_workspace(cls, data: str) -> str:
        if not re.fullmatch(f"{RAW}/{DATASET_NAME}", data):
            raise ValueError(f"{data!r} is no folder in {RAW}; --data DIR brings one there")
        return data
