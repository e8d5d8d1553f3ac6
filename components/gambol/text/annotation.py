"""HumanML3D's `word/POS` tokens and each sentence's verbs, from spaCy's small English model."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import spacy
from spacy.language import Language

from gambol.conda_forge import unpacked
from gambol.progress import Progress
from gambol.text.instructions import instructions_in

log = logging.getLogger(__name__)

_MODEL = "en_core_web_sm"
_MODEL_VERSION = "3.8.0"
_VERB_SHARE = 0.15


def load_tagger(parser: bool = False) -> Language:
    """The user's installed model, or else a copy in their cache folder."""
    source = _MODEL if spacy.util.is_package(_MODEL) else _cached_model()
    return spacy.load(source, exclude=["ner"] if parser else ["parser", "ner"])


def tag(tagger: Language, texts: Sequence[str], lemmas: bool = True) -> Iterator[str]:
    """Captions' nouns and verbs become lemmas. TAAT's scene texts keep theirs as they are."""
    inflected = ("NOUN", "VERB") if lemmas else ()
    for words in tagger.pipe(text.replace("-", "") for text in texts):
        # The lemma of "left" can come out as "leave".
        yield " ".join(
            f"{w.lemma_ if w.pos_ in inflected and w.text != 'left' else w.text}/{w.pos_}"
            for w in words
            if w.text.isalpha()
        )


def parse_actions(
    parser: Language, texts: Sequence[str]
) -> tuple[dict[str, list[str]], dict[str, str]]:
    """Each text's action instructions, and the base form of each verb that the texts use.

    The small model takes the "walks" of many a terse caption for a noun. So a word that it
    often finds to be a verb elsewhere counts as one.
    """
    as_verb: dict[str, Counter[str]] = defaultdict(Counter)
    uses, progress = Counter[str](), Progress(len(texts), "texts")
    for words in parser.pipe((text.lower() for text in texts), batch_size=256):
        found = [w for w in words if w.pos_ == "VERB" and w.dep_ != "amod" and w.text != "left"]
        uses.update(word.text for word in words)
        for word in found:
            as_verb[word.text][word.lemma_] += 1
        progress.advance()
    verbs = {}
    for form, lemmas in sorted(as_verb.items()):
        if lemmas.total() >= _VERB_SHARE * uses[form]:
            lemma = lemmas.most_common(1)[0][0]
            # It makes "swinge" of "swinging".
            verbs[form] = lemma[:-1] if not uses[lemma] and uses[lemma[:-1] + "s"] else lemma
    verbs = {lemma: lemma for lemma in verbs.values()} | verbs
    return {text: instructions_in(text, verbs) for text in texts}, verbs


def _cached_model() -> Path:
    package = f"spacy-model-{_MODEL}"
    return unpacked(package, _MODEL_VERSION, "config.cfg", "13 MB", log.warning).parent
