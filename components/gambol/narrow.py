"""Running frozen models on a processor, with weights that are packed or kept in 16 bits."""

import torch
from torch import Tensor, nn

_BLOCK_VALUES = 1 << 20


class _PackedLinear(nn.Module):
    """Weights lie in the order in which oneDNN's kernels read them.

    In float32 those are also twice as fast as torch's default ones on recent AMD processors.
    """

    def __init__(self, linear: nn.Linear, dtype: torch.dtype) -> None:
        super().__init__()
        self._weight = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach().to(dtype))
        self._bias = None if linear.bias is None else linear.bias.detach().to(dtype)

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise.default(
            inputs.to(self._weight.dtype), self._weight, self._bias, "none", [], ""
        )


class _NarrowLinear(nn.Module):
    """For a processor with no bfloat16 units. Each block is widened just before it is used."""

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


def pack(network: nn.Module, dtype: torch.dtype = torch.float32) -> None:
    """Make a frozen network's linear layers faster, in place. They then return `dtype`."""
    for name, child in network.named_children():
        if type(child) is not nn.Linear:
            pack(child, dtype)
        elif child.weight.is_cpu and torch.backends.cpu.get_cpu_capability() == "AVX512":
            setattr(network, name, _PackedLinear(child, dtype))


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
