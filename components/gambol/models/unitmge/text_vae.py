"""CTMV's text half. On its own, it is also the latent space of unconditional text."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn

from gambol.models.parts import load_weights, read_part, save_part
from gambol.models.unitmge.gaussian import Gaussian, GaussianEncoder
from gambol.models.unitmge.skip_transformer import SkipTransformer
from gambol.models.unitmge.text_decoder import TextDecoder, write_tokeniser
from gambol.motion.skeleton import Floats
from gambol.settings.ctmv import TextVaeSettings
from gambol.settings.embed import EmbedSettings
from gambol.text.encoder import TextEncoder
from gambol.text.nearest import Embed


class TextVae(nn.Module):
    def __init__(self, settings: TextVaeSettings, words: TextDecoder, state_width: int) -> None:
        super().__init__()
        self.settings, self.words, width = settings, words, settings.width
        self._state_width = state_width
        self.read_states = nn.Sequential(nn.Linear(state_width, width), nn.LayerNorm(width))
        self.encoder = GaussianEncoder(settings, settings.text_layers)
        self.read_latent = nn.Linear(settings.latent_width, width)
        self.queries = nn.Parameter(torch.randn(1, settings.text_tokens, width))
        self.decoder = SkipTransformer(settings, settings.text_layers)
        self.write_vectors = nn.Linear(width, words.width)

    def encode(self, states: Tensor, present: Tensor) -> Gaussian:
        return self.encoder(self.read_states(states.float()), present)[0]

    def vectors(self, latents: Tensor) -> Tensor:
        """What the language model reads of the shared tokens."""
        shared = self.read_latent(latents[:, : self.settings.latent_length])
        # With the latent added to them, the queries need not first learn to look at it.
        states = torch.cat([shared, self.queries + shared.mean(1, keepdim=True)], 1)
        states = self.decoder(states, torch.ones_like(states[..., 0], dtype=torch.bool))
        return self.write_vectors(states[:, shared.shape[1] :])

    def save(self, folder: Path) -> None:
        settings = self.settings.model_dump(include=set(TextVaeSettings.model_fields))
        settings["text_revision"] = self.words.revision
        save_part(folder, self, settings=settings, state_width=self._state_width)

    @classmethod
    def load(cls, folder: Path) -> "TextVae":
        part = read_part(folder)
        settings = TextVaeSettings(**part["settings"])
        model = cls(settings, TextDecoder(settings, folder), part["state_width"])
        return load_weights(folder, model)


class TextStates:
    """A text VAE's input, computed once for each text: by BART's own encoder, or by `embed`."""

    def __init__(self, settings: TextVaeSettings, words: TextDecoder, embed: Embed) -> None:
        self._embed, self._rows = embed, 1 + settings.max_tokens
        if settings.text_model and words.has_encoder:
            own = EmbedSettings(
                model=settings.text_model, revision=words.revision, token_states=True
            )
            self._embed = TextEncoder(own, warns=False)
        self._known: dict[str, Floats] = {}

    def __call__(self, texts: Sequence[str]) -> list[Floats]:
        if new := [text for text in texts if text not in self._known]:
            self._known |= zip(new, (each[: self._rows] for each in self._embed(new)), strict=True)
        return [self._known[text] for text in texts]


def new_text_vae(
    settings: TextVaeSettings, folder: Path, embed: Embed, texts: Sequence[str]
) -> tuple[TextVae, TextStates]:
    """An untrained VAE for these texts, and their states. Its tokeniser goes into `folder`."""
    if not settings.text_model:
        write_tokeniser(folder, texts)
    torch.manual_seed(settings.seed)
    words = TextDecoder(settings, folder)
    states = TextStates(settings, words, embed)
    return TextVae(settings, words, states(texts)[0].shape[1]), states
