"""The loss curves that a bundle's parts carry."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gambol.files import read_json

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
    """Any in a part.json, so that a researcher's generator can show its own too."""
    curves = []
    for path in sorted(bundle.rglob("part.json")):
        part, fields = path.parent.relative_to(bundle).as_posix(), read_json(path)
        for key, points in fields.items() if isinstance(fields, dict) else ():
            if key.endswith("curve") and _is_a_curve(points):
                words = [part.removeprefix("models/"), key.removesuffix("curve").strip("_")]
                steps, losses = np.array([(p["step"], p["loss"]) for p in points], float).T
                curves.append(_curve(", ".join(filter(None, words)), steps, losses))
    return curves


def _is_a_curve(points: object) -> bool:
    if not (isinstance(points, list) and points):
        return False
    return all(isinstance(point, dict) and {"step", "loss"} <= point.keys() for point in points)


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
