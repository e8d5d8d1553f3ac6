"""HumanML3D's caption lines: `caption#word/POS word/POS#start#end`, or a plain sentence."""

import math
from dataclasses import dataclass

from gambol.errors import InputError


@dataclass(frozen=True)
class CaptionLine:
    text: str
    tokens: str
    """`word/POS` items with spaces between them; empty if the line has none."""
    span_s: tuple[float, float] | None
    """None for the whole clip."""


def parse_caption(line: str) -> CaptionLine:
    """Read fields from the right, so that a `#` inside the sentence stays there."""
    fields = line.strip().split("#")
    span_s = None
    if len(fields) >= 3:
        start, end = _seconds(fields[-2]), _seconds(fields[-1])
        if start is not None and end is not None:
            span_s = (start, end) if start or end else None
            del fields[-2:]
        elif len(fields) >= 4 and fields[-3].strip() and _are_tokens(fields[-3]):
            raise InputError(f"the times {fields[-2]!r} and {fields[-1]!r} are not seconds")
    tokens = fields.pop() if len(fields) > 1 and _are_tokens(fields[-1]) else ""
    text = " ".join("#".join(fields).split())
    if not any(character.isalpha() for character in text):
        raise InputError("the caption has no words")
    if span_s and not 0 <= span_s[0] < span_s[1]:
        raise InputError(f"the times {span_s[0]:g} to {span_s[1]:g} s are reversed or negative")
    return CaptionLine(text, " ".join(tokens.split()), span_s)


def _seconds(field: str) -> float | None:
    try:
        value = float(field.strip().replace(",", ".") or 0)
    except ValueError:
        return None
    return None if math.isinf(value) else 0.0 if math.isnan(value) else value


def _are_tokens(field: str) -> bool:
    return all("/" in item and item.rpartition("/")[2].isalpha() for item in field.split())
