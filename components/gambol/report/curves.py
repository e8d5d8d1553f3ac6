"""The loss curves that a bundle's parts carry."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gambol.files import read_json
from gambol.loss_curves import curves_in

_MOST_POINTS = 300


@dataclass(frozen=True)
class Curve:
    name: str
    steps: int
    first: float
    last: float
    low: float
    high: float
    is_logarithmic: bool
    points: str
    """An SVG polyline's, in a box of 100 by 100."""


def loss_curves(bundle: Path) -> list[Curve]:
    return [
        _curve(name, *np.array(points, float).T)
        for path in sorted(bundle.rglob("part.json"))
        for name, points in curves_in(
            path.parent.relative_to(bundle).as_posix(), read_json(path)
        ).items()
    ]


def _curve(name: str, steps: np.ndarray, losses: np.ndarray) -> Curve:
    groups = np.array_split(np.arange(len(steps)), min(len(steps), _MOST_POINTS))
    at, means = np.array([(steps[group[-1]], losses[group].mean()) for group in groups]).T
    is_logarithmic = bool(means.min() > 0 and means.max() > 10 * means.min())
    heights = np.log(means) if is_logarithmic else means
    x, y = 100 * at / max(1, at[-1]), 100 * (heights.max() - heights) / (np.ptp(heights) or 1)
    # A line through one point twice is drawn as a dot.
    points = [f"{a:.1f},{b:.1f}" for a, b in zip(x, y, strict=True)] * (1 + (len(x) == 1))
    ends = (losses[0], losses[-1], means.min(), means.max())
    return Curve(name, int(steps[-1]), *ends, is_logarithmic, " ".join(points))
