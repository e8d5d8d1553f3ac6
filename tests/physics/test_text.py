import numpy as np
import pytest
import torch

from corpora import word_states
from endpoint import completion, serving
from gambol.errors import InputError
from gambol.evaluation.physics_reports import PhysicsReports
from gambol.models.generator import Context, Request
from gambol.models.moconvq.generator import Moconvq
from gambol.models.moconvq.text_model import FREE, TextModel
from gambol.motion.skeleton import HUMANML3D
from gambol.settings.controller_text import ControllerTextSettings
from gambol.settings.evaluate_physics import EvaluatePhysicsSettings
from gambol.settings.evaluation import EvaluationSettings
from gambol.text.steps import Step
from physics.small import SCHEDULE

TEXT = SCHEDULE | {"width": 32, "layers": 2, "heads": 2, "dropout": 0, "text_layers": 1}
TEXT |= {"text_slots": 2, "depth_width": 16, "depth_layers": 1, "codebooks": 3, "keep_codes": 0.7}
TEXT |= {"text_dropout": 0.1, "length_share": 0.5, "guidance": 2, "temperature": 1, "top_k": 10}
TEXT |= {"examples": 5}


@pytest.fixture(scope="module")
def context(artifacts, tracker, tmp_path_factory):
    return Context(tmp_path_factory.mktemp("text"), HUMANML3D, word_states, artifacts.joinpath)


@pytest.fixture(scope="module")
def generator(context, corpus, tmp_path_factory):
    Moconvq.train(context, corpus, TEXT, tmp_path_factory.mktemp("checkpoints") / "text.ckpt")
    return Moconvq(context)


def test_sampling_step_by_step_agrees_with_the_pass_that_trains():
    torch.manual_seed(0)
    model = TextModel(ControllerTextSettings(**TEXT | {"top_k": 1, "guidance": 1}), 20, 6, 12)
    model.adopt(torch.randn(4, 20, 6))
    torch.nn.init.normal_(model.codes_left.weight)
    prefix, lengths = torch.randn(2, 2, 32), torch.tensor([7, 4])
    codes = model.sample(prefix, torch.full((2, 9, 3), FREE), lengths, torch.rand(2, 9, 3), 0)
    real = codes[..., 0] != FREE
    assert real.sum(1).tolist() == [7, 4]
    logits = model(prefix, codes[:, :-1], codes, lengths)
    assert torch.equal(logits[..., :20].argmax(-1), codes[real])


def test_codes_follow_from_the_seed_whatever_else_is_asked(generator):
    asked = [Request("a man waves", 1), Request("a man runs off fast", 1, 30), Request("wave", 2)]
    together = generator.write(asked)
    for request, codes in zip(asked, together, strict=True):
        np.testing.assert_array_equal(generator.write([request])[0], codes)
    assert not np.array_equal(generator.write([Request("wave", 3)])[0], together[2])


@pytest.mark.parametrize(
    "asked",
    [
        Request("walk", 0, 21),
        Request("walk", 0, 200),
        Request("walk, then jump", 0, 40, (Step("walk", 18), Step("jump", 22))),
    ],
)
def test_lengths_are_met(generator, asked):
    assert len(generator.perform([asked])[0].motion) == asked.frames
    assert generator.generate([asked])[0].shape == (asked.frames, 263)


def test_more_codebooks_than_the_controller_has_are_refused(context, corpus, tmp_path):
    with pytest.raises(InputError, match="the controller has 4"):
        Moconvq.train(context, corpus, TEXT | {"codebooks": 5}, tmp_path / "text.ckpt")


def test_a_language_model_reads_examples_and_its_codes_are_performed(
    generator, corpus, monkeypatch
):
    with serving(lambda *_: completion("Sure: [3, 1,\n4, 1, 5]"), monkeypatch) as asked:
        (performance,) = generator.perform([Request("a person bows", 0)], llm="large")
    codec = generator.tracker.controller.codec
    (expected,) = generator.tracker.perform([codec.decode(np.array([[3], [1], [4], [1], [5]]))])
    np.testing.assert_array_equal(performance.motion.joints, expected.motion.joints)

    ((message, _),) = asked
    training = {each.text for clip in corpus.splits["train"] for each in corpus.captions[clip]}
    shown = [line.partition(": [")[0] for line in message.splitlines() if ": [" in line]
    assert len(shown) == 5
    assert training.issuperset(shown)
    assert message.endswith("a person bows:")


@pytest.mark.parametrize("reply", ["I cannot move.", "[]", "[1, 32]", "[1, -2]", "[1, 2, 3"])
def test_an_answer_that_is_no_list_of_codes_gets_a_message(generator, monkeypatch, reply):
    with (
        serving(lambda *_: completion(reply), monkeypatch),
        pytest.raises(InputError, match="no list of codes from 0 to 31"),
    ):
        generator.perform([Request("a person bows", 0)], llm="large")


def test_reports_set_each_depth_beside_its_baselines(generator, artifacts):
    evaluation = EvaluationSettings(seed=0, split="val", passes=1, multimodality_texts=0)
    settings = EvaluatePhysicsSettings(clips=3, codebooks=(1, 8), passes=1)
    scoring = PhysicsReports(artifacts, generator, evaluation, settings)
    assisted, alone = (report["scores"] for report in scoring.tracking().values())
    assert list(assisted) == ["plain_pd", "codebooks_1", "codebooks_4", "kinematic"]
    assert all(row["assist_force_n"]["mean"] == 0 for row in alone.values())
    assert assisted["codebooks_4"]["assist_force_n"]["mean"] > 0

    report = scoring.simulated("own", generator)
    assert list(report["scores"]) == ["own", "own_grounded", "own_simulated"]
    assert report["split"]["samples"] == 3
    assert "The data is synthetic." in report["notes"]
