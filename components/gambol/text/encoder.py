"""A frozen pretrained text encoder: CLIP's text tower, BART's encoder, or a BERT-like model."""

import logging
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch

from gambol.device import device_name
from gambol.motion.skeleton import Floats
from gambol.narrow import pack
from gambol.settings.embed import EmbedSettings
from gambol.text.hub import loading

log = logging.getLogger(__name__)

_MAX_TOKENS = 77
_BATCH = 128


class TextEncoder:
    """Maps each text to float16 [1 + tokens, width]: the sentence's vector, then each token's."""

    def __init__(self, settings: EmbedSettings, warns: bool = True) -> None:
        """Unless it `warns`, a text's unread end goes unmentioned."""
        import transformers

        name = settings.model
        with loading(name, settings.revision, "text encoder", "embed.model") as source:
            config = transformers.AutoConfig.from_pretrained(name, **source)
            self._is_clip = config.model_type == "clip"
            loader: Any = transformers.AutoModel
            if self._is_clip:
                config.text_config.projection_dim = config.projection_dim
                loader, config = transformers.CLIPTextModelWithProjection, config.text_config
            model = loader.from_pretrained(name, **source, config=config, dtype="float32")
            self._tokeniser = transformers.AutoTokenizer.from_pretrained(name, **source)
        model = model.get_encoder() if getattr(config, "is_encoder_decoder", False) else model
        self._model, self._warns = model.eval().to(device_name()), warns
        self._device = self._model.device
        pack(self._model)
        self.settings = settings.model_copy(update={"revision": source["revision"]})

    def __call__(self, texts: Sequence[str]) -> list[Floats]:
        states = dict(self.stream(texts))
        return [states[text] for text in texts]

    def stream(self, texts: Sequence[str]) -> Iterator[tuple[str, Floats]]:
        """Each distinct text with its states, short ones first, so that little is padding."""
        distinct = sorted(set(texts), key=lambda text: (len(text), text))
        for start in range(0, len(distinct), _BATCH):
            batch = distinct[start : start + _BATCH]
            yield from zip(batch, self._encode(batch), strict=True)

    @torch.no_grad()
    def _encode(self, texts: list[str]) -> list[Floats]:
        tokens = self._tokeniser(
            texts, padding=True, truncation=True, max_length=_MAX_TOKENS, return_tensors="pt"
        )
        for text, encoding in zip(texts, tokens.encodings, strict=True):
            if encoding.overflowing and self._warns:
                unread = text[max(end for _, end in encoding.offsets) :].strip()
                log.warning("Only %d tokens of a text are read. Cut: %.80r", _MAX_TOKENS, unread)
        present = tokens["attention_mask"].to(self._device)
        output = self._model(tokens["input_ids"].to(present.device), attention_mask=present)
        words, counts = output.last_hidden_state, present.sum(1)
        if self._is_clip:
            sentences, words = output.text_embeds, self._model.text_projection(words)
        else:
            sentences = (words * present[..., None]).sum(1) / counts[:, None]
        states = torch.cat([sentences[:, None], words], dim=1).cpu().numpy()
        kept = 1 + counts.cpu().numpy() * self.settings.token_states
        return [rows[:count].astype(np.float16) for rows, count in zip(states, kept, strict=True)]
