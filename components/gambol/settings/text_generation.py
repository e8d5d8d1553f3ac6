from typing import Annotated

from pydantic import Field, PositiveInt

from gambol.settings.ctmv import TextVaeSettings
from gambol.settings.diffusion import DenoiserSettings
from gambol.settings.ingest import RAW
from gambol.settings.section import Section

CAPTIONS = "artifacts/captions"


class TextGenerationSettings(Section):
    corpus: Annotated[str, Field(pattern=rf"^({CAPTIONS}|{RAW}/text-\w+)$")]
    max_texts: PositiveInt | None
    sampling_steps: PositiveInt
    vae: TextVaeSettings
    denoiser: DenoiserSettings
