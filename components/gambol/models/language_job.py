"""Tuning a language model's LoRA adapter on questions and answers."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from torch import Tensor
from torch.nn.functional import cross_entropy

from gambol.models.language import LanguageModel
from gambol.models.padding import padded
from gambol.motion.skeleton import Floats
from gambol.settings.language import LoraSettings
from gambol.text.conversation import Turn
from gambol.text.nearest import groups_of_neighbours
from gambol.training.fit import fit
from gambol.training.job import Batch, Job


class LoraJob(Job):
    """Each lesson is a group of related turns, so the earlier ones serve as examples."""

    strict_loading = False

    def __init__(
        self,
        language: LanguageModel,
        settings: LoraSettings,
        instructions: str,
        turns: Sequence[Turn],
        keys: Floats,
        kinds: Sequence[str],
        examples: int,
    ) -> None:
        """`keys` say which turns are related. Turns of one kind never share a lesson."""
        language.add_adapter(settings)
        super().__init__(language.network.train(), settings)
        self._language, self._instructions = language, instructions
        self._groups: list[list[Turn]] = []
        rng, size = np.random.default_rng(self.schedule.seed), self.schedule.batch_size
        while len(self._groups) < self.schedule.steps * size:
            groups = groups_of_neighbours(keys, kinds, 1 + examples, rng)
            shuffled = (groups[place] for place in rng.permutation(len(groups)))
            self._groups += [[turns[place] for place in group] for group in shuffled]

    def tune(self, folder: Path, checkpoint: Path) -> list[dict[str, float]]:
        """Write the adapter into `folder`, and return the loss curve."""
        curve = fit(self, checkpoint)
        self._language.save_adapter(folder)
        return curve

    def batch(self, step: int, rng: np.random.Generator) -> Batch:
        size = self.schedule.batch_size
        groups = self._groups[step * size : (step + 1) * size]
        lessons = [self._language.lesson(self._instructions, group) for group in groups]
        ids, taught = (padded([np.array(each[part]) for each in lessons])[0] for part in (0, 1))
        return {"ids": ids, "taught": taught}

    def loss(self, batch: Batch) -> Tensor:
        ids, taught, network = batch["ids"], batch["taught"][:, 1:], self._language.network
        # The output layer is a quarter of a small model's work, and only answers need it.
        head = network.get_output_embeddings()
        with head.register_forward_pre_hook(lambda _, states: states[0][taught][None]):
            logits = network(input_ids=ids[:, :-1], use_cache=False).logits[0]
        return cross_entropy(logits.float(), ids[:, 1:][taught])

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        tuned = {name for name, weight in self.named_parameters() if weight.requires_grad}
        checkpoint["state_dict"] = {name: checkpoint["state_dict"][name] for name in tuned}
