"""The words for a motion's mirror image."""

import re

_OPPOSITES = {"left": "right", "right": "left", "clockwise": "counterclockwise"}
_SIDED = re.compile(
    r"\b(?:(?:left|right)(?=(?:wards?|most)?\b)|(?P<against>(?:counter|anti)[ -]?)?clockwise\b)",
    re.IGNORECASE,
)


def mirror_words(text: str) -> str:
    """Left for right and clockwise for counterclockwise, each swapped once."""

    def opposite(found: re.Match[str]) -> str:
        word = "clockwise" if found["against"] else _OPPOSITES[found[0].lower()]
        if found[0].isupper():
            return word.upper()
        return word.capitalize() if found[0][0].isupper() else word

    return _SIDED.sub(opposite, text)
