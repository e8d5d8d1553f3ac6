"""Where and how models run. It is set in the environment, so it never invalidates a result."""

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


def has_fast_bfloat16(device: str) -> bool:
    """Without units for it, a bfloat16 product is hundreds of times slower than float32.

    GAMBOL_PRECISION=float32 leaves them unused.
    """
    asked = os.environ.get("GAMBOL_PRECISION", "").strip().lower()
    if asked not in ("", "float32"):
        raise InputError(f"GAMBOL_PRECISION is {asked!r}. Set it to float32, or unset it.")
    if asked:
        return False
    if device == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.backends.mkldnn.is_available() and torch.cpu._is_avx512_bf16_supported()
