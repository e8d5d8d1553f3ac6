import subprocess
import sys

from corpora import ROOT
from gambol.fingerprints import fingerprint, imported_modules
from gambol.settings.section import read_params

STAGES = list(read_params(ROOT / "dvc.yaml")["stages"])
ACTING = {"act", "evaluate_act", "evaluate_scenes", "evaluate_physics"}


def readers_of(module):
    return {stage for stage in STAGES if module in imported_modules(f"gambol.stages.{stage}")}


def test_acts_code_belongs_to_act_and_what_follows_it():
    for module in ("act", "act_model", "act_job"):
        assert readers_of(f"gambol.models.taat.{module}") == ACTING
    assert readers_of("gambol.settings.act") == ACTING | {"fingerprint", "bundle"}


def test_editing_an_interface_retrains_nothing():
    assert readers_of("gambol.cli.main") == readers_of("gambol.studio.page") == set()
    assert readers_of("gambol.api") == {"report"}


def test_editing_a_file_format_retrains_nothing():
    assert readers_of("gambol.motion.reading") == {"ingest"}
    assert readers_of("gambol.motion.export") == set()


def test_the_scene_bank_is_part_of_thinks_fingerprint(tmp_path, monkeypatch):
    prints = []
    for name in ("one", "two"):
        (tmp_path / name / "scenes").mkdir(parents=True)
        (tmp_path / name / "scenes/__init__.py").write_text("")
        (tmp_path / name / "scenes/train.txt").write_text(name)
        monkeypatch.syspath_prepend(tmp_path / name)
        prints.append(fingerprint("scenes"))
    assert prints[0] != prints[1]
    assert "think" in readers_of("gambol.text.bank")


def test_a_fingerprint_covers_what_python_really_loads():
    code = "import sys, gambol.stages.evaluate_act; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    ours = {name for name in loaded.split() if name.partition(".")[0] == "gambol"}
    assert "gambol.models.quantiser" in ours
    assert ours <= set(imported_modules("gambol.stages.evaluate_act"))


def test_a_researchers_own_imports_are_followed(tmp_path, monkeypatch):
    (tmp_path / "lab").mkdir()
    sources = {
        "lab/__init__.py": "",
        "lab/model.py": "import numpy\nfrom . import blocks\ndef f():\n    import lab_tools",
        "lab/blocks.py": "from .losses import huber",
        "lab/losses.py": "",
        "lab/unused.py": "",
        "lab_tools.py": "",
    }
    for name, source in sources.items():
        (tmp_path / name).write_text(source)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    assert set(imported_modules("lab.model")) == {
        "lab",
        "lab.model",
        "lab.blocks",
        "lab.losses",
        "lab_tools",
    }


def test_importing_gambol_and_asking_for_help_load_nothing_heavy():
    code = "import sys, gambol, gambol.cli.main; gambol.Motion; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "gambol.motion.motion" in loaded.split()
    assert not {"torch", "prefect", "dvc", "transformers"} & set(loaded.split())


def test_a_stage_that_a_cluster_skips_is_one_that_its_system_switches_off():
    for name, stage in read_params(ROOT / "dvc.yaml")["stages"].items():
        if system := stage.get("meta", {}).get("system"):
            source = (ROOT / f"components/gambol/stages/{name}.py").read_text()
            assert source.partition("system_is_on(")[2].startswith(f'"{system}"'), name
