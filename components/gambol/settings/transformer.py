from typing import Self

from pydantic import PositiveInt, model_validator

from gambol.settings.schedule import Beta, Schedule


class TransformerSettings(Schedule):
    width: PositiveInt
    layers: PositiveInt
    heads: PositiveInt
    dropout: Beta

    @model_validator(mode="after")
    def _heads_share_the_width(self) -> Self:
        if self.width % (2 * self.heads):
            raise ValueError(f"width {self.width} must be a multiple of twice {self.heads} heads")
        return self
