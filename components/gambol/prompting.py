"""Reading prompts for one bundle: their states, and notices of what it will not make of them."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from gambol.bundle import Bundle
from gambol.motion.skeleton import Floats
from gambol.text.mirroring import mirror_words
from gambol.text.prompts import warn_of_limits
from gambol.text.topics import Topics

if TYPE_CHECKING:
    from gambol.text.encoder import TextEncoder

_MOST_CHECKED = 256


class PromptReader:
    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle
        self._latest: dict[str, Floats] = {}

    def embed(self, texts: Sequence[str]) -> list[Floats]:
        known = self._latest
        if new := [text for text in texts if text not in known]:
            known = known | dict(self._encoder.stream(new))
        return [known[text] for text in texts]

    def warn(self, prompts: Sequence[str]) -> None:
        warn_of_limits(prompts, self._bundle.vocabulary)
        # A bundle from before 0.3.0 has no topics.
        if prompts and self._bundle.has("topics"):
            checked = list(dict.fromkeys(prompts))[:_MOST_CHECKED]
            # Kept, since a model is about to ask for the same texts, and for their mirror images.
            self._latest = dict(self._encoder.stream([*checked, *map(mirror_words, checked)]))
            self._topics.warn_if_far(checked)

    @cached_property
    def _topics(self) -> Topics:
        return Topics(self._bundle.part("topics"), self.embed)

    @cached_property
    def _encoder(self) -> "TextEncoder":
        from gambol.settings.embed import EmbedSettings
        from gambol.text.encoder import TextEncoder

        return TextEncoder(EmbedSettings(**self._bundle.text_encoder))
