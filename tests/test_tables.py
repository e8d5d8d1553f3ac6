import csv
import datetime
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook, load_workbook

from gambol.errors import InputError
from gambol.tables import read_table, write_table

COLUMNS = {"clip": ["clip", "file name"], "caption": ["caption", "text"]}
EXPECTED = [("007975", "waves, then sits; at a café"), ("b", "runs")]
FORMULAS = ["=1+1", "+1", "-2", "@SUM(A1)", "'=quoted", "#N/A"]


def pairs(path):
    return [(row["clip"], row["caption"]) for row in read_table(path, COLUMNS)]


def saved(folder, text, encoding="utf-8"):
    (folder / "table.csv").write_bytes(text.encode(encoding))
    return folder / "table.csv"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        'clip,caption\n007975,"waves, then sits; at a café"\nb,runs',
        'sep=;\r\nclip;caption\r\n007975;"waves, then sits; at a café"\r\nb;runs\r\n',
        "Text\tnote\tFile_Name\rwaves, then sits; at a café\t\t007975\rruns\tx\tb\r",
        'Clips, round 1;;\n;;\n\n CLIP ; Caption ;\n 007975 ; "waves, then sits; at a café" ;\n'
        ";;\nb;runs\n;;stray note\n",
    ],
)
def test_every_way_of_saving_reads_the_same(tmp_path, text, encoding):
    assert pairs(saved(tmp_path, text, encoding)) == EXPECTED


def test_one_column_keeps_its_commas_and_optional_columns_are_blank(tmp_path):
    path = saved(tmp_path, 'caption\nwalks, then sits\n"runs; stops"\n')
    rows = read_table(path, COLUMNS, optional=["clip"])
    assert [(r["clip"], r["caption"]) for r in rows] == [
        ("", "walks, then sits"),
        ("", "runs; stops"),
    ]


def test_a_place_is_the_cell_that_a_spreadsheet_shows(tmp_path):
    path = saved(tmp_path, 'Title\n\nnote,clip,Text\n"two\nlines",a,b\n\n,c,d\n')
    assert read_table(path, COLUMNS)[1].place("caption") == f"{path}, row 6, column C (Text)"


def test_a_workbook_is_read_from_the_worksheet_with_the_header(tmp_path):
    book, path = Workbook(), tmp_path / "table.xlsx"
    book.active.append(["Notes"])
    sheet = book.create_sheet("Clips")
    for row in (["Title"], [], ["Text", "Clip"], [datetime.date(2024, 3, 5), 7975.0], [" a ", 0]):
        sheet.append(row)
    book.save(path)
    assert pairs(path) == [("7975", "2024-03-05 00:00:00"), ("0", "a")]
    assert read_table(path, COLUMNS)[0].place("clip").endswith("'Clips', row 4, column B (Clip)")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no column named 'clip'"),
        ("clip,words\na,b", "no column named 'caption' or 'text'"),
        ("clip,caption,Caption\na,b,c", "column B .* same name"),
        ("clip,caption\na,walks, then sits", "row 2 has more cells"),
        ('clip,caption\na,b\nc,"walks\nd,runs\n', "row 3 has a quote"),
    ],
)
def test_a_doubtful_table_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_table(saved(tmp_path, text), COLUMNS)


def test_other_files_and_oversized_ones_are_refused(tmp_path):
    (tmp_path / "text.xlsx").write_text("clip,caption")
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(51_000_000)
    with zipfile.ZipFile(tmp_path / "big.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as file:
        file.write(tmp_path / "big.csv", "sheet.xml")
    refusals = {"text.xlsx": "not a workbook", "a.ods": "Save it as", "gone.csv": "no file"}
    for name, message in (refusals | {"big.csv": "51 MB", "big.xlsx": "51 MB"}).items():
        with pytest.raises(InputError, match=message):
            read_table(tmp_path / name, COLUMNS)


def test_written_cells_are_no_formulas(tmp_path):
    for name in ("table.xlsx", "table.csv"):
        write_table(tmp_path / name, ["clip", "caption"], [["007", text] for text in FORMULAS])
        assert pairs(tmp_path / name) == [("007", text) for text in FORMULAS]
    cells = load_workbook(tmp_path / "table.xlsx").active["B"][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in FORMULAS]
    lines = csv.reader((tmp_path / "table.csv").read_text("utf-8-sig").splitlines())
    assert not any(cell.startswith(tuple("=+-@")) for line in lines for cell in line)


cells = st.text("ab ,;\t\n\"'=-é走0", max_size=8).map(str.strip)


@given(st.lists(st.tuples(cells.filter(bool), cells)), st.sampled_from(["csv", "tsv", "xlsx"]))
def test_what_is_written_reads_back(tmp_path_factory, rows, suffix):
    path = tmp_path_factory.mktemp("table") / f"table.{suffix}"
    write_table(path, ["clip", "caption"], rows)
    assert pairs(path) == rows
