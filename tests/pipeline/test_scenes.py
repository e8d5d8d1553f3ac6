import json

import numpy as np
import openpyxl

import gambol as package
from gambol.data.scenes import read_scene_texts
from gambol.data.store import read_splits
from gambol.files import read_json
from gambol.text.captions import parse_caption
from running import gambol, stages_run


def test_a_run_writes_scenes_with_mirrors_and_scores_four_routes(first_run):
    root, result = first_run
    assert "unvalidated" in result.stderr
    texts = read_scene_texts(root / "artifacts/scene_texts")
    folder = root / "artifacts/annotate_scenes/texts"
    for text in texts:
        own, mirrored = ((folder / f"{m}{text.clip}.txt").read_text() for m in ("", "M"))
        assert text.scene in [parse_caption(line).text for line in own.splitlines()]
        assert own.count("#0.0#0.0\n") == mirrored.count("#0.0#0.0\n")
    assert {text.clip for text in texts} & set(read_splits(root / "artifacts/splits")["train"])
    scores = read_json(root / "artifacts/scores/scenes/metrics.json")["scores"]
    assert list(scores) == ["think", "untuned", "nearest_example", "direct"]
    hits = [scores["direct"][f"hit_at_{count}"]["mean"] for count in range(1, 6)]
    assert hits == sorted(hits)


def test_a_scene_gives_the_same_plans_and_motions_to_the_commands_and_python(trained, tmp_path):
    scene, model = "a dog runs at a man", package.load(trained / "artifacts/bundle")
    plans = json.loads(gambol(trained, "think", scene, "--json").stdout)["plans"]
    assert plans == model.think(scene)
    result = gambol(trained, "generate", "--scene", scene, "--json", "-o", tmp_path / "dog.npy")
    assert [json.loads(line)["plan"] for line in result.stdout.splitlines()] == plans
    best = model.generate(scene, scene=True)
    np.testing.assert_allclose(np.load(tmp_path / "dog.npy"), best.joints, atol=1e-3)


def test_a_rating_drops_its_scene_and_reruns_only_what_follows(workspace, tmp_path):
    gambol(workspace, "review", "export", tmp_path / "sheets", "--raters", 1, "--each", 1)
    (path,) = (tmp_path / "sheets").rglob("*.xlsx")
    book = openpyxl.load_workbook(path)
    header, row = book.active.iter_rows()
    cells = {name.value: cell for name, cell in zip(header, row, strict=True)}
    cells["rating"].value = "Unreasonable"
    book.save(path)
    gambol(workspace, "review", "import", path)
    ran = stages_run(workspace)
    assert ran == {"validation", "annotate_scenes", "think", "evaluate_scenes", "bundle", "report"}
    before, after = (
        {text.scene for text in read_scene_texts(workspace / "artifacts" / name)}
        for name in ("scene_texts", "validation")
    )
    assert before - after == {cells["scene"].value}
