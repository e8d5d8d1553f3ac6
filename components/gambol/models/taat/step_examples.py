"""What teaches Act to perform one step of a plan, continuing from the codes before it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from gambol.data.corpus import Sample
from gambol.models.found_actions import Action, FoundActions, bridged
from gambol.models.taat.act_model import last_codes
from gambol.models.taat.vqvae import FRAMES_PER_CODE, Codes, Vqvae
from gambol.motion.features import feature_blocks
from gambol.motion.skeleton import Floats, Skeleton
from gambol.settings.act import ActSettings

_FROM_NOTHING_SHARE = 0.4
_FROM_THE_MIDDLE_SHARE = 0.5


class Example(NamedTuple):
    text: str
    context: Codes
    codes: Codes


class StepExamples:
    """Actions cut from the clips. Each follows what really came before it, or another action."""

    def __init__(
        self,
        samples: Sequence[Sample],
        instructions: Mapping[str, Sequence[str]],
        codes: Sequence[Sequence[Codes]],
        vqvae: Vqvae,
        settings: ActSettings,
    ) -> None:
        """`codes` has every sample's codes, once for each shift in time."""
        self._codes, self._settings, self._end = codes, settings, vqvae.settings.codes
        self.actions = FoundActions(
            [[instructions[caption.text] for caption in sample.captions] for sample in samples],
            codes[0],
            [speeds_by_code(sample.features, vqvae.skeleton) for sample in samples],
            vqvae.quantiser.codebook.cpu().numpy(),
        )
        self._joined = self._join(samples, vqvae) if settings.joined_share else []

    def __len__(self) -> int:
        return len(self.actions)

    def draw(self, rng: np.random.Generator) -> Example:
        settings = self._settings
        if rng.random() < settings.joined_share:
            return self._joined[rng.integers(len(self._joined))]
        text, sample, span, _ = self.actions.pick(rng)
        codes, spare = self._codes[int(rng.integers(len(self._codes)))][sample], len(span) // 2
        # A long step is performed in pieces, each of which goes on with the same action.
        is_long = len(span) > settings.step_codes and rng.random() < _FROM_THE_MIDDLE_SHARE
        start = span.start + (rng.integers(spare) if is_long else 0)
        before = codes[: 0 if rng.random() < _FROM_NOTHING_SHARE else start]
        context = last_codes(before, settings.context_codes, self._end)
        return Example(text, context, codes[start : span.stop][: settings.step_codes])

    def _join(self, samples: Sequence[Sample], vqvae: Vqvae) -> list[Example]:
        """Most pairs of actions are in no clip, so pairs are made: one, a bridge, the other."""
        settings, rng = self._settings, np.random.default_rng([self._settings.seed, 3])
        needed = settings.steps * settings.batch_size * settings.step_share * settings.joined_share
        count, examples = min(int(needed) + 1, len(self)), list[Example]()

        def rows(action: Action) -> Floats:
            span = action.span[: settings.step_codes]
            # A clip's first row holds a jolt in heading, so joins start one row later.
            features = samples[action.sample].features[1:]
            features = features[FRAMES_PER_CODE * span.start : FRAMES_PER_CODE * span.stop]
            return features[: len(features) - len(features) % FRAMES_PER_CODE]

        while len(examples) < count and self.actions:
            pairs = [
                (self.actions.pick(rng), self.actions.pick(rng)) for _ in range(min(count, 2048))
            ]
            firsts = [rows(a)[-FRAMES_PER_CODE * (settings.context_codes + 1) :] for a, _ in pairs]
            clips = [
                bridged(first, rows(second), vqvae.skeleton)
                for first, (_, second) in zip(firsts, pairs, strict=True)
            ]
            for first, (_, second), codes in zip(firsts, pairs, vqvae.encode(clips), strict=True):
                seam = len(first) // FRAMES_PER_CODE
                context = last_codes(codes[:seam], settings.context_codes, self._end)
                examples.append(Example(second.text, context, codes[seam:][: settings.step_codes]))
        return examples


def speeds_by_code(features: Floats, skeleton: Skeleton) -> Floats:
    """The joints' mean step, over the frames of each code."""
    steps = features[: len(features) - len(features) % FRAMES_PER_CODE]
    steps = steps[:, feature_blocks(skeleton)["velocities"]]
    return np.linalg.norm(steps.reshape(len(steps) // FRAMES_PER_CODE, -1, 3), axis=-1).mean(1)
