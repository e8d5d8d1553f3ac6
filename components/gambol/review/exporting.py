"""Writing each rater's folder: a sheet, a page and the previews."""

import random
import shutil
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from gambol.errors import InputError
from gambol.files import written_whole
from gambol.review.dealing import DEALT, deal, record_deal, row_id
from gambol.review.page import rater_page
from gambol.review.previews import SUFFIX, write_previews
from gambol.review.ratings import RATINGS, Assignment, read_ratings
from gambol.review.scales import Scale, scale_of
from gambol.review.studies import Item, Study
from gambol.tables import write_table


@dataclass(frozen=True, kw_only=True)
class Dealing:
    raters: int
    each: int
    """The rows of a sheet."""
    overlap: float
    seed: int
    suffix: str


def check_free(root: Path, out: Path) -> None:
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(
            f"{out} is in use, and sheets that may hold ratings are never overwritten. Name a new "
            "folder."
        )
    for own in ("artifacts", RATINGS, DEALT):
        if out.resolve().is_relative_to((root / own).resolve()):
            raise InputError(f"{out} is in {own}, which Gambol writes. Name a folder elsewhere.")


def export_sheets(root: Path, out: Path, study: Study, dealing: Dealing) -> dict[str, Any]:
    """Deal the study into the new folder `out`, and record the deal in the workspace at `root`."""
    check_free(root, out)
    sheets = _deal_sheets(root, study, dealing)
    items = [item for sheet in sheets.values() for item in sheet.values()]
    with written_whole(out.resolve()) as draft, TemporaryDirectory(dir=draft.parent) as scratch:
        motions = {item.motion_key: item.motion for item in items}
        previews = {key: Path(scratch, key + SUFFIX) for key in motions}
        write_previews({previews[key]: motion() for key, motion in motions.items()})
        for rater, sheet in sheets.items():
            path = draft / rater / f"{rater}{dealing.suffix}"
            _write_folder(path, scale_of(study.name), sheet, previews)
        check_free(root, out)  # Drawing takes minutes.
        record_deal(root, study.name, (each for sheet in sheets.values() for each in sheet))
    copies = Counter(item.key for item in items)
    return {
        "study": study.name,
        "path": str(out),
        "raters": len(sheets),
        "each": len(items) // len(sheets),
        "items": len(copies),
        "shared": sum(count > 1 for count in copies.values()),
    }


def _deal_sheets(root: Path, study: Study, dealing: Dealing) -> dict[str, dict[Assignment, Item]]:
    rng = random.Random(dealing.seed)
    groups = rng.sample(study.groups, len(study.groups))
    rated = {each.item for each in read_ratings(root, study.name)}
    groups.sort(key=lambda group: group[0].key in rated)  # A later round takes new ones first.
    each = max(1, dealing.each // len(groups[0]))
    sheets = {}
    for rater, hand in deal(groups, dealing.raters, each, dealing.overlap, rng).items():
        sheet = {Assignment(rater, i.key, i.system): i for group in hand for i in group}
        # Ids are hashes, so their order is a shuffle that no seed gives away.
        sheets[rater] = {each: sheet[each] for each in sorted(sheet, key=row_id)}
    return sheets


def _write_folder(
    path: Path, scale: Scale, sheet: Mapping[Assignment, Item], previews: Mapping[str, Path]
) -> None:
    (path.parent / "previews").mkdir(parents=True)
    rows = []
    for number, (assignment, item) in enumerate(sheet.items(), start=1):
        preview = f"previews/{number:03}{SUFFIX}"
        shutil.copyfile(previews[item.motion_key], path.parent / preview)
        row = {"number": str(number), **item.texts, "rating": ""}
        rows.append(row | {"preview": preview, "id": row_id(assignment)})
    write_table(path, list(rows[0]), [list(row.values()) for row in rows], {"rating": scale.names})
    (path.parent / "index.html").write_text(rater_page(path.name, scale, rows), "utf-8")
