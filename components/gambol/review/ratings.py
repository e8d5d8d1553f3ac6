"""The workspace's imported ratings: one file for each study, in data/ratings."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import FileLock

from gambol.errors import InputError
from gambol.review.scales import scale_of
from gambol.versioned import read_versioned, write_versioned

FORMAT = 1
RATINGS = Path("data/ratings")


@dataclass(frozen=True)
class Assignment:
    """One row of one rater's sheet."""

    rater: str
    item: str
    """The key of a scene text, or of a motion."""
    system: str | None = None
    """What made the motion."""


Ratings = Mapping[Assignment, str]
"""The name of each grade that was given."""


def ratings_lock(root: Path) -> FileLock:
    """Held from reading ratings to writing them, so that studios and imports lose none."""
    return FileLock(root / ".gambol" / "ratings.lock")


def rated_studies(root: Path) -> list[str]:
    patterns = ("scenes.json", "motions-*.json")
    return [path.stem for each in patterns for path in sorted((root / RATINGS).glob(each))]


def read_ratings(root: Path, study: str) -> dict[Assignment, str]:
    path = root / RATINGS / f"{study}.json"
    if not path.exists():
        return {}
    fields, names = read_versioned(path, FORMAT), scale_of(study).names
    try:
        return {
            Assignment(row["rater"], row["item"], row["system"]): names[names.index(row["rating"])]
            for row in fields["ratings"]
        }
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{path} is damaged. Restore it from git, or delete it and import the sheets again."
        ) from error


def write_ratings(root: Path, study: str, ratings: Ratings) -> None:
    """The same ratings give the same bytes, so that importing them again reruns no stage."""
    ordered = sorted(ratings, key=lambda each: (each.rater, each.item))
    rows = [asdict(each) | {"rating": ratings[each]} for each in ordered]
    write_versioned(root / RATINGS / f"{study}.json", FORMAT, ratings=rows)


def rate(root: Path, study: str, assignment: Assignment, grade: str | None) -> None:
    """Store one rating beside the others. None takes it back."""
    with ratings_lock(root):
        ratings = read_ratings(root, study) | {assignment: grade}
        write_ratings(root, study, {each: name for each, name in ratings.items() if name})
