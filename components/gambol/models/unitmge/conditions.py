"""What the denoiser is told: a vector of MCRE's, and then, if it was trained so, the cues.

Captions often mistake left for right. So in training the cues are measured on the joints, and only
when generating are they read from the text.
"""

from collections.abc import Sequence

import numpy as np

from gambol.models.unitmge.mcre import Mcre
from gambol.motion.poses import STEP_COLUMNS, crossing
from gambol.motion.rotations import length, unit
from gambol.motion.skeleton import Floats, Skeleton
from gambol.text.cues import CUES, cues_in
from gambol.text.nearest import Embed

_CUE_SIZE = 0.3
# Below these a clip leaves a cue open: metres for limbs and travel, and radians for a turn.
_LEAST = np.array([0.13, 0.1, 0.35, 0.35, 0.7])
_LEAST_SHARE_OF_TRAVEL = 0.45
_HANGING_WRIST_M = np.array([0.25, -0.1, 0.05])


def cues_of(poses: Floats, skeleton: Skeleton) -> Floats:
    """What `cues_in` would give for a text that told all about these [T, W] poses."""
    names, steps = skeleton.joint_names, poses[:, :STEP_COLUMNS].sum(0)
    offsets = poses[:, STEP_COLUMNS + 1 :].reshape(len(poses), -1, 3)
    wrists, ankles = (
        offsets[:, [names.index(f"{side}_{joint}") - 1 for side in ("left", "right")]]
        for joint in ("wrist", "ankle")
    )
    wrists[..., 1] -= poses[:, STEP_COLUMNS, None]
    reach = length(wrists * skeleton.unit_m - _HANGING_WRIST_M * [[1, 1, 1], [-1, 1, 1]])
    arms, legs = reach.max(0) / 2 + reach.mean(0), ankles[..., 1].max(0) * skeleton.unit_m
    # Ahead is as the body faces at each moment, and aside as it faces at first.
    travel = np.array([steps[2], len(poses) * crossing(poses, 0, len(poses))[1]]) * skeleton.unit_m
    travel *= np.abs(travel) > _LEAST_SHARE_OF_TRAVEL * np.hypot(*travel)
    measures = np.array([arms[0] - arms[1], legs[0] - legs[1], *travel, -2 * steps[0]])
    return np.sign(measures) * (np.abs(measures) > _LEAST)


class Conditions:
    def __init__(self, mcre: Mcre, embed: Embed, has_cues: bool) -> None:
        self._mcre, self._embed, self._has_cues = mcre, embed, has_cues
        self.meaning = slice(len(mcre.centre))
        """The columns that are no cues."""

    def of_texts(self, texts: Sequence[str]) -> Floats:
        vectors = self._mcre.of_texts(texts, self._embed)
        return _joined(vectors, [*map(cues_in, texts)]) if self._has_cues else vectors

    def of_motions(self, clips: Sequence[Floats]) -> Floats:
        vectors, skeleton = self._mcre.of_motions(clips), self._mcre.skeleton
        if not self._has_cues:
            return vectors
        return _joined(vectors, [cues_of(poses, skeleton) for poses in clips])

    def normalised(self, vector: Floats, otherwise: Floats) -> Floats:
        """A sum of conditions, brought back to the size of one."""
        result = vector.clip(-_CUE_SIZE, _CUE_SIZE)
        result[self.meaning] = unit(vector[self.meaning], otherwise[self.meaning])
        return result

    def measured(
        self, condition: Floats, cues: Floats, share: float, rng: np.random.Generator
    ) -> Floats:
        """With the cues that it names, and that share of the others, as they were measured."""
        if not (self._has_cues and condition.any()):
            return condition
        told = (condition[self.meaning.stop :] != 0) | (rng.random(len(CUES)) < share)
        return _joined(condition[self.meaning], told * cues)


def _joined(vectors: Floats, cues: Sequence[Sequence[int] | Floats] | Floats) -> Floats:
    return np.concatenate([vectors, _CUE_SIZE * np.array(cues, np.float32)], -1)
