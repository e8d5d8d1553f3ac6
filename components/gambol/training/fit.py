"""Running a job: devices, progress, checkpoints and a clean stop."""

import logging
import math
import os
import signal
import time
import warnings
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import lightning
import numpy as np
import torch
from lightning.pytorch import Callback, LightningModule, Trainer
from torch import Tensor, distributed

from gambol.device import device_name
from gambol.errors import InputError
from gambol.progress import Progress
from gambol.training.feed import STOP_SIGNALS, Feed
from gambol.training.job import Job
from gambol.training.precision import fast_matrices, precision_for

log = logging.getLogger(__name__)

_STEPS_PER_POINT = 50
_GPU_STEPS_BETWEEN_LOOKS = 10
_MOST_WORKERS = 8


def fit(job: Job, checkpoint: Path) -> list[dict[str, float]]:
    """Train, from `checkpoint` if it exists, and return the loss curve.

    On SIGINT or SIGTERM it saves the checkpoint, and exits with 128 plus the signal's number.
    Processes that a launcher such as torchrun started train together, under DDP.
    GAMBOL_CHECKPOINT_SECONDS sets the time between checkpoints.
    """
    for name in ("lightning.pytorch", "lightning.fabric"):
        logging.getLogger(name).setLevel(logging.ERROR)
    curve, keeper = _Curve(), _Checkpoints(checkpoint)
    # Lightning unsets WORLD_SIZE after a job, but leaves the process group for the next one.
    joined = distributed.is_initialized()
    ranks = distributed.get_world_size() if joined else int(os.environ.get("WORLD_SIZE", 1))
    devices = int(os.environ.get("LOCAL_WORLD_SIZE", ranks))
    if job.schedule.batch_size % ranks:
        raise InputError(
            f"batch_size is {job.schedule.batch_size}, which {ranks} processes cannot share. "
            f"Make it a multiple of {ranks}."
        )
    device = device_name()
    precision = precision_for(job, device)
    feed = Feed(job, min(_MOST_WORKERS, torch.get_num_threads()) if device == "cuda" else 0)
    trainer = lightning.Trainer(
        accelerator=device,
        precision=precision,
        devices=devices,
        num_nodes=ranks // devices,
        strategy="ddp_find_unused_parameters_true" if ranks > 1 else "auto",
        max_steps=job.schedule.steps,
        max_epochs=-1,
        callbacks=[curve, keeper],
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
        use_distributed_sampler=False,
    )
    handlers = {number: signal.signal(number, keeper.ask_to_stop) for number in STOP_SIGNALS}
    try:
        with warnings.catch_warnings(), closing(feed), fast_matrices(device, precision):
            # Its advice on loaders and on resuming within an epoch does not apply to these jobs.
            warnings.filterwarnings("ignore", module="lightning")
            resume = checkpoint if checkpoint.exists() else None
            trainer.fit(job, feed, ckpt_path=resume, weights_only=True)
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        # Lightning itself exits with 0 on SIGTERM, which DVC would record as a finished stage.
        if keeper.stop_signal:
            raise SystemExit(128 + keeper.stop_signal)
    if feed.elapsed_s:
        log.info("Waiting for data took %.1f%% of training.", 100 * feed.waited_s / feed.elapsed_s)
    # Lightning leaves a model on the processor.
    job.model.eval().to(device)
    return curve.points


def _seconds_between_checkpoints() -> float:
    asked = os.environ.get("GAMBOL_CHECKPOINT_SECONDS", "").strip() or "60"
    with suppress(ValueError):
        if (seconds := float(asked)) >= 0:
            return seconds
    raise InputError(f"GAMBOL_CHECKPOINT_SECONDS must be a number, 0 or more, not {asked!r}.")


def _is_time_to_look(trainer: Trainer) -> bool:
    """Reading a result makes the host wait for the GPU, so there it is done every few steps."""
    every = _GPU_STEPS_BETWEEN_LOOKS if trainer.lightning_module.on_gpu else 1
    return trainer.global_step % every == 0 or trainer.global_step == trainer.max_steps


class _Curve(Callback):
    """It looks at the losses before `_Checkpoints` does its work, so no NaN is ever saved."""

    def __init__(self) -> None:
        self.points: list[dict[str, float]] = []
        self._losses: list[float] = []
        self._unread: list[Tensor] = []

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._progress = Progress(trainer.max_steps, "steps", trainer.global_step)
        if trainer.global_step:
            log.warning("Resuming from step %d of %d.", trainer.global_step, trainer.max_steps)

    def on_train_batch_end(self, trainer: Trainer, _: Any, outputs: Any, *__: Any) -> None:
        self._unread.append(outputs["loss"].detach().float())
        if not _is_time_to_look(trainer):
            return
        # The mean over ranks, so that all of them stop if one's loss is no number.
        losses, self._unread = trainer.strategy.reduce(torch.stack(self._unread)).tolist(), []
        for step, latest in enumerate(losses, trainer.global_step - len(losses) + 1):
            if not math.isfinite(latest):
                raise InputError(
                    f"The loss became {latest} at step {step - 1}. Lower learning_rate."
                )
            self._losses.append(latest)
            loss = float(np.mean(self._losses))
            if step % _STEPS_PER_POINT == 0 or step == trainer.max_steps:
                self.points.append({"step": step, "loss": loss})
                self._losses = []
        self._progress.advance(len(losses), note=f", loss {loss:.3f}")

    def state_dict(self) -> dict[str, Any]:
        return {"points": self.points, "losses": self._losses}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.points, self._losses = state_dict["points"], state_dict["losses"]


class _Checkpoints(Callback):
    def __init__(self, path: Path) -> None:
        self._path, self._saved_at = path, time.monotonic()
        self._seconds, self.stop_signal = _seconds_between_checkpoints(), 0

    def ask_to_stop(self, number: int, _: Any) -> None:
        self.stop_signal = number

    def on_train_batch_end(self, trainer: Trainer, *_: Any) -> None:
        if not _is_time_to_look(trainer):
            return
        # All ranks save and stop together, whichever of them was asked to.
        overdue = time.monotonic() - self._saved_at > self._seconds
        due, stopping = (
            trainer.strategy.reduce_boolean_decision(wish, all=False)
            for wish in (overdue, bool(self.stop_signal))
        )
        if stopping or due or trainer.global_step == trainer.max_steps:
            draft = self._path.with_suffix(".partial")
            trainer.save_checkpoint(draft, weights_only=False)
            if trainer.is_global_zero:
                draft.replace(self._path)
            self._saved_at = time.monotonic()
        if stopping:
            log.warning("Stopped at step %d. The next run resumes there.", trainer.global_step)
            raise SystemExit(128 + (self.stop_signal or signal.SIGTERM))
