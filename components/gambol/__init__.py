"""Gambol turns words into human motion.

>>> import gambol
>>> gambol.load().generate("a person waves").save("wave.gif")
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gambol.api import Gambol, give_feedback, load
    from gambol.errors import InputError
    from gambol.motion.motion import Motion
    from gambol.revising import recombine

__all__ = ["Gambol", "InputError", "Motion", "give_feedback", "load", "recombine"]

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

# Loaded on first use: importing stays quick, and no stage's fingerprint takes these in.
_HOMES = dict.fromkeys(__all__, "api")
_HOMES |= {"InputError": "errors", "Motion": "motion.motion", "recombine": "revising"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'gambol' has no attribute {name!r}")
    return getattr(import_module(f"gambol.{_HOMES[name]}"), name)
