"""AdamW, and Muon for the hidden matrices."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from gambol.settings.schedule import Schedule

_MOMENTUM = 0.9
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
_ADAM_UPDATE_RMS = 0.2


class MuonWithAdamW(torch.optim.AdamW):
    """Takes orthogonalised momentum steps (Jordan et al., 2024) in groups marked `muon`.

    torch's own Muon takes no convolutions, and computes in bfloat16, which is hundreds of times
    slower on processors that lack it.
    """

    is_mixed = False

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        loss = closure() if closure else None
        for group in self.param_groups:
            # Matrices of one shape take their step together, in far fewer kernels.
            alike = defaultdict(list)
            for weight in group["params"] if group["muon"] else ():
                if weight.grad is not None:
                    alike[weight.shape].append(weight)
            for weights in alike.values():
                self._muon_step(weights, group["lr"], group["weight_decay"])
        super().step()
        return loss

    @torch.no_grad()
    def _muon_step(self, weights: list[Any], rate: float, decay: float) -> None:
        for weight in weights:
            if not self.state[weight]:
                self.state[weight].update(step=torch.zeros(()), momentum=torch.zeros_like(weight))
        gradients = [weight.grad for weight in weights]
        momenta = [self.state[weight]["momentum"] for weight in weights]
        torch._foreach_lerp_(momenta, gradients, 1 - _MOMENTUM)
        torch._foreach_lerp_(gradients, momenta, _MOMENTUM)
        stacked = torch.stack(gradients).flatten(2)
        with torch.autocast(stacked.device.type, torch.bfloat16, self.is_mixed):
            updates = orthogonalise(stacked).float()
        scale = _ADAM_UPDATE_RMS * max(updates.shape[1:]) ** 0.5
        each = updates.contiguous().view(-1, *weights[0].shape).unbind()
        torch._foreach_mul_(weights, 1 - rate * decay)
        torch._foreach_add_(weights, each, alpha=-rate * scale)
        for weight in weights:
            weight.grad = None  # So that AdamW passes it by.


def orthogonalise(matrices: Tensor) -> Tensor:
    """[B, M, N] with every singular value brought near 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalise(matrices.mT).mT
    a, b, c = _NEWTON_SCHULZ
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for _ in range(5):
        gram = matrices @ matrices.mT
        matrices = matrices.baddbmm(gram.baddbmm(gram, gram, beta=b, alpha=c), matrices, beta=a)
    return matrices


def build_optimiser(
    model: nn.Module, schedule: Schedule, is_mixed: bool = False
) -> torch.optim.Optimizer:
    matrices = {
        module.weight
        for module in model.modules()
        if schedule.optimiser == "muon" and isinstance(module, nn.Linear | nn.Conv1d)
    }
    groups = [
        {"params": [p for p in model.parameters() if (p in matrices) == muon], "muon": muon}
        for muon in (True, False)
    ]
    optimiser = MuonWithAdamW(
        groups,
        schedule.learning_rate,
        schedule.betas,
        weight_decay=schedule.weight_decay,
        fused=True,
    )
    optimiser.is_mixed = is_mixed
    return optimiser
