"""Tables as spreadsheets save them: CSV, TSV and xlsx."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import dropwhile, islice, zip_longest
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from gambol.errors import InputError
from gambol.files import read_text, written_whole

SUFFIXES = (".csv", ".tsv", ".xlsx")
OTHER_SPREADSHEETS = (".xls", ".xlsb", ".ods", ".numbers")
MAX_MEGABYTES = 50
"""Of a text file, or of a workbook once it is unpacked."""

_HEADER_WITHIN_ROWS = 50
_EXCEL_ROWS, _MAX_COLUMNS = 2**20, 256
# The first occurs in no text, so that a table of one column keeps its commas.
_SEPARATORS = "\x1f,;\t"
_EVEN_SHARE = 0.9
_END = "\x1e"
_FORMULA = re.compile(r"'*[=+\-@]")

Columns = Mapping[str, Sequence[str]]
Lines = list[tuple[int, Sequence[Any]]]
"""The rows that are not empty, each with the number that a spreadsheet shows for it."""


@dataclass(frozen=True)
class Row:
    source: str
    number: int
    _texts: Mapping[str, str]
    _columns: Mapping[str, str]

    def __getitem__(self, field: str) -> str:
        """The cell's text, unpadded. Empty for a blank cell, or an optional column left out."""
        return self._texts[field]

    def place(self, field: str) -> str:
        """Such as `sheet.csv, row 7, column C (rating)`."""
        column = f", column {self._columns[field]}" if field in self._columns else ""
        return f"{self.source}, row {self.number}{column}"


def read_table(path: Path, columns: Columns, optional: Collection[str] = ()) -> list[Row]:
    """The rows below the header, but for those whose wanted cells are all blank.

    Args:
        columns: Each field's header names, the preferred first. Case, spacing and punctuation
            do not count. Every worksheet that has the header is read.
        optional: The fields whose column may be left out.
    """
    sheets, is_workbook = _sheets(path, columns), path.suffix.lower() == ".xlsx"
    headers = {source: _header(lines, columns) for source, lines in sheets.items()}
    required = set(columns) - set(optional)
    usable = [source for source, (_, found) in headers.items() if found and required <= set(found)]
    if not usable:
        found = max((found for _, found in headers.values()), key=len, default={})
        lacking = [field for field in columns if field in required and field not in found]
        names = ", nor one named ".join(
            " or ".join(map(repr, columns[f])) for f in lacking or columns
        )
        raise InputError(f"{path} has no column named {names}. Name it in a header row.")
    return [
        row
        for source in usable
        for row in _rows(source, sheets[source][headers[source][0] :], columns, not is_workbook)
    ]


def read_prose(path: Path) -> list[str]:
    """The column named `text`, or else each worksheet's wordiest, below any header or title."""
    columns = {"text": ("text",)}
    texts: list[str] = []
    for lines in _sheets(path, columns).values():
        first, found = _header(lines, columns)
        rows = [[_text(cell) for cell in cells] for _, cells in lines[first + bool(found) :]]
        sizes = [sum(map(len, column)) for column in zip_longest(*rows, fillvalue="")]
        column = found.get("text", max(range(len(sizes)), key=sizes.__getitem__, default=0))
        cells = [row[column] for row in rows if column < len(row)]
        # A header by another name is a single word.
        texts += cells if found else dropwhile(lambda cell: len(cell.split()) < 2, cells)
    return texts


def _sheets(path: Path, columns: Columns) -> dict[str, Lines]:
    if path.suffix.lower() in OTHER_SPREADSHEETS:
        raise InputError(f"{path} cannot be read. Save it as .xlsx or .csv.")
    if not path.is_file():
        raise InputError(f"There is no file at {path}.")
    _check_size(path, path.stat().st_size)
    if path.suffix.lower() == ".xlsx":
        return _worksheets(path)
    return {str(path): _text_lines(path, columns)}


def write_table(
    path: Path,
    header: Sequence[str],
    rows: Iterable[Sequence[str | float]],
    choices: Mapping[str, Sequence[str]] | None = None,
) -> None:
    """Write cells that stay text. In CSV, what looks like a formula gets a leading apostrophe.

    Args:
        choices: The drop-down list of a column, by its name. Only xlsx can show one.
    """
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(f"{path} must end in one of {', '.join(SUFFIXES)}.")
    lines = [[c.strip() if isinstance(c, str) else c for c in line] for line in (header, *rows)]
    with written_whole(path) as draft:
        if suffix == ".xlsx":
            _write_workbook(draft, [[*map(str, line)] for line in lines], choices or {})
            return
        # Without the byte order mark, Excel takes UTF-8 for the system's own encoding. Without
        # quotes, a spreadsheet that also splits at semicolons could find a formula inside a cell.
        with draft.open("w", encoding="utf-8-sig", newline="") as file:
            dialect = "excel" if suffix == ".csv" else "excel-tab"
            csv.writer(file, dialect, quoting=csv.QUOTE_ALL).writerows(
                [f"'{c}" if isinstance(c, str) and _FORMULA.match(c) else c for c in line]
                for line in lines
            )


