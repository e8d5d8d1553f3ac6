"""HumanML3D's `word/POS` tokens, from spaCy's small English model."""

import asyncio
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

import spacy
from platformdirs import user_cache_path
from spacy.language import Language

from gambol.errors import InputError
from gambol.files import written_whole

log = logging.getLogger(__name__)

_MODEL = "en_core_web_sm"
_MODEL_VERSION = "3.8.0"


def load_tagger() -> Language:
    """The user's installed model, or else a copy in their cache folder."""
    source = _MODEL if spacy.util.is_package(_MODEL) else _cached_model()
    return spacy.load(source, exclude=["parser", "ner"])


def tag(tagger: Language, texts: Sequence[str]) -> Iterator[str]:
    for words in tagger.pipe(text.replace("-", "") for text in texts):
        # The lemma of "left" can come out as "leave".
        yield " ".join(
            f"{w.lemma_ if w.pos_ in ('NOUN', 'VERB') and w.text != 'left' else w.text}/{w.pos_}"
            for w in words
            if w.text.isalpha()
        )


def _cached_model() -> Path:
    folder = user_cache_path("gambol") / f"{_MODEL}-{_MODEL_VERSION}"
    if not folder.exists():
        log.warning("Downloading spaCy's %s (13 MB) to %s.", _MODEL, folder)
        with written_whole(folder) as draft:
            prefix = draft.with_name("package")
            try:
                asyncio.run(_download(prefix))
            except Exception as error:  # rattler's errors share no base class.
                raise InputError(
                    f"Cannot download spaCy's {_MODEL}: {error}. Check the network, or install "
                    f"it with `python -m spacy download {_MODEL}`."
                ) from error
            next(prefix.rglob("config.cfg")).parent.rename(draft)
    return folder


async def _download(prefix: Path) -> None:
    """The model is no pip package, but conda-forge has it, and rattler needs no conda."""
    from rattler import Gateway
    from rattler.networking import Client
    from rattler.package_streaming import download_and_extract

    spec = f"spacy-model-{_MODEL}=={_MODEL_VERSION}"
    (records,) = await Gateway().query(["conda-forge"], ["noarch"], [spec], recursive=False)
    await download_and_extract(Client(), records[0].url, prefix, records[0].sha256)
