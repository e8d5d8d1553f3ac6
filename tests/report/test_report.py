import base64
import io
import re
import shutil

import numpy as np
import pytest
from PIL import Image

from browsing import HTML, chromium
from gambol.bundle import Bundle
from gambol.files import read_json, write_json
from gambol.report.curves import loss_curves
from gambol.report.page import report_page
from gambol.report.tables import score_tables
from gambol.settings.section import read_params


@pytest.fixture(scope="module")
def open_offline():
    def open_at(path):
        page = browser.new_context(offline=True).new_page()
        page.on("request", lambda r: r.url.startswith(("file:", "data:")) or faults.append(r.url))
        page.on("console", lambda message: faults.append(message.text))
        page.goto(path.as_uri())
        return page

    faults = []
    with chromium() as browser:
        yield open_at
    assert faults == []


@pytest.fixture
def artifacts(trained, tmp_path):
    """Only what dvc.yaml says that the stage reads, which is all that a worker has."""
    for name in read_params(trained / "dvc.yaml")["stages"]["report"]["deps"]:
        if (trained / name).is_dir():
            shutil.copytree(trained / name, tmp_path / name)
    return tmp_path / "artifacts"


def change(path, **fields):
    write_json(path, read_json(path) | fields)


def test_a_runs_report_opens_alone_and_shows_every_task(trained, open_offline, tmp_path):
    artifacts = trained / "artifacts"
    page = open_offline(shutil.copy(artifacts / "report/report.html", tmp_path / "moved.html"))
    assert page.locator("section h3").all_inner_texts() == [
        *("Text to motion", "Steps in order", "Scenes", "Captions", "Completion", "Editing"),
        *("Tracking", "Unconditional text"),
    ]
    assert page.get_by_text("There is no sample").count() == 0
    assert page.get_by_text("The data is synthetic.", exact=True).is_visible()
    sources = page.eval_on_selector_all("img", "(all) => all.map((each) => each.src)")
    first = Image.open(io.BytesIO(base64.b64decode(sources[0].partition(",")[2])))
    assert len(sources) > 20 and first.n_frames > 10
    assert page.evaluate("document.images[0].decode().then(() => document.images[0].naturalWidth)")

    rows = [row.split() for row in page.locator("#glance tr").all_inner_texts()]
    for system, source in (("act", "act"), ("physics", "physics"), ("diffusion", "real")):
        figure = read_json(artifacts / f"scores/{system}/metrics.json")["scores"][source]["r_at_1"]
        assert [source, f"{figure['mean']:.3f}", f"±{figure['ci95']:.3f}"] in [r[:3] for r in rows]
    assert {"nearest", "shuffled"} <= {row[0] for row in rows}
    assert page.locator(".published").count() == 0
    curves = page.locator(".curve b").all_inner_texts()
    assert {"vqvae", "act", "think", "diffusion", "controller", "evaluator"} <= {*curves}
    clips = len(read_json(artifacts / "splits/splits.json")["splits"]["test"])
    assert page.locator("tr", has_text=re.compile("^\\s*test")).inner_text().split()[1] == str(
        clips
    )


def test_html_stays_text_and_one_system_is_enough(artifacts, open_offline):
    captions = read_json(artifacts / "captions/captions.json")["captions"]
    change(artifacts / "captions/captions.json", captions=[c | {"text": HTML} for c in captions])
    change(artifacts / "rejects/rejects.json", rejects=[{"clip": "x", "reason": HTML}] * 201)
    change(artifacts / "scores/act/metrics.json", notes=[HTML])
    manifest = read_json(artifacts / "bundle/manifest.json")
    parts = {name: manifest["parts"][name] for name in ("vqvae", "models/act")}
    only_act = {"generators": {"act": manifest["generators"]["act"]}, "parts": parts}
    change(artifacts / "bundle/manifest.json", **only_act)
    (path := artifacts / "report.html").write_text(report_page(artifacts), encoding="utf-8")

    page = open_offline(path)
    assert page.locator("section h3").all_inner_texts() == ["Text to motion", "Steps in order"]
    for place in (".example > p", "li", "#glance p"):
        assert HTML in page.locator(place).first.inner_text()
    assert page.locator("script, img[src=x]").count() == 0
    assert page.get_by_text("Rejects: 201").is_visible() and page.locator("li").count() == 200
    assert "diffusion" not in page.locator("#glance").inner_text()


def test_a_generator_that_fails_costs_only_its_own_samples(artifacts):
    manifest = read_json(artifacts / "bundle/manifest.json")
    generators = {"gone": "a_missing_module:Gone", "act": manifest["generators"]["act"]}
    parts = {name: manifest["parts"][name] for name in ("vqvae", "models/act")}
    change(
        artifacts / "bundle/manifest.json", generators=generators, parts=parts | {"models/gone": {}}
    )
    page = report_page(artifacts)
    assert "Cannot import the generator a_missing_module:Gone" in page
    assert "<figcaption>act</figcaption>" in page


def test_published_figures_appear_only_under_the_published_evaluator(artifacts):
    def published():
        table = score_tables(artifacts / "scores", Bundle(artifacts / "bundle"))[0]
        column = [name.startswith("FID") for name in table.columns].index(True)
        return {row.source: row.cells[column] for row in table.rows if row.kind == "published"}

    assert published() == {}
    for path in artifacts.glob("scores/*/metrics.json"):
        change(path, evaluator={"kind": "published", "hash": "0"})
    assert published()["MoMask, published"] == "0.045"
    change(artifacts / "bundle/manifest.json", skeleton={"name": "kit"})
    assert published() == {}


def test_a_falling_loss_is_drawn_falling(tmp_path):
    steps = np.arange(1, 3001) * 50
    curve = [{"step": int(step), "loss": float(np.exp(-step / 30_000))} for step in steps]
    write_json(tmp_path / "models/mine/part.json", {"curve": curve, "odd_curve": [1, 2]})
    (drawn,) = loss_curves(tmp_path)
    x, y = np.array([point.split(",") for point in drawn.points.split()], float).T
    assert (drawn.name, drawn.steps, drawn.is_logarithmic, len(x)) == ("mine", 150_000, True, 300)
    # On a logarithmic axis that decay is the diagonal, and SVG's y grows downwards.
    np.testing.assert_allclose(y, x, atol=0.5)
