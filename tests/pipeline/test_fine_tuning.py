import shutil

import numpy as np
import torch
from safetensors.torch import load_file

import gambol as package
from gambol.data.store import read_splits
from gambol.files import folder_hashes, read_json
from running import gambol, refusal


def test_a_few_takes_fine_tune_a_bundle_in_a_new_workspace(trained, starter, tmp_path):
    base, takes = trained / "artifacts/bundle", tmp_path / "my takes"
    takes.mkdir()
    for number in range(3):
        joints = np.load(starter / f"new_joints/run_00{number}.npy")
        package.Motion(joints, 20).save(takes / f"Zorbel_{number}.bvh")
    gambol(tmp_path, "init", "study")
    study = tmp_path / "study"
    assert "Add --data DIR" in refusal(study, "run", "--base-bundle", base)
    short = [
        "replay.clips=40",
        *(
            f"{s}.steps=3"
            for s in ("vqvae", "act", "ctmv", "mcre", "diffusion", "controller", "controller_text")
        ),
    ]
    short = [f"-Sfine_tune.{each}" for each in short]
    arguments = ("--data", takes, "--systems", "act,diffusion,physics", *short)
    gambol(study, "run", "--base-bundle", shutil.copytree(base, tmp_path / "base"), *arguments)

    tuned = study / "artifacts/bundle"
    before, after = (read_json(bundle / "manifest.json") for bundle in (base, tuned))
    assert after["lineage"]["parent"] == (trained / "bundles/current").read_text().strip()
    assert after["statistics"] == before["statistics"]
    assert after["base_models"]["text_encoder"] == before["base_models"]["text_encoder"]
    assert {"zorbel", *before["vocabulary"].split()} <= {*after["vocabulary"].split()}
    assert folder_hashes(tuned / "evaluator") == folder_hashes(base / "evaluator")
    for part, name in (
        ("vqvae", "decoder.0.weight"),
        ("ctmv/motion", "write_frames.weight"),
        ("ctmv/text", "write_vectors.weight"),
        *((part, "head.weight") for part in ("models/act", "mcre", "models/diffusion")),
    ):
        old, new = (load_file(b / part / "weights.safetensors")[name] for b in (base, tuned))
        assert not torch.equal(old, new)
        torch.testing.assert_close(new, old, atol=0.01, rtol=0)
    training = read_splits(study / "artifacts/splits")["train"]
    assert sum(clip.startswith(".replayed/") for clip in training) == 40
