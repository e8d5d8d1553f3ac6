"""The page that a rater keeps open beside the sheet: instructions, then each row's preview."""

from collections.abc import Mapping, Sequence
from html import escape

from gambol.review.previews import SIZE
from gambol.review.scales import Scale

_STYLE = """
body { font: 16px/1.4 system-ui, sans-serif; max-width: 50rem; margin: 2rem auto; padding: 0 1rem }
article { display: flex; gap: 1.5rem; align-items: center; border-top: 1px solid #ccc }
img { margin: .75rem 0 }
small { color: #666 }
"""


def rater_page(sheet_name: str, scale: Scale, rows: Sequence[Mapping[str, str]]) -> str:
    grades = "".join(
        f"<li><b>{grade.name}</b> (or {grade.name[0]}, or {grade.number}): {grade.meaning}</li>"
        for grade in scale.grades
    )
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>{escape(sheet_name)}</title>
<style>{_STYLE}</style>
<h1>{scale.question}</h1>
<p>Open <b>{escape(sheet_name)}</b> from this folder. For each row, read the text, watch the motion
with the same number below, and put one of these in the <b>rating</b> column:</p>
<ul>{grades}</ul>
<p>Work alone. Leave the cell blank if you cannot tell, and leave the <b>id</b> column as it is.
Save the sheet as .xlsx or .csv, and send back only that file.</p>
<p>The figure's left side is orange, and its right side is blue.</p>
{"".join(map(_article, rows))}</html>
"""


def _article(row: Mapping[str, str]) -> str:
    cells = {column: escape(text) for column, text in row.items()}
    texts = "".join(
        f"<p><b>{column.title()}:</b> {cells[column]}</p>"
        for column in ("scene", "action")
        if column in cells
    )
    return (
        f'<article><img src="{cells["preview"]}" width="{SIZE}" height="{SIZE}" loading="lazy" '
        f'alt="Motion {cells["number"]}"><div><h2>{cells["number"]}</h2>{texts}'
        f"<small>{cells['id']}</small></div></article>\n"
    )
