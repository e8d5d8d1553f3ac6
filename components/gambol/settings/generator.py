from typing import Annotated, Any

from pydantic import Field

from gambol.settings.section import Section


class GeneratorSettings(Section):
    path: Annotated[str, Field(pattern=r"^\w+(\.\w+)*:\w+$")]
    options: dict[str, Any] = Field(default_factory=dict)
