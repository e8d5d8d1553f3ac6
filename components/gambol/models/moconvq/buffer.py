"""The replay buffer: the latest simulated episodes."""

from typing import Any

import torch
from torch import Tensor


class ReplayBuffer:
    """Holds named tensors with one episode on each row. `frames` has each episode's length."""

    def __init__(self, capacity: int) -> None:
        self.capacity, self.added = capacity, 0
        self.fields: dict[str, Tensor] = {}

    def add(self, episodes: dict[str, Tensor]) -> None:
        count = len(episodes["frames"])
        places = torch.arange(self.added, self.added + count) % self.capacity
        for name, values in episodes.items():
            if name not in self.fields:
                self.fields[name] = values.new_zeros(self.capacity, *values.shape[1:])
            self.fields[name][places] = values
        self.added += count

    def steps_at(self, draws: Tensor) -> tuple[Tensor, Tensor]:
        """The episode and frame of the simulated step that each number in [0, 1) picks."""
        steps = (self.fields["frames"] - 1).clamp(min=0)
        ends = steps.cumsum(0)
        picks = (draws * ends[-1]).long()
        episodes = torch.searchsorted(ends, picks, right=True)
        return episodes, picks - (ends - steps)[episodes]

    def state_dict(self) -> dict[str, Any]:
        return {"added": self.added, "fields": self.fields}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.added, self.fields = state["added"], state["fields"]


def windows_of(values: Tensor, episodes: Tensor, starts: Tensor, frames: int) -> Tensor:
    """[N, frames, ...] from [episodes, T, ...], with the last frame repeated past T."""
    places = starts[:, None] + torch.arange(frames, device=starts.device)
    return values[episodes[:, None], places.clamp(max=values.shape[1] - 1)]
