"""The gap between two models' figures, with its paired interval, and what it means for promotion.

Reports that share a `pairing` resampled the same recordings in the same order. So the spread of
their resamples' differences is a paired bootstrap.
"""

from collections.abc import Mapping, Sequence
from statistics import pstdev
from typing import Any, NamedTuple

from gambol.errors import InputError
from gambol.metric_names import METRICS

Report = Mapping[str, Any]
Z95 = 1.96
_HIGHER_IS_BETTER = ("r_at_1", "r_at_2", "r_at_3", "diversity", "multimodality")
_LOWER_IS_BETTER = ("fid", "mm_dist", "skating", "floating_mm")


class Gap(NamedTuple):
    mean: float
    ci95: float


def paired_gap(old: Report, new: Report, row: str, metric: str) -> Gap | None:
    """`new` less `old`. None unless both were scored on the same draws."""
    resamples = [each.get("resamples", {}).get(row, {}).get(metric) for each in (old, new)]
    if not all(resamples) or old["pairing"] != new["pairing"]:
        return None
    before, after = (each["scores"][row][metric]["mean"] for each in (old, new))
    return Gap(after - before, Z95 * pstdev(b - a for a, b in zip(*resamples, strict=True)))


def without_resamples(report: Report) -> dict[str, Any]:
    return {key: value for key, value in report.items() if key not in ("pairing", "resamples")}


def check_metrics(metrics: Sequence[str]) -> None:
    known = (*_HIGHER_IS_BETTER, *_LOWER_IS_BETTER)
    if wrong := [each for each in metrics if each.rpartition(".")[2] not in known]:
        raise InputError(
            f"{wrong[0]!r} cannot hold a bundle back. Choose from {', '.join(known)}, alone or "
            "after a model's name, as in act.fid."
        )


def objections(
    current: Mapping[str, Report], new: Mapping[str, Report], metrics: Sequence[str]
) -> list[str]:
    """Why the new bundle must not take the current one's place, from each model's report."""
    found = [f"It has no {model} model." for model in current if model not in new]
    if not current:
        found.append("The current bundle has no model that can be scored on this data.")
    for named, _, metric in (each.rpartition(".") for each in metrics):
        label, digits = METRICS[metric]
        if named and named not in current:
            found.append(f"The current bundle has no {named} model to compare {label} with.")
        for model in (each for each in current if each in new and named in ("", each)):
            gap = paired_gap(current[model], new[model], model, metric)
            if gap is None:
                found.append(f"{model}'s {label} cannot be scored on val.")
            elif (gap.mean if metric in _LOWER_IS_BETTER else -gap.mean) > gap.ci95:
                change = f"{gap.mean:+.{digits}f} ± {gap.ci95:.{digits}f}"
                found.append(f"{model}'s {label} on val is worse: {change}.")
    return found
