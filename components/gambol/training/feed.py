"""A job's batches, drawn in turn or, so that a GPU never waits, ahead of time by workers."""

import signal
import time
from collections.abc import Generator, Iterator
from contextlib import closing
from multiprocessing import get_all_start_methods
from typing import Any

import numpy as np
from torch.utils.data import DataLoader, Dataset

from gambol.training.job import Batch, Job

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class _Shares(Dataset[Batch]):
    """This rank's share of each step's batch."""

    def __init__(self, job: Job) -> None:
        self._job, self._share = job, slice(job.global_rank, None, job.trainer.world_size)

    def __getitem__(self, step: int) -> Batch:
        batch = self._job.batch(step, np.random.default_rng([self._job.schedule.seed, step, 0]))
        return {name: tensor[self._share].contiguous() for name, tensor in batch.items()}


class Feed:
    def __init__(self, job: Job, workers: int) -> None:
        # Workers read the job's data where it lies, which takes a fork.
        self._job, self._workers = job, workers * ("fork" in get_all_start_methods())
        self._under_way: list[Generator[Batch, None, None]] = []
        self.waited_s = self.elapsed_s = 0.0

    def __iter__(self) -> Iterator[Batch]:
        self._under_way.append(self._timed(self._batches()))
        return self._under_way[-1]

    def close(self) -> None:
        """End the workers."""
        for batches in self._under_way:
            batches.close()

    def _timed(self, batches: Generator[Batch, None, None]) -> Generator[Batch, None, None]:
        first = asked = time.perf_counter()
        with closing(batches):
            for batch in batches:
                self.waited_s += time.perf_counter() - asked
                self.elapsed_s = time.perf_counter() - first
                yield batch
                asked = time.perf_counter()

    def _batches(self) -> Generator[Batch, None, None]:
        job = self._job
        shares, steps = _Shares(job), range(job.global_step, job.schedule.steps)
        if not self._workers:
            yield from map(shares.__getitem__, steps)
            return
        yield from DataLoader(
            shares,
            batch_size=None,
            sampler=steps,
            num_workers=self._workers,
            pin_memory=job.device.type == "cuda",
            worker_init_fn=_leave_stopping_to_the_trainer,
            multiprocessing_context="fork",
        )


def _leave_stopping_to_the_trainer(_: Any) -> None:
    # A signal to the whole process group must not fail the job before its checkpoint is saved.
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
