import os
import pickle

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn import functional as F

from corpora import tiny
from gambol.data.store import Caption
from gambol.errors import InputError
from gambol.evaluation.contrastive import ContrastiveEvaluator
from gambol.evaluation.contrastive_job import ContrastiveJob
from gambol.evaluation.metrics import retrieval_ranks
from gambol.evaluation.published import PublishedEvaluator
from gambol.motion.skeleton import HUMANML3D, KIT
from gambol.training.fit import fit

ROWS = {"unk": 3, "sos": 0, "eos": 1, "walk": 300, "man": 2, "left": 4}


def test_the_trained_evaluator_finds_unseen_clips_from_their_captions(corpus, tmp_path):
    torch.manual_seed(0)
    model = ContrastiveEvaluator(tiny("evaluator", width=32, steps=120, batch_size=32), HUMANML3D)
    model.set_statistics(corpus.statistics)
    fit(ContrastiveJob(model, corpus.samples("train")), tmp_path / "job.ckpt")
    model.save(tmp_path)
    model, samples = ContrastiveEvaluator.load(tmp_path), corpus.samples("val")
    texts = model.embed_captions([sample.captions[0] for sample in samples])
    motions = model.embed_motions([sample.features for sample in samples])
    assert (retrieval_ranks(texts, motions, len(samples)) < 3).mean() > 5 * 3 / len(samples)
    np.testing.assert_allclose(model.embed_motions([samples[5].features])[0], motions[5], atol=1e-5)
    np.testing.assert_allclose(
        model.embed_captions(samples[5].captions[:1])[0], texts[5], atol=1e-5
    )


def recurrent(inputs, width):
    head = [nn.Linear(2 * width, width), nn.LayerNorm(width), nn.Identity(), nn.Linear(width, 512)]
    module = nn.Module()
    module.input_emb, module.output_net = nn.Linear(inputs, width), nn.Sequential(*head)
    module.gru = nn.GRU(width, width, bidirectional=True)
    module.hidden = nn.Parameter(torch.randn(2, 1, width))
    return module


def run_recurrent(module, sequence):
    states = module.gru(module.input_emb(sequence), module.hidden[:, 0])[1]
    return module.output_net[3](F.leaky_relu(module.output_net[:2](states.flatten()), 0.2))


@pytest.fixture(scope="module")
def published(tmp_path_factory, corpus):
    """Random weights under the published checkpoint's names, and the modules that hold them."""
    folder = tmp_path_factory.mktemp("published")
    torch.manual_seed(0)
    movement, motion, text = nn.Module(), recurrent(512, 1024), recurrent(300, 512)
    movement.main = nn.ModuleDict(
        {"0": nn.Conv1d(259, 512, 4, 2, 1), "3": nn.Conv1d(512, 512, 4, 2, 1)}
    )
    movement.out_net, text.pos_emb = nn.Linear(512, 512), nn.Linear(15, 300)
    modules = {"movement_encoder": movement, "motion_encoder": motion, "text_encoder": text}
    torch.save(
        {"epoch": 28} | {n: m.state_dict() for n, m in modules.items()}, folder / "finest.tar"
    )
    np.save(folder / "mean.npy", corpus.statistics.mean + 0.1)
    np.save(folder / "std.npy", corpus.statistics.std / 2)
    np.save(folder / "our_vab_data.npy", np.random.default_rng(0).normal(size=(301, 300)))
    (folder / "our_vab_idx.pkl").write_bytes(pickle.dumps(ROWS, protocol=3))
    return folder, movement, motion, text


@torch.no_grad()
def test_the_published_evaluator_computes_what_its_recipe_says(published, corpus, tmp_path):
    folder, movement, motion, text = published
    PublishedEvaluator.import_from(folder, HUMANML3D).save(tmp_path)
    evaluator = PublishedEvaluator.load(tmp_path)

    clips = [corpus.motions["run_000"][:40], corpus.motions["walk_circle_000"][:72]]
    for clip, actual in zip(clips, evaluator.embed_motions(clips), strict=True):
        normalised = (clip - np.load(folder / "mean.npy")) / np.load(folder / "std.npy")
        states = F.pad(torch.tensor(normalised[:, :259]).T, (0, 196 - len(clip)))
        for convolution in movement.main.values():
            states = F.leaky_relu(convolution(states), 0.2)
        expected = run_recurrent(motion, movement.out_net(states.T)[: len(clip) // 4])
        np.testing.assert_allclose(actual, expected, atol=1e-4)

    tokens = "man/NOUN walk/VERB zzz/VERB left/ADJ man/CCONJ" + " man/DET" * 30
    rows, classes = [0, 2, 300, 3, 4, 2, *[2] * 15, 1], [14, 1, 12, 14, 9, 14, *[2] * 15, 14]
    vectors = torch.tensor(np.load(folder / "our_vab_data.npy")[rows]).float()
    expected = run_recurrent(text, vectors + text.pos_emb(torch.eye(15)[classes]))
    captions = [Caption("", "long", tokens, None), Caption("", "", "man/NOUN", None)]
    np.testing.assert_allclose(evaluator.embed_captions(captions)[0], expected, atol=1e-4)


@pytest.mark.parametrize("name", ["finest.tar", "our_vab_idx.pkl"])
def test_code_in_a_supplied_file_is_never_run(published, tmp_path, name):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    for path in published[0].iterdir():
        if path.name != name:
            (tmp_path / path.name).symlink_to(path)
    (tmp_path / name).write_bytes(pickle.dumps(MakesAFolder(), protocol=2))
    with pytest.raises(InputError, match=name):
        PublishedEvaluator.import_from(tmp_path, HUMANML3D)
    assert not (tmp_path / "ran").exists()


def test_missing_files_and_another_datasets_files_are_refused(published, tmp_path):
    with pytest.raises(InputError, match=r"lacks finest\.tar"):
        PublishedEvaluator.import_from(tmp_path, HUMANML3D)
    with pytest.raises(InputError, match="not the evaluator for kit"):
        PublishedEvaluator.import_from(published[0], KIT)
