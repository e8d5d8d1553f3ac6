import shutil

from corpora import ROOT, profile
from gambol.settings.section import read_params, write_yaml
from gambol.workspace.configuring import configure
from gambol.workspace.creation import create_workspace
from gambol.workspace.upgrading import upgrade

FIRST_RELEASE = {
    "stages": "fingerprint starter ingest annotate embed evaluator vqvae act evaluate_act "
    "scene_texts validation annotate_scenes think evaluate_scenes generator evaluate_generator "
    "bundle",
    "sections": "systems generators base_bundle fine_tune starter ingest capture embed evaluator "
    "vqvae act scene_texts think evaluation",
}


def only(values, names):
    return {name: values[name] for name in names.split()}


def test_an_older_workspace_gains_what_it_lacks_and_keeps_what_is_its_own(tmp_path, starter):
    workspace, shipped = create_workspace(tmp_path), read_params(ROOT / "dvc.yaml")["stages"]
    configure(workspace, "cpu", starter, assignments=["act.steps=7"])
    stages = only(read_params(tmp_path / "dvc.yaml")["stages"], FIRST_RELEASE["stages"])
    stages["bundle"]["deps"].remove("artifacts/ctmv")
    write_yaml(tmp_path / "dvc.yaml", {"stages": stages | {"mine": {"cmd": "true"}}})
    for path in (tmp_path / "params.yaml", *tmp_path.glob("profiles/*")):
        values = only(read_params(path), FIRST_RELEASE["sections"])
        values["systems"] = only(values["systems"], "act think")
        values["fine_tune"] = only(values["fine_tune"], "replay vqvae act")
        write_yaml(path, values)
    shutil.rmtree(tmp_path / "data/feedback")

    upgrade(workspace)
    params, stages = configure(workspace), read_params(tmp_path / "dvc.yaml")["stages"]
    assert [name for name, is_on in params.systems if is_on] == ["act", "think"]
    assert (params.act.steps, params.ctmv) == (7, profile("cpu").ctmv)
    assert configure(workspace, "demo").ctmv == profile("demo").ctmv
    assert set(stages) == {*shipped, "mine"}
    assert set(stages["bundle"]["deps"]) == set(shipped["bundle"]["deps"])
    assert (tmp_path / "data/feedback").is_dir()
