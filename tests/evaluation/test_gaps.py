import numpy as np
import pytest

from gambol.data.splits import with_held_out_kept
from gambol.data.store import write_splits
from gambol.errors import InputError
from gambol.evaluation.scores import Scores
from gambol.gaps import check_metrics, objections, paired_gap
from gambol.motion.skeleton import SKELETONS


def report(values, metric="r_at_3"):
    scores = Scores(SKELETONS["humanml3d"], 32, seed=0)
    scores.add_values(metric, [f"clip{n}" for n in range(len(values))], values)
    return {
        "scores": {"act": scores.figures()},
        "resamples": {"act": scores.resamples},
        "pairing": 1,
    }


def test_the_paired_interval_is_that_of_the_differences():
    rng = np.random.default_rng(0)
    old, change = rng.normal(0, 1, 400), rng.normal(0.1, 0.2, 400)
    gap = paired_gap(report(old), report(old + change), "act", "r_at_3")
    assert gap.mean == pytest.approx(change.mean(), abs=1e-4)
    assert gap.ci95 == pytest.approx(1.96 * change.std() / 20, rel=0.15)


@pytest.mark.parametrize(
    ("metric", "shift", "is_refused"),
    [
        ("r_at_3", -0.1, True),
        ("r_at_3", -0.005, False),
        ("r_at_3", 0.1, False),
        ("skating", 0.1, True),
        ("skating", -0.1, False),
    ],
)
def test_only_a_drop_beyond_the_interval_holds_a_bundle_back(metric, shift, is_refused):
    old, noise = np.random.default_rng(0).normal(0, 1, 400), np.tile([0.2, -0.2], 200)
    current, new = ({"act": report(values, metric)} for values in (old, old + noise + shift))
    assert bool(objections(current, new, [metric])) == is_refused


def test_what_cannot_be_compared_is_never_promoted():
    sound, unscored = {"act": report([0, 1])}, {"act": {"scores": {}}}
    assert objections(sound, {}, ["r_at_3"]) == ["It has no act model."]
    assert "cannot be scored" in objections(unscored, unscored, ["r_at_3"])[0]
    assert "no diffusion model" in objections(sound, sound, ["diffusion.r_at_3"])[0]
    with pytest.raises(InputError, match="Choose from"):
        check_metrics(["accuracy"])


def test_a_held_out_recording_stays_held_out_with_its_mirror(tmp_path):
    now = {"train": ["a", "b", "Mb", "c", "new"], "val": ["d"], "test": ["e"]}
    assert with_held_out_kept(now, tmp_path) == now
    write_splits(tmp_path, {"val": ["c", "e"], "test": ["b", "d", "gone"]})
    kept = {"train": ["a", "new"], "val": ["c"], "test": ["b", "d", "e", "Mb"]}
    assert with_held_out_kept(now, tmp_path) == kept
