"""One source's figures over all passes, with their intervals."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gambol.data.layout import original_of
from gambol.evaluation import metrics
from gambol.evaluation.feet import floating_mm, skating_ratio
from gambol.gaps import Z95
from gambol.motion.features import features_to_joints
from gambol.motion.skeleton import Floats, Skeleton

_DRAWS = 200
Figure = dict[str, float]


class Scores:
    """Each figure has a `mean` and `ci95`, and with several passes `ci95_passes`.

    `ci95` is the half-width from a bootstrap over clips, each with its mirror. `ci95_passes` is
    what papers print; it leaves out the luck of which clips are in the split, and is far smaller.
    """

    def __init__(self, skeleton: Skeleton, pool: int, seed: int) -> None:
        self._skeleton, self._pool, self._seed = skeleton, pool, seed
        self._values: dict[str, list[tuple[Sequence[str], NDArray, NDArray]]] = defaultdict(list)
        self._embeddings: list[tuple[Sequence[str], Floats, Floats]] = []
        self.resamples: dict[str, list[float]] = {}
        """Each figure's bootstrap, once `figures` has run. `gambol.gaps` pairs two of them."""

    def add_values(
        self, name: str, clips: Sequence[str], values: Sequence | NDArray, weights: ArrayLike = 1
    ) -> None:
        """One pass of a figure that is a weighted mean of one value for each sample."""
        self._values[name].append(
            (clips, np.array(values, float), np.full(len(clips), weights, float))
        )

    def add_matching(
        self, clips: Sequence[str], texts: Floats, real: Floats, motions: Floats
    ) -> None:
        self.add_retrieval(clips, texts, motions)
        self.add_embeddings(clips, real, motions)

    def add_retrieval(self, clips: Sequence[str], texts: Floats, motions: Floats) -> None:
        ranks = metrics.retrieval_ranks(texts, motions, self._pool)
        for top in (1, 2, 3):
            self.add_values(f"r_at_{top}", clips, ranks < top)
        self.add_values("mm_dist", clips, np.linalg.norm(texts - motions, axis=1))

    def add_embeddings(self, clips: Sequence[str], real: Floats, motions: Floats) -> None:
        """One pass of FID and Diversity."""
        self._embeddings.append((clips, real, motions))

    def add_feet(self, clips: Sequence[str], motions: Sequence[Floats]) -> None:
        skeleton, values = self._skeleton, []
        for features in motions:
            joints = features_to_joints(features, skeleton)
            values.append((skating_ratio(joints, skeleton, skeleton.fps), floating_mm(joints)))
        for name, column in zip(("skating", "floating_mm"), np.transpose(values), strict=True):
            self.add_values(name, clips, column, [len(features) for features in motions])

    def add_multimodality(self, clips: Sequence[str], repeats: Floats) -> None:
        rng = np.random.default_rng([self._seed, len(self._embeddings)])
        by_text = repeats.reshape(-1, metrics.MULTIMODALITY_REPEATS, repeats.shape[1])
        values = [metrics.multimodality(embeddings, rng) for embeddings in by_text]
        self.add_values("multimodality", clips[: len(values)], values)

    def figures(self) -> dict[str, Figure]:
        figures = {name: self._mean_figure(name) for name in self._values}
        return figures | (self._set_figures() if self._embeddings else {})

    def _mean_figure(self, name: str) -> Figure:
        passes = self._values[name]
        groups = _groups([clip for clips, _, _ in passes for clip in clips])
        values, weights = (np.concatenate([each[i] for each in passes]) for i in (1, 2))
        totals, sizes = np.bincount(groups, values * weights), np.bincount(groups, weights)
        draws = np.random.default_rng(self._seed).integers(len(sizes), size=(_DRAWS, len(sizes)))
        by_pass = [np.average(values, weights=weights) for _, values, weights in passes]
        return self._figure(name, by_pass, totals[draws].sum(1) / sizes[draws].sum(1))

    def _set_figures(self) -> dict[str, Figure]:
        rng = np.random.default_rng(self._seed)

        def measure(real: Floats, motions: Floats) -> NDArray:
            return np.array(
                [metrics.frechet_distance(real, motions), metrics.diversity(motions, rng)]
            )

        by_pass, deviations = [], []
        for clips, real, motions in self._embeddings:
            by_pass.append(measure(real, motions))
            groups = _groups(clips)
            for _ in range(-(-_DRAWS // len(self._embeddings))):
                count = groups.max() + 1
                copies = np.bincount(rng.integers(count, size=count), minlength=count)[groups]
                rows = np.arange(len(groups)).repeat(copies)
                if len(rows) > 1:
                    deviations.append(measure(real[rows], motions[rows]) - by_pass[-1])
        return {
            name: self._figure(name, np.array(by_pass)[:, column], np.array(deviations)[:, column])
            for column, name in enumerate(("fid", "diversity"))
        }

    def _figure(self, name: str, by_pass: Sequence[float] | NDArray, resampled: NDArray) -> Figure:
        self.resamples[name] = resampled.round(5).tolist()
        figure = {"mean": np.mean(by_pass), "ci95": Z95 * resampled.std()}
        if len(by_pass) > 1:
            figure["ci95_passes"] = Z95 * np.std(by_pass) / np.sqrt(len(by_pass))
        return {key: round(float(value), 5) for key, value in figure.items()}


def _groups(clips: Sequence[str]) -> NDArray[np.integer]:
    return np.unique([original_of(clip) for clip in clips], return_inverse=True)[1]
