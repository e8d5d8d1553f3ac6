import re
import shutil

from corpora import ROOT
from gambol.data.feedback import FeedbackStore
from gambol.motion.motion import Motion


def test_the_manuals_python_example_runs(trained, tmp_path, monkeypatch):
    page = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    monkeypatch.chdir(root := shutil.copytree(trained, tmp_path / "workspace"))
    names = {}
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names)
    assert (names["walk"].joints.shape, names["longer"].seconds) == ((60, 22, 3), 5)
    assert len(Motion.load("walk.bvh")) == 90
    assert [entry.verdict for entry in FeedbackStore(root).entries()] == ["keep"]
