"""The cache of what the frozen text encoder makes of every caption."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from gambol.data.rows import Rows, write_rows
from gambol.motion.skeleton import Floats
from gambol.progress import Progress
from gambol.settings.embed import EmbedSettings
from gambol.text.encoder import TextEncoder


def write_embeddings(folder: Path, texts: Sequence[str], encoder: TextEncoder) -> None:
    progress = Progress(len(set(texts)), "texts")

    def counted() -> Iterator[tuple[str, Floats]]:
        for item in encoder.stream(texts):
            yield item
            progress.advance()

    write_rows(folder, counted(), "<f2", **encoder.settings.model_dump())


class Embeddings:
    """Answers as `TextEncoder` does, and loads it only for a text that is no caption."""

    def __init__(self, folder: Path, warns: bool = True) -> None:
        self._rows, self._warns = Rows(folder), warns
        self.settings = EmbedSettings(**self._rows.about)
        self._encoder: TextEncoder | None = None

    def __call__(self, texts: Sequence[str]) -> list[Floats]:
        fresh: dict[str, Floats] = {}
        if missing := [text for text in texts if text not in self._rows]:
            self._encoder = self._encoder or TextEncoder(self.settings, self._warns)
            fresh = dict(self._encoder.stream(missing))
        return [fresh[text] if text in fresh else self._rows[text] for text in texts]
