"""The commands and the stage, on a small workspace. All ratings here are synthetic."""

import csv
import datetime
import json
import re
import sys
from collections import Counter
from types import SimpleNamespace

import pytest
from openpyxl import load_workbook
from PIL import Image, ImageSequence
from typer.testing import CliRunner

from gambol.cli.review import review
from gambol.data.scenes import SceneText, read_scene_texts, write_scene_texts
from gambol.data.store import write_motions
from gambol.errors import InputError
from gambol.files import folder_hashes
from gambol.motion.motion import Motion
from gambol.review.previews import write_previews
from running import gambol

FORMULA = '=HYPERLINK("a") <script>'
TEXTS = [
    SceneText("007975", FORMULA, None, "a café door opens"),
    SceneText("007975", FORMULA, None, "a bell rings; loudly, twice"),
    SceneText("007975", "a person steps", (2, 6), "a puddle is ahead"),
    SceneText("b", "a person turns", None, "a dog barks"),
]
SCENES = [text.scene for text in TEXTS]
STAGE = [sys.executable, "-m", "gambol.stages.validation"]


@pytest.fixture
def motion(corpus):
    return Motion.from_features(corpus.motions[corpus.splits["train"][0]][:9], corpus.skeleton)


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch, motion):
    for folder in (".dvc", "profiles", "data/ratings"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "dvc.yaml").touch()
    (tmp_path / "params.yaml").write_text("systems: {think: true}")
    clips = [("007975", motion.features()), ("b", motion.features()[:2])]
    write_motions(tmp_path / "artifacts/motions", clips, motion.skeleton, synthetic=True)
    write_scene_texts(tmp_path / "artifacts/scene_texts", TEXTS)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def run(command):
    result = CliRunner().invoke(review, [*command.split(), "--json"], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def save(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([rows[0].keys(), *(row.values() for row in rows)])


def fill(path, ratings):
    """`ratings` are in the order of `TEXTS`."""
    save(path, [row | {"rating": ratings[SCENES.index(row["scene"])]} for row in rows_of(path)])


@pytest.fixture
def sheets(workspace):
    run("export out --raters 3 --format csv")
    return sorted(workspace.glob("out/*/*.csv"))


def test_a_rater_gets_texts_that_stay_text_and_previews_at_real_speed(workspace):
    result = run("export out --raters 2")
    assert (result["each"], result["items"], result["shared"]) == (4, 4, 4)
    folder = workspace / "out/rater-02"
    header, *cells = load_workbook(folder / "rater-02.xlsx").active
    rows = [{name.value: cell for name, cell in zip(header, row, strict=True)} for row in cells]
    assert [r["action"].data_type for r in rows if r["action"].value == FORMULA] == ["s", "s"]
    page = (folder / "index.html").read_text("utf-8")
    assert "<script>" not in page and "&lt;script&gt;" in page and "unreasonable" in page
    assert re.findall(r'src="(.*?)"', page) == [row["preview"].value for row in rows]
    (span,) = [row for row in rows if row["scene"].value == "a puddle is ahead"]
    with Image.open(folder / span["preview"].value) as preview:
        durations = [f.convert("RGB").info["duration"] for f in ImageSequence.Iterator(preview)]
    assert sum(durations) == 200  # Four frames at 20 fps.
    assert not any((workspace / "data/ratings").iterdir())


def test_an_export_is_seeded_overwrites_nothing_and_deals_unrated_texts_first(workspace):
    options = "--raters 1 --each 2 --format csv"
    run(f"export a {options}"), run(f"export b {options}")
    assert folder_hashes(workspace / "a") == folder_hashes(workspace / "b")
    for out, message in {"a": "never overwritten", "data/ratings/a": "elsewhere"}.items():
        with pytest.raises(InputError, match=message):
            run(f"export {out}")
    fill(workspace / "a/rater-01/rater-01.csv", "1111")
    run("import a"), run(f"export c {options}")
    dealt = [
        row["scene"] for out in "ac" for row in rows_of(workspace / out / "rater-01/rater-01.csv")
    ]
    assert sorted(dealt) == sorted(SCENES)


def test_importing_twice_counts_once_however_the_sheet_was_saved(workspace, sheets):
    fill(sheets[0], ["reasonable", "unreasonable", "reasonable", ""])
    first = run("import out")
    assert first["raters"]["rater-01"]["counts"] == {"reasonable": 2, "unreasonable": 1}
    assert (first["imported"]["new"], first["imported"]["blank"]) == (3, 9)
    stored = folder_hashes(workspace / "data")
    ids = {row["scene"]: row["id"].upper() for row in rows_of(sheets[0])}
    typed = [f"é; {r} ;{ids[s]}" for s, r in zip(SCENES, ["1,0", "NO", "R", ""], strict=True)]
    lines = ["My ratings;;", ";;", "Note; RATING ;Id", *typed[::-1], ";;"]
    (workspace / "out/mine.csv").write_bytes("\r\n".join(lines).encode("cp1252"))
    (workspace / "out/~$rater-01.xlsx").write_bytes(b"lock")
    assert run("import out out/mine.csv")["imported"]["unchanged"] == 3
    assert folder_hashes(workspace / "data") == stored


def test_a_corrected_sheet_replaces_ratings_and_a_blank_erases_none(sheets):
    fill(sheets[0], "1111"), run("import out")
    fill(sheets[0], ["0", "", "Withdraw", "1"])
    result = run("import out/rater-01")
    assert result["imported"] == {
        "new": 0,
        "changed": 1,
        "unchanged": 1,
        "withdrawn": 1,
        "blank": 1,
    }
    assert result["counts"] == {"reasonable": 2, "unreasonable": 1}


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        (3, "maybe", r"row 3, column D \(rating\): 'maybe'"),
        (3, 0.5, r"row 3, column D \(rating\): '0.5'"),
        (3, datetime.date(1900, 1, 1), r"row 3, column D \(rating\): '1900"),
        (5, 7975, r"row 3, column F \(id\): '7975' is no id"),
        (5, None, r"row 3, column F \(id\): '' is no id"),
        (5, "that of row 2", r"row 3, column F \(id\): .* is in row 2 too"),
    ],
)
def test_a_bad_cell_is_named_and_nothing_is_imported(workspace, column, value, message):
    run("export out --raters 2 --each 2")
    for path in sorted(workspace.glob("out/*/*.xlsx")):
        book = load_workbook(path)
        book.active["D2"], book.active["D3"] = True, 0.0
        book.save(path)
    book.active[3][column].value = book.active["F2"].value if value == "that of row 2" else value
    book.save(path)
    with pytest.raises(InputError, match=f"rater-02.xlsx, {message}"):
        run("import out")
    assert not any((workspace / "data/ratings").iterdir())
    assert run("import out/rater-01")["counts"] == {"reasonable": 1, "unreasonable": 1}


