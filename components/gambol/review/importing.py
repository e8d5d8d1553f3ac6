"""Reading filled sheets into the workspace's ratings."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from gambol.errors import InputError
from gambol.motion.limits import one_of
from gambol.review.dealing import DEALT, read_deals
from gambol.review.ratings import Assignment, ratings_lock, read_ratings, write_ratings
from gambol.review.scales import scale_of
from gambol.tables import OTHER_SPREADSHEETS, SUFFIXES, Row, read_table

log = logging.getLogger(__name__)

WITHDRAW = "withdraw"
_COLUMNS = {"id": ["id"], "rating": ["rating", "ratings", "score", "grade", "answer"]}
# Excel's "Unicode Text" is a .txt. Other spreadsheets are taken so that they are refused aloud.
_SHEETS = (*SUFFIXES, ".txt", *OTHER_SPREADSHEETS)
_FAULTS_NAMED = 5


@dataclass(frozen=True)
class _Answer:
    grade: str
    """A grade's name, `WITHDRAW`, or empty for a blank cell."""
    row: Row


def import_sheets(root: Path, paths: Sequence[Path]) -> dict[str, dict[str, int]]:
    """Store all the sheets' ratings or none, and count what became of each study's rows."""
    studies = _read_answers(_sheets_in(paths), read_deals(root))
    if not any(answer.grade for answers in studies.values() for answer in answers.values()):
        names = ", ".join(map(str, paths))
        raise InputError(f"There is no rating in {names}. Fill in the rating column, and save.")
    with ratings_lock(root):
        stored = {study: read_ratings(root, study) for study in studies}
        counts = {study: _merge(studies[study], stored[study]) for study in studies}
        for study, count in counts.items():
            if count["new"] or count["changed"] or count["withdrawn"]:
                write_ratings(root, study, stored[study])
    return counts


def _merge(answers: Mapping[Assignment, _Answer], ratings: dict[Assignment, str]) -> dict[str, int]:
    counts = Counter(new=0, changed=0, unchanged=0, withdrawn=0, blank=0)
    # A blank erases nothing, or an unfilled copy of a sheet would undo a rater's work.
    if kept := [a.row for each, a in answers.items() if not a.grade and each in ratings]:
        log.warning(
            "Blank cells that keep their earlier ratings: %d, the first at %s. To take a rating "
            "back, type %r.",
            len(kept),
            kept[0].place("rating"),
            WITHDRAW,
        )
    for assignment, answer in answers.items():
        earlier = ratings.get(assignment)
        if not answer.grade:
            counts["blank"] += 1
        elif answer.grade == WITHDRAW:
            counts["withdrawn" if ratings.pop(assignment, None) else "blank"] += 1
        else:
            counts[{None: "new", answer.grade: "unchanged"}.get(earlier, "changed")] += 1
            ratings[assignment] = answer.grade
    return dict(counts)


def _sheets_in(paths: Sequence[Path]) -> Iterator[Path]:
    for path in paths:
        if not path.is_dir():
            yield path
            continue
        sheets = [
            file
            for file in sorted(path.rglob("*"))
            if file.suffix.lower() in _SHEETS
            # Spreadsheets' lock files, and what macOS adds to an archive.
            and not any(part.startswith((".", "~$")) for part in file.relative_to(path).parts)
        ]
        if not sheets:
            raise InputError(f"{path} holds no {one_of(SUFFIXES)} file. Name the filled sheets.")
        yield from sheets


def _read_answers(
    sheets: Iterator[Path], dealt: Mapping[str, tuple[str, Assignment]]
) -> dict[str, dict[Assignment, _Answer]]:
    studies: dict[str, dict[Assignment, _Answer]] = defaultdict(dict)
    faults = []
    for path in sheets:
        seen: dict[str, Row] = {}
        for row in read_table(path, _COLUMNS):
            name = row["id"].lower()
            if name in seen:
                faults.append(
                    f"{row.place('id')}: {name} is in row {seen[name].number} too. Delete one."
                )
            elif name in dealt:
                seen[name], (study, assignment) = row, dealt[name]
                try:
                    _add_answer(studies[study], assignment, _Answer(_grade(row, study), row))
                except InputError as fault:
                    faults.append(str(fault))
            elif row["rating"]:
                faults.append(
                    f"{row.place('id')}: {row['id'][:40]!r} is no id in {DEALT}. Restore it from "
                    "the rater's page, or import where the sheet was exported."
                )
    if faults:
        more = f" Faults in all: {len(faults)}." if len(faults) > _FAULTS_NAMED else ""
        raise InputError(f"{' '.join(faults[:_FAULTS_NAMED])}{more} Nothing was imported.")
    return studies


def _grade(row: Row, study: str) -> str:
    typed, scale = row["rating"], scale_of(study)
    if typed.casefold() in ("", WITHDRAW):
        return typed.casefold()
    if grade := scale.read(typed):
        return grade
    grades = one_of(f"{grade.name} ({grade.number})" for grade in scale.grades)
    raise InputError(
        f"{row.place('rating')}: {typed[:40]!r} is no rating. Type {grades}, or leave it blank."
    )


def _add_answer(
    answers: dict[Assignment, _Answer], assignment: Assignment, answer: _Answer
) -> None:
    other = answers.get(assignment)
    if other is None or not other.grade:
        answers[assignment] = answer
    elif answer.grade not in ("", other.grade):
        raise InputError(
            f"{answer.row.place('rating')} says {answer.grade}, but {other.row.place('rating')} "
            f"says {other.grade} for the same id. Import only the sheet that is right."
        )
