"""The arithmetic that a job trains in. A processor always uses float32."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from gambol.training.job import Job

# A smaller model's step is spent in launching kernels, and casts only add to those.
_LEAST_MIXED_WEIGHTS = 10_000_000
# cuDNN's attention makes a new plan for each new length, and lengths differ from batch to batch.
_ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


def precision_for(job: Job, device: str) -> Literal["bf16-mixed", "32-true"]:
    if device != "cuda" or job.needs_float32:
        return "32-true"
    is_large = sum(weight.numel() for weight in job.parameters()) >= _LEAST_MIXED_WEIGHTS
    is_native = torch.cuda.is_bf16_supported(including_emulation=False)
    return "bf16-mixed" if is_large and is_native else "32-true"


@contextmanager
def fast_matrices(device: str) -> Iterator[None]:
    """On a GPU, float32 products run on its tensor cores, and attention is fused."""
    if device != "cuda":
        yield
        return
    before = torch.get_float32_matmul_precision()
    torch.set_float32_matmul_precision("high")
    try:
        with sdpa_kernel(_ATTENTION):
            yield
    finally:
        torch.set_float32_matmul_precision(before)
