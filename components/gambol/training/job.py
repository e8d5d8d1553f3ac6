"""What a model must say in order to be trained."""

import lightning
import numpy as np
import torch
from torch import Tensor, nn

from gambol.settings.schedule import Schedule
from gambol.training.optimisers import build_optimiser

Batch = dict[str, Tensor]


class Job(lightning.LightningModule):
    """Subclasses draw a batch and price it.

    All randomness in a step follows from the seed and the step's number. So a resumed run equals
    an unbroken one, and every rank cuts its share from the same global batch.
    """

    needs_float32 = False
    """Whether the loss turns on differences that bfloat16 would round away."""

    def __init__(self, model: nn.Module, schedule: Schedule) -> None:
        super().__init__()
        self.model, self.schedule = model, schedule

    def batch(self, step: int, rng: np.random.Generator) -> Batch:
        """The global batch, with samples along the first axis of each tensor.

        Beside a GPU it runs in a forked worker, so it must not touch the GPU or change the job.
        """
        raise NotImplementedError

    def loss(self, batch: Batch) -> Tensor:
        raise NotImplementedError

    def picks(self, step: int, count: int) -> list[int]:
        """This step's sample numbers. Each pass over the data meets every sample once."""
        size = self.schedule.batch_size
        passes, places = np.divmod(np.arange(step * size, (step + 1) * size), count)
        orders = {
            number: np.random.default_rng([self.schedule.seed, number, 1]).permutation(count)
            for number in set(passes.tolist())
        }
        return [int(orders[number][place]) for number, place in zip(passes, places, strict=True)]

    def on_train_batch_start(self, batch: Batch, batch_idx: int) -> None:
        entropy = [self.schedule.seed, self.global_step, 2, self.global_rank]
        torch.manual_seed(int(np.random.SeedSequence(entropy).generate_state(1)[0]))
        for group in self.trainer.optimizers[0].param_groups:
            group["lr"] = self.schedule.learning_rate_at(self.global_step) * group.get("share", 1)

    def training_step(self, batch: Batch, batch_idx: int) -> Tensor:
        return self.loss(batch)

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return build_optimiser(self.model, self.schedule, self.trainer.precision == "bf16-mixed")