def test_unfilled_sheets_and_copies_that_differ_are_refused(workspace, sheets):
    with pytest.raises(InputError, match="no rating in out"):
        run("import out")
    fill(sheets[0], "1111")
    save(workspace / "copy.csv", rows_of(sheets[0]))
    fill(sheets[0], "1110")
    with pytest.raises(InputError, match=r"copy.csv, row \d.* says reasonable, but .*rater-01"):
        run("import out copy.csv")


def staged(workspace):
    warnings = gambol(workspace, command=STAGE).stderr
    folder = workspace / "artifacts/validation"
    return read_scene_texts(folder), json.loads((folder / "summary.json").read_text()), warnings


def test_the_stage_drops_what_half_or_more_found_unreasonable(workspace, sheets):
    for sheet, ratings in zip(sheets, ["110 ", "100 ", "0 0 "], strict=True):
        fill(sheet, ratings)
    run("import out")
    kept, summary, _ = staged(workspace)
    assert kept == [TEXTS[0], TEXTS[3]]
    assert summary["texts"] == {"total": 4, "rated": 3, "dropped": 2, "kept": 2}
    rates = [rater["rates"]["reasonable"] for rater in summary["raters"].values()]
    assert rates == pytest.approx([2 / 3, 1 / 3, 0])
    # By hand: 8 values, 3 and 5 of each grade, and 2 coincidences of the one with the other.
    assert summary["agreement"] == pytest.approx(
        {"items": 3, "observed": (1 / 3 + 0 + 1) / 3, "krippendorff_alpha": 1 - 7 * 2 / (3 * 5)}
    )

    write_scene_texts(workspace / "artifacts/scene_texts", TEXTS[3:])
    kept, summary, warnings = staged(workspace)
    assert (kept, summary["validated"], summary["stale_ratings"]) == (TEXTS[3:], False, 8)
    assert "unvalidated" in warnings


