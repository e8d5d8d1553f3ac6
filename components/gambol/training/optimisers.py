"""AdamW, and Muon for the hidden matrices."""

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

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        loss = closure() if closure else None
        with torch.no_grad():
            for group in self.param_groups:
                for weight in group["params"] if group["muon"] else ():
                    if weight.grad is not None:
                        self._muon_step(weight, group["lr"], group["weight_decay"])
        super().step()
        return loss

    def _muon_step(self, weight: Tensor, rate: float, decay: float) -> None:
        state, gradient = self.state[weight], weight.grad
        assert gradient is not None
        if not state:
            state.update(step=torch.zeros(()), momentum=torch.zeros_like(weight))
        state["momentum"].lerp_(gradient, 1 - _MOMENTUM)
        update = orthogonalise(gradient.lerp(state["momentum"], _MOMENTUM).flatten(1))
        scale = _ADAM_UPDATE_RMS * max(update.shape) ** 0.5
        weight.mul_(1 - rate * decay).sub_(update.reshape(weight.shape), alpha=rate * scale)
        weight.grad = None  # So that AdamW passes it by.


def orthogonalise(matrix: Tensor) -> Tensor:
    """The matrix with every singular value brought near 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalise(matrix.T).T
    a, b, c = _NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=b, alpha=c), matrix, beta=a)
    return matrix


def build_optimiser(model: nn.Module, schedule: Schedule) -> torch.optim.Optimizer:
    matrices = {
        module.weight
        for module in model.modules()
        if schedule.optimiser == "muon" and isinstance(module, nn.Linear | nn.Conv1d)
    }
    groups = [
        {"params": [p for p in model.parameters() if (p in matrices) == muon], "muon": muon}
        for muon in (True, False)
    ]
    return MuonWithAdamW(
        groups,
        schedule.learning_rate,
        schedule.betas,
        weight_decay=schedule.weight_decay,
        fused=True,
    )
