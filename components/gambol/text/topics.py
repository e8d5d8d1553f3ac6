"""What a bundle's training texts are about, to tell when a prompt is far from all of them."""

import logging
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from gambol.motion.skeleton import Floats
from gambol.text.everyday import everyday_actions
from gambol.text.nearest import Embed, directions, nearest

log = logging.getLogger(__name__)

_FILE = "topics.safetensors"
_MOST_LANDMARKS = 512
_LARGEST_BYTE = 127
# Likeness runs from that of two training texts at random, at 0, to a text's with itself, at 1.
_FAR_BELOW, _KNOWN_ABOVE = 0.25, 0.55
_SUGGESTIONS = 3


def write_topics(folder: Path, vectors: Floats, base: Path | None = None, sure: int = 0) -> None:
    """Keep the last `sure` of the [N, width] directions, then each time the farthest one left."""
    usual = np.square(vectors.mean(0)).sum(keepdims=True)
    if base:
        landmarks, usual = _read(base)
        vectors = np.concatenate([landmarks, vectors])
    kept = list(vectors[len(vectors) - sure :])
    likeness = (vectors @ vectors[len(vectors) - sure :].T).max(1, initial=-np.inf)
    for _ in range(min(_MOST_LANDMARKS, len(vectors) - sure)):
        kept.append(vectors[likeness.argmin()])
        likeness = np.maximum(likeness, vectors @ kept[-1])
    rounded = np.rint(kept / np.abs(kept).max(1, keepdims=True) * _LARGEST_BYTE)
    folder.mkdir(parents=True)
    save_file({"landmarks": rounded.astype(np.int8), "usual": usual}, folder / _FILE)


def _read(folder: Path) -> tuple[Floats, Floats]:
    stored = load_file(folder / _FILE)
    landmarks = stored["landmarks"].astype(np.float32)
    return landmarks / np.linalg.norm(landmarks, axis=1, keepdims=True), stored["usual"]


class Topics:
    def __init__(self, folder: Path, embed: Embed) -> None:
        (self._landmarks, self._usual), self._embed = _read(folder), embed

    def warn_if_far(self, prompts: Sequence[str]) -> None:
        """One notice, for the farthest prompt."""
        vectors = directions(prompts, self._embed)
        likeness = self._likeness(vectors)
        if likeness[place := int(likeness.argmin())] >= _FAR_BELOW:
            return
        actions, keys = self._known_actions
        near = [actions[n] for n in nearest(vectors[place, None], keys, _SUGGESTIONS)[0]]
        log.warning(
            "%.80r is far from what the model was trained on.%s",
            prompts[place],
            f" The nearest actions that it knows: {', '.join(near)}." if near else "",
        )

    def _likeness(self, vectors: Floats) -> Floats:
        gap = np.maximum(1 - self._usual, 1e-6)
        return ((vectors @ self._landmarks.T).max(1) - self._usual) / gap

    @cached_property
    def _known_actions(self) -> tuple[list[str], Floats]:
        actions = np.array([action.name for action in everyday_actions()])
        keys = directions(actions.tolist(), self._embed)
        known = self._likeness(keys) > _KNOWN_ABOVE
        return actions[known].tolist(), keys[known]
