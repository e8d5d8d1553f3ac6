"""The loss curves in a part.json. A researcher's generator may put its own there too."""

from typing import Any

Points = list[tuple[int, float]]


def curves_in(part: str, fields: Any) -> dict[str, Points]:
    """Each curve's steps and losses, by a name such as `controller, codec`."""
    curves = {}
    for key, points in fields.items() if isinstance(fields, dict) else ():
        if key.endswith("curve") and _is_a_curve(points):
            words = [part.removeprefix("models/"), key.removesuffix("curve").strip("_")]
            curves[", ".join(filter(None, words))] = [(p["step"], p["loss"]) for p in points]
    return curves


def _is_a_curve(points: object) -> bool:
    if not (isinstance(points, list) and points):
        return False
    return all(isinstance(point, dict) and {"step", "loss"} <= point.keys() for point in points)
