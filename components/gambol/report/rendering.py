"""Filling a page's template. Text stays text, and motions become moving pictures in the file."""

from base64 import b64encode
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined

from gambol.motion.motion import Motion
from gambol.review.previews import SIZE, preview

_FPS = 15
_LONGEST_SHOWN_S = 6


def rendered(template: str, **values: Any) -> str:
    @cache
    def picture(motion: Motion) -> str:
        shown = motion[: round(_LONGEST_SHOWN_S * motion.fps)]
        return f"data:image/webp;base64,{b64encode(preview(shown, _FPS)).decode()}"

    source = Path(__file__).with_name(template).read_text(encoding="utf-8")
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    return environment.from_string(source).render(
        picture=picture, size=SIZE, longest_shown_s=_LONGEST_SHOWN_S, **values
    )
