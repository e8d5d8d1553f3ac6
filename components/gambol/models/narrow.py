"""Running a large model on a processor with 16-bit weights and 32-bit arithmetic.

Many processors multiply bfloat16 hundreds of times slower than float32, and float32 weights take
twice the memory. So weights stay narrow, and each block is widened just before it is used.
"""

import torch
from torch import Tensor, nn

_BLOCK_VALUES = 1 << 20


class _NarrowLinear(nn.Module):
    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.weight = linear.weight
        self.bias = None if linear.bias is None else linear.bias.float()

    def forward(self, inputs: Tensor) -> Tensor:
        columns = inputs.flatten(0, -2).T
        outputs = inputs.new_empty(len(self.weight), columns.shape[1])
        rows = max(1, _BLOCK_VALUES // len(columns))
        for block, place in zip(self.weight.split(rows), outputs.split(rows), strict=True):
            torch.mm(block.float(), columns, out=place)
        outputs = outputs.T.contiguous().unflatten(0, inputs.shape[:-1])
        return outputs if self.bias is None else outputs + self.bias


def compute_in_float32(network: nn.Module) -> None:
    """Change a frozen bfloat16 network in place."""
    for name, child in network.named_children():
        if isinstance(child, nn.Linear):
            setattr(network, name, _NarrowLinear(child.requires_grad_(False)))
        elif isinstance(child, nn.Embedding):
            child.register_forward_hook(lambda _, __, output: output.float())
        elif list(child.children()):
            compute_in_float32(child)
        else:
            child.float()
