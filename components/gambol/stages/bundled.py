"""A bundle's generator, for the stages that start from a bundle."""

from gambol.bundle import Bundle
from gambol.models.generator import Context, Generator, import_generator
from gambol.settings.embed import EmbedSettings
from gambol.text.encoder import TextEncoder


def generator_in(bundle: Bundle, name: str) -> Generator:
    encoder = TextEncoder(EmbedSettings(**bundle.text_encoder))
    context = Context(bundle.part(f"models/{name}"), bundle.skeleton, encoder, bundle.part)
    return import_generator(bundle.generators[name])(context)
