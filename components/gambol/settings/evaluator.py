from pydantic import PositiveInt

from gambol.settings.transformer import TransformerSettings


class EvaluatorSettings(TransformerSettings):
    embedding_width: PositiveInt
    members: PositiveInt
