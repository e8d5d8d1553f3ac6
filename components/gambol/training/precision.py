"""The arithmetic that a job trains in."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Literal

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from gambol.device import has_fast_bfloat16
from gambol.training.job import Job

# A smaller model's step is spent in launching kernels, and casts only add to those.
_LEAST_MIXED_WEIGHTS = {"cuda": 10_000_000, "cpu": 400_000}
# cuDNN's attention makes a new plan for each new length, and lengths differ from batch to batch.
_ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


def precision_for(job: Job, device: str) -> Literal["bf16-mixed", "32-true"]:
    is_large = sum(weight.numel() for weight in job.parameters()) >= _LEAST_MIXED_WEIGHTS[device]
    is_mixed = is_large and not job.needs_float32 and has_fast_bfloat16(device)
    return "bf16-mixed" if is_mixed else "32-true"


@contextmanager
def fast_matrices(device: str, precision: str) -> Iterator[None]:
    """On a GPU, float32 products run on its tensor cores, and attention is fused.

    A processor's fused attention has a bfloat16 gradient five times as slow as the plain one's.
    """
    backends = torch.backends.cuda
    with ExitStack() as stack:
        if device == "cuda":
            stack.callback(torch.set_float32_matmul_precision, torch.get_float32_matmul_precision())
            torch.set_float32_matmul_precision("high")
            stack.enter_context(sdpa_kernel(_ATTENTION))
        elif precision == "bf16-mixed":
            keep_narrow = backends.allow_fp16_bf16_reduction_math_sdp
            stack.callback(keep_narrow, backends.fp16_bf16_reduction_math_sdp_allowed())
            keep_narrow(True)
            stack.enter_context(sdpa_kernel(SDPBackend.MATH))
        yield
