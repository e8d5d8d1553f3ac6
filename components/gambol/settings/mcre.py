from pydantic import PositiveInt

from gambol.settings.schedule import Share
from gambol.settings.transformer import TransformerSettings


class McreSettings(TransformerSettings):
    frames_per_token: PositiveInt
    margin: Share
    whitening: Share