def test_the_stage_runs_on_without_ratings_or_think_and_loads_no_torch(workspace):
    kept, summary, warnings = staged(workspace)
    assert (kept, summary["ratings"], summary["raters"]) == (TEXTS, 0, {})
    assert "unvalidated" in warnings
    (workspace / "params.yaml").write_text("systems: {think: false}")
    imports = gambol(workspace, command=[sys.executable, "-X", "importtime", *STAGE[1:]]).stderr
    assert " torch" not in imports
    assert not any((workspace / "artifacts/validation").iterdir())


def test_a_study_of_motions_is_blind_and_credits_each_system(workspace, monkeypatch, motion):
    # A system is known here by the length of its motions, which is all that may differ.
    def generate(scenes, scene=False, model=None, **_):
        return [motion[: 2 if scene else {"act": 4}[model]] for _ in scenes]

    models = SimpleNamespace(generate=generate, generator=lambda name: None)
    monkeypatch.setattr("gambol.api.load", lambda bundle: models)
    (workspace / "scenes.txt").write_text("\n".join(SCENES), "utf-8")
    command = "export out --study motions --prompts scenes.txt --motions rival --format csv"
    for number in (1, 2, 10):
        motion[:6].save(workspace / f"rival/{number}.npy")
    with pytest.raises(InputError, match="rival has 3 motion files"):
        run(command)
    motion[:6].save(workspace / "rival/11.npy")
    run(f"{command} --raters 4 --each 10")

    orders = set()
    for sheet in workspace.glob("out/*/*.csv"):
        rows = rows_of(sheet)
        assert list(Counter(row["scene"] for row in rows).values()) == [3, 3, 3]
        shown = sheet.read_text("utf-8") + sheet.with_name("index.html").read_text("utf-8")
        names = " ".join(path.name for path in sheet.parent.rglob("*"))
        assert not re.search(r"\b(think|act|rival)\b", shown + names, re.IGNORECASE)
        frames = [Image.open(sheet.parent / row["preview"]).n_frames for row in rows]
        orders.add(tuple(frames))
        save(sheet, [r | {"rating": " SAU"[n]} for r, n in zip(rows, frames, strict=True)])
    assert len(orders) == 4
    run("import out")
    summary = run("summary")
    rates = {name: list(each["rates"].values()) for name, each in summary["systems"].items()}
    assert rates == {"think": [1, 0, 0], "act": [0, 1, 0], "rival/": [0, 0, 1]}
    assert summary["agreement"] == {"items": 12, "observed": 1, "krippendorff_alpha": 1}
    assert re.search(r"rival/ +12 +0% +0% +100%", CliRunner().invoke(review, ["summary"]).stdout)


def test_previews_drawn_by_several_processes_land_in_their_own_files(workspace, motion):
    motions = {workspace / f"{n}.webp": motion[: 2 + n % 2 * 2] for n in range(32)}
    write_previews(motions)
    assert [Image.open(path).n_frames for path in motions] == [1, 2] * 16