def _rows(source: str, lines: Lines, columns: Columns, is_text: bool) -> Iterator[Row]:
    """`lines` starts with the header."""
    from openpyxl.utils import get_column_letter

    (header_number, header), *body = lines
    places, names = _places(header, columns), [_name(cell) for cell in header]
    labels = {f: f"{get_column_letter(n + 1)} ({_text(header[n])})" for f, n in places.items()}
    for field, place in places.items():
        if names.count(names[place]) > 1:
            raise InputError(
                f"{source}, row {header_number}: column {labels[field]} has the same name as "
                "another. Rename one."
            )
    for number, cells in body:
        if is_text and any(map(_text, cells[len(header) :])):
            raise InputError(
                f"{source}, row {number} has more cells than the header. Put quotes round a "
                "text that holds the separator, or name the extra column."
            )
        texts = {field: _text(cells[n]) if n < len(cells) else "" for field, n in places.items()}
        repeats_header = all(_name(texts[field]) == names[n] for field, n in places.items())
        if is_text:
            texts = {f: t.removeprefix("'") if _FORMULA.match(t) else t for f, t in texts.items()}
        if any(texts.values()) and not repeats_header:
            yield Row(source, number, dict.fromkeys(columns, "") | texts, labels)


def _header(lines: Lines, columns: Columns) -> tuple[int, dict[str, int]]:
    """The first of the lines that names the most fields, and where it has them."""
    candidates = (_places(cells, columns) for _, cells in lines[:_HEADER_WITHIN_ROWS])
    return max(enumerate(candidates), key=lambda each: len(each[1]), default=(0, {}))


def _places(cells: Sequence[Any], columns: Columns) -> dict[str, int]:
    names = [_name(cell) for cell in cells[:_MAX_COLUMNS]]
    return {
        field: names.index(name)
        for field, accepted in columns.items()
        for name in map(_name, reversed(accepted))
        if name in names
    }


def _name(cell: Any) -> str:
    return re.sub(r"[\W_]", "", _text(cell).casefold())


def _text(cell: Any) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None else str(cell).strip()


def _text_lines(path: Path, columns: Columns) -> Lines:
    text, separators = read_text(path), _SEPARATORS
    if stated := re.match(r'"?sep=(.)"?[,;\t ]*(\r\n?|\n)', text, re.IGNORECASE):
        text, separators = text[stated.end() :], stated[1]

    def split(separator: str) -> Iterator[tuple[int, Sequence[Any]]]:
        file = io.StringIO(f"{text}\n{_END}", newline="")
        records = enumerate(csv.reader(file, delimiter=separator, skipinitialspace=True), start=1)
        return ((number, cells) for number, cells in records if "".join(cells).strip(" \t"))

    def fit(separator: str) -> tuple[int, int]:
        lines = list(islice(split(separator), _HEADER_WITHIN_ROWS))
        index, found = _header(lines, columns)
        if found:
            return len(found), len(lines[index][1])
        # With no header, it is the separator that splits nearly every row alike.
        width, rows = Counter(len(cells) for _, cells in lines).most_common(1)[0]
        return 0, width if rows >= _EVEN_SHARE * (len(lines) - 2) else 0

    try:
        *lines, (last_number, last) = split(max(separators, key=fit))
    except csv.Error as error:
        raise InputError(
            f"{path} is not a table, or has a quote that is never closed. Save it as .csv or "
            ".xlsx from a spreadsheet."
        ) from error
    if last != [_END]:
        raise InputError(f"{path}, row {last_number} has a quote that is never closed. Close it.")
    return lines


def _worksheets(path: Path) -> dict[str, Lines]:
    from openpyxl import load_workbook

    sheets = {}
    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            _check_size(path, sum(entry.file_size for entry in ZipFile(file).infolist()))
            worksheets = load_workbook(file, read_only=True, data_only=True).worksheets
            for sheet in worksheets:
                source = f"{path}, sheet {sheet.title!r}" if len(worksheets) > 1 else str(path)
                rows = sheet.iter_rows(1, _EXCEL_ROWS, 1, _MAX_COLUMNS, values_only=True)
                sheets[source] = [
                    (number, cells)
                    for number, cells in enumerate(rows, start=1)
                    if cells.count(None) < len(cells)
                ]
    except InputError:
        raise
    except Exception as error:  # openpyxl lets through whatever its parsers raise.
        raise InputError(
            f"{path} is not a workbook, or is damaged or has a password. Save it again as .xlsx."
        ) from error
    return dict(sheets)


def _check_size(path: Path, size: int) -> None:
    if size > MAX_MEGABYTES * 1e6:
        raise InputError(
            f"{path} holds {size / 1e6:.0f} MB, and a table may hold {MAX_MEGABYTES}. Split it."
        )


def _write_workbook(
    path: Path, lines: Sequence[Sequence[str]], choices: Mapping[str, Sequence[str]]
) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Alignment, Font
    from openpyxl.worksheet.datavalidation import DataValidation

    book, wrapped = Workbook(), Alignment(wrap_text=True, vertical="top")
    sheet = book.active
    sheet.freeze_panes = "A2"
    for place, texts in enumerate(zip(*lines, strict=True), start=1):
        for number, text in enumerate(texts, start=1):
            cell = sheet.cell(number, place, ILLEGAL_CHARACTERS_RE.sub(" ", text))
            cell.data_type, cell.number_format, cell.alignment = "s", "@", wrapped
        title = sheet.cell(1, place)
        title.font, letter = Font(bold=True), title.column_letter
        sheet.column_dimensions[letter].width = min(60, max(14, *map(len, texts)) + 2)
        if texts[0] in choices:
            listed = DataValidation("list", formula1=f'"{",".join(choices[texts[0]])}"')
            listed.add(f"{letter}2:{letter}{max(2, len(texts))}")
            sheet.add_data_validation(listed)
    book.save(path)
