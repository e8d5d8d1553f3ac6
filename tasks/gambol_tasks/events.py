"""What a run tells whoever watches it."""

import json
import logging
from dataclasses import asdict, dataclass
from typing import Literal

_MARK = "gambol-event "
log = logging.getLogger(__name__)

Kind = Literal[
    "planned",
    "started",
    "said",
    "warned",
    "ran",
    "cached",
    "refused",
    "failed",
    "stopped",
    "recorded",
]


@dataclass(frozen=True)
class Event:
    stage: str
    kind: Kind
    text: str = ""

    def emit(self) -> None:
        log.info("%s%s", _MARK, json.dumps(asdict(self)))

    @classmethod
    def parse(cls, line: str) -> "Event | None":
        return cls(**json.loads(line.removeprefix(_MARK))) if line.startswith(_MARK) else None
