"""What the ratings of a study say."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from itertools import combinations
from statistics import fmean
from typing import Any

from gambol.review.agreement import ordinal_alpha
from gambol.review.ratings import Assignment, Ratings
from gambol.review.scales import UNREASONABLE, Scale


def summarise(ratings: Ratings, scale: Scale) -> dict[str, Any]:
    def tally(grades: Collection[str]) -> dict[str, Any]:
        counts = {name: Counter(grades)[name] for name in scale.names}
        rates = {name: count / len(grades) if grades else None for name, count in counts.items()}
        return {"ratings": len(grades), "counts": counts, "rates": rates}

    def tallies(key: Callable[[Assignment], str | None]) -> dict[str, Any]:
        return {name: tally(grades) for name, grades in _grouped(ratings, key).items()}

    items = _grouped(ratings, lambda each: each.item).values()
    shared = [[scale.names.index(grade) for grade in each] for each in items if len(each) > 1]
    alike = [fmean(a == b for a, b in combinations(ranks, 2)) for ranks in shared]
    return tally(ratings.values()) | {
        "items": len(items),
        "systems": tallies(lambda each: each.system),
        "raters": tallies(lambda each: each.rater),
        "agreement": {
            "items": len(shared),
            "observed": fmean(alike) if alike else None,
            "krippendorff_alpha": ordinal_alpha(shared),
        },
    }


def rejected(ratings: Ratings) -> set[str]:
    """The texts that half or more of their raters found unreasonable.

    A tie drops the text, since losing a good one costs less than training on a bad one.
    """
    items = _grouped(ratings, lambda each: each.item)
    return {key for key, grades in items.items() if 2 * grades.count(UNREASONABLE) >= len(grades)}


def describe_agreement(agreement: dict[str, Any]) -> str:
    if not agreement["items"]:
        return "Agreement is unknown: no item has two ratings."
    alpha = agreement["krippendorff_alpha"]
    return (
        f"Items with two or more ratings: {agreement['items']}. Pairs of raters agree on "
        f"{agreement['observed']:.0%}, and Krippendorff's alpha is "
        f"{'undefined, since no grade differs' if alpha is None else format(alpha, '.2f')}."
    )


def _grouped(ratings: Ratings, key: Callable[[Assignment], str | None]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for assignment, grade in ratings.items():
        if name := key(assignment):
            groups[name].append(grade)
    return dict(sorted(groups.items()))
