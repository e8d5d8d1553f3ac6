"""What teaches Act to perform one step of a plan, continuing from the codes before it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from gambol.data.corpus import Sample
from gambol.models.taat.act_model import last_codes
from gambol.models.taat.alignment import align
from gambol.models.taat.vqvae import FRAMES_PER_CODE, Codes, Vqvae
from gambol.motion.features import feature_blocks
from gambol.motion.skeleton import Floats, Skeleton
from gambol.settings.act import ActSettings
from gambol.text.instructions import openings

_SHORTEST_CODES = 4
_LEAST_WIDENED_CODES = 8
_FIT_POWER = 1.5
_FROM_NOTHING_SHARE = 0.4
_FROM_THE_MIDDLE_SHARE = 0.5
_SHORTENED_SHARE = 0.3
# How fast the farthest joint moves while one clip's pose turns into another's.
_BRIDGE_M_PER_S = 1.0
_BRIDGE_CODES = (1, 5)


class Example(NamedTuple):
    text: str
    context: Codes
    codes: Codes


class _Action(NamedTuple):
    text: str
    sample: int
    span: range
    """In codes."""
    trust: float
    """Higher where the span is typical of its verb, and its caption has few other actions."""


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
        owners = [n for n, sample in enumerate(samples) for _ in sample.captions]
        plans = [instructions[c.text] for sample in samples for c in sample.captions]
        codebook = vqvae.quantiser.codebook.cpu().numpy()
        speeds = [speeds_by_code(s.features, vqvae.skeleton) for s in samples]
        clips = [codes[0][owner] for owner in owners]
        paces = [speeds[owner][: len(clip)] for owner, clip in zip(owners, clips, strict=True)]
        spans = align(plans, clips, paces, codebook, _SHORTEST_CODES)
        self.actions = [
            _Action(text, owner, _widened(span), fit**_FIT_POWER / len(plan))
            for plan, owner, found in zip(plans, owners, spans, strict=True)
            for text, (span, fit) in zip(plan, found, strict=False)
        ]
        self._odds = _odds_of(self.actions).cumsum()
        self._joined = self._join(samples, vqvae) if settings.joined_share else []

    def __len__(self) -> int:
        return len(self.actions)

    def draw(self, rng: np.random.Generator) -> Example:
        settings = self._settings
        if rng.random() < settings.joined_share:
            return self._joined[rng.integers(len(self._joined))]
        text, sample, span, _ = self._pick(rng)
        codes, spare = self._codes[int(rng.integers(len(self._codes)))][sample], len(span) // 2
        # A long step is performed in pieces, each of which goes on with the same action.
        is_long = len(span) > settings.step_codes and rng.random() < _FROM_THE_MIDDLE_SHARE
        start = span.start + (rng.integers(spare) if is_long else 0)
        before = codes[: 0 if rng.random() < _FROM_NOTHING_SHARE else start]
        context = last_codes(before, settings.context_codes, self._end)
        return Example(text, context, codes[start : span.stop][: settings.step_codes])

    def _pick(self, rng: np.random.Generator) -> _Action:
        action = self.actions[np.searchsorted(self._odds, rng.random() * self._odds[-1])]
        if rng.random() < _SHORTENED_SHARE:
            return action._replace(text=openings(action.text)[rng.integers(2)])
        return action

    def _join(self, samples: Sequence[Sample], vqvae: Vqvae) -> list[Example]:
        """Most pairs of actions are in no clip, so pairs are made: one, a bridge, the other."""
        settings, rng = self._settings, np.random.default_rng([self._settings.seed, 3])
        needed = settings.steps * settings.batch_size * settings.step_share * settings.joined_share
        count, examples = min(int(needed) + 1, len(self)), list[Example]()

        def rows(action: _Action) -> Floats:
            span = action.span[: settings.step_codes]
            # A clip's first row holds a jolt in heading, so joins start one row later.
            features = samples[action.sample].features[1:]
            features = features[FRAMES_PER_CODE * span.start : FRAMES_PER_CODE * span.stop]
            return features[: len(features) - len(features) % FRAMES_PER_CODE]

        while len(examples) < count and self.actions:
            pairs = [(self._pick(rng), self._pick(rng)) for _ in range(min(count, 2048))]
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


def _widened(span: range) -> range:
    """Actions overlap: the flight of "jumps and spins" may have gone to "spin"."""
    start = max(0, span.start - 1)
    return range(start, max(span.stop + 1, start + _LEAST_WIDENED_CODES))


def speeds_by_code(features: Floats, skeleton: Skeleton) -> Floats:
    """The joints' mean step, over the frames of each code."""
    steps = features[: len(features) - len(features) % FRAMES_PER_CODE]
    steps = steps[:, feature_blocks(skeleton)["velocities"]]
    return np.linalg.norm(steps.reshape(len(steps) // FRAMES_PER_CODE, -1, 3), axis=-1).mean(1)


def bridged(first: Floats, second: Floats, skeleton: Skeleton) -> Floats:
    """Two clips' features with whole codes between them, more the further apart the poses are."""
    gap = (second[0] - first[-1])[feature_blocks(skeleton)["positions"]].reshape(-1, 3)
    seconds = np.linalg.norm(gap, axis=1).max() * skeleton.unit_m / _BRIDGE_M_PER_S
    codes = np.clip(round(seconds * skeleton.fps / FRAMES_PER_CODE), *_BRIDGE_CODES)
    time = np.linspace(0, 1, FRAMES_PER_CODE * codes + 2, dtype=np.float32)[1:-1, None]
    eased = time * time * (3 - 2 * time)
    return np.concatenate([first, first[-1] + eased * (second[0] - first[-1]), second])


def _odds_of(actions: Sequence[_Action]) -> Floats:
    """Lifts "sit" towards "walk", and among one verb's actions the short, trusted ones."""
    names = [action.text.split()[0] for action in actions]
    _, verbs, counts = np.unique(names, return_inverse=True, return_counts=True)
    # A verb seen a few times is mostly a typing slip, and gets no further lift.
    shares = counts / np.sqrt(np.maximum(counts, len(actions) / 300))
    weights = np.array([action.trust / max(3, len(action.text.split())) for action in actions])
    return weights * (shares / np.bincount(verbs, weights))[verbs]
