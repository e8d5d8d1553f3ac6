"""A trained part on disk: part.json beside weights.safetensors."""

from pathlib import Path
from typing import Any, TypeVar

from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import nn

from gambol.device import device_name
from gambol.errors import InputError
from gambol.versioned import read_versioned, write_versioned

FORMAT = 1
M = TypeVar("M", bound=nn.Module)


def save_part(folder: Path, model: nn.Module, exact: bool = False, /, **description: Any) -> None:
    """Unless `exact`, learnt matrices are stored in 16 bits, which halves a part."""
    write_versioned(folder / "part.json", FORMAT, **description)
    weights = {name: tensor.cpu().contiguous() for name, tensor in model.state_dict().items()}
    for name, learnt in () if exact else model.named_parameters():
        if learnt.ndim > 1 and (narrow := weights[name].half()).isfinite().all():
            weights[name] = narrow
    save_file(weights, folder / "weights.safetensors")


def read_part(folder: Path) -> dict[str, Any]:
    return read_versioned(folder / "part.json", FORMAT)


def load_weights(folder: Path, model: M) -> M:
    """The model with the part's weights, ready for inference."""
    path = folder / "weights.safetensors"
    try:
        model.load_state_dict(load_file(path))
    except (OSError, SafetensorError, RuntimeError) as error:
        raise InputError(f"{path} is cut off or damaged. Copy or train it again.") from error
    return model.requires_grad_(False).eval().to(device_name())
