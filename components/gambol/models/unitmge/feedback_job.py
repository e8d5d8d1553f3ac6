"""Fine-tuning the denoiser on users' verdicts, with the edit loss."""

from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from gambol.data.corpus import Corpus
from gambol.data.feedback import FeedbackStore
from gambol.errors import InputError
from gambol.models.generator import Context
from gambol.models.parts import read_part
from gambol.models.unitmge.clips import Clip, training_clips
from gambol.models.unitmge.denoiser import Denoiser
from gambol.models.unitmge.denoiser_job import Inputs, MotionDenoisingJob
from gambol.models.unitmge.examples import Examples, batch_of
from gambol.motion.body_fit import standard_poses
from gambol.motion.skeleton import Skeleton
from gambol.settings.diffusion import DiffusionSettings
from gambol.settings.feedback import FeedbackSettings
from gambol.training.fit import fit
from gambol.training.job import Batch

_MOST_OTHERS = 2000


def judged_clips(store: FeedbackStore, skeleton: Skeleton) -> tuple[list[Clip], list[bool]]:
    """Each clip, and whether it is wanted. A correction rejects one clip and keeps another."""
    clips, wanted = [], []
    for entry in store.entries():
        if entry.skeleton != skeleton.name:
            raise InputError(
                f"The feedback {entry.name} has {entry.skeleton}'s skeleton, and the data has "
                f"{skeleton.name}'s. Drop it with `gambol feedback forget {entry.name}`."
            )
        for name, is_wanted in ((entry.motion, entry.verdict == "keep"), (entry.corrected, True)):
            if name:
                clips.append(Clip(standard_poses(store.joints(name), skeleton), (entry.text,)))
                wanted.append(is_wanted)
    return clips, wanted


class FeedbackJob(MotionDenoisingJob):
    """Equation 10. The target is the old model's prediction, pulled by the verdict.

    A kept clip pulls it all the way to itself, and a rejected one pushes it away. Training clips
    leave it as it is, which holds the model still wherever nobody has complained.
    """

    def __init__(
        self,
        model: Denoiser,
        settings: FeedbackSettings,
        judged: Examples,
        wanted: Sequence[bool],
        others: Examples,
    ) -> None:
        # In a list, the old model is no submodule: it is neither trained nor saved.
        before = [deepcopy(model)]
        super().__init__(model.requires_grad_().train(), settings, others)
        self._before, self._judged = before, judged
        self._count = max(1, round(settings.feedback_share * settings.batch_size))
        self._pulls = np.where(wanted, 1, -settings.reject_weight)

    def batch(self, step: int, rng: np.random.Generator) -> Batch:
        judged = rng.integers(len(self._judged), size=self._count).tolist()
        others = self.picks(step, len(self._examples))[self._count :]
        examples = [self._judged.plain(pick, rng) for pick in judged]
        examples += [self._examples.draw(pick, rng) for pick in others]
        pulls = np.append(self._pulls[judged], np.zeros(len(others))).astype(np.float32)
        return batch_of(examples, self._judged.vae) | {"pulls": torch.from_numpy(pulls)}

    @torch.no_grad()
    def wanted(self, batch: Batch, clean: Tensor, inputs: Inputs) -> Tensor:
        before = self._before[0].to(clean.device)(*inputs)
        return before.lerp(super().wanted(batch, clean, inputs), batch["pulls"][:, None, None])


def tune(
    context: Context,
    corpus: Corpus,
    store: FeedbackStore,
    settings: FeedbackSettings,
    checkpoint: Path,
) -> None:
    """Replace the denoiser in `context.folder`."""
    part, model = read_part(context.folder), Denoiser.load(context.folder)
    model.settings = DiffusionSettings(**part["settings"])
    plain = model.settings.model_copy(update={"paraphrases": 0, "tempo_range": 0})
    clips, wanted = judged_clips(store, context.skeleton)
    others = training_clips(corpus)
    others = others[:: 1 + len(others) // _MOST_OTHERS]
    judged, rest = (Examples(each, context, plain) for each in (clips, others))
    curve = fit(FeedbackJob(model, settings, judged, wanted, rest), checkpoint)
    model.save(context.folder, lengths=part["lengths"], curve=part["curve"], feedback_curve=curve)
