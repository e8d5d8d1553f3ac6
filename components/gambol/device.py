"""Where models run. It is set in the environment, so that it never invalidates a result."""

import os

import torch

from gambol.errors import InputError


def device_name() -> str:
    """GAMBOL_DEVICE if it is set, else `cuda` where there is one, else `cpu`."""
    name = os.environ.get("GAMBOL_DEVICE", "").strip().lower()
    if name == "cpu":
        return name
    available = "cuda" if torch.cuda.is_available() else "cpu"
    if name not in ("", available):
        raise InputError(f"GAMBOL_DEVICE is {name!r}, which is not available here. Use cpu.")
    if available == "cuda" and (rank := os.environ.get("LOCAL_RANK", "")).isdecimal():
        # Else every process of a launcher would load its frozen models onto the first card.
        torch.cuda.set_device(int(rank) % torch.cuda.device_count())
    return available
