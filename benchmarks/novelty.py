"""Whether a model copies its training clips, what FID real clips get, and skating once locked.

Run it in a workspace with prepared data: python benchmarks/novelty.py [--bundle DIR] [--model NAME]
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist

import gambol
from gambol.evaluation.benchmark import Benchmark, generated_by
from gambol.evaluation.feet import skating_ratio
from gambol.evaluation.metrics import frechet_distance
from gambol.evaluation.protocol import Protocol
from gambol.models.unitmge.clips import poses_of
from gambol.motion.poses import STEP_COLUMNS
from gambol.settings.evaluation import EvaluationSettings
from gambol.settings.section import read_params

MOMENTS = 24


def outlines(clips, skeleton):
    """Each clip's joints about its pelvis, at evenly spaced moments."""
    poses = (poses_of(clip, skeleton)[:, STEP_COLUMNS:] for clip in clips)
    return np.array([p[np.linspace(0, len(p) - 1, MOMENTS).astype(int)].ravel() for p in poses])


def measure(benchmark, source):
    """Each figure's value in each pass."""
    protocol, skeleton, evaluator = benchmark.protocol, benchmark.skeleton, benchmark.evaluator
    training = Protocol(protocol.corpus, protocol.settings.model_copy(update={"split": "train"}))
    spaces = {"evaluator": evaluator.embed_motions, "joints": lambda c: outlines(c, skeleton)}
    known = {name: space([s.features for s in training.samples]) for name, space in spaces.items()}
    for number in range(protocol.settings.passes):
        drawn = protocol.draw(number)
        count = len(drawn.real)
        rows = {"real": drawn.real, "generated": source(drawn.requests[:count])}
        pair = (
            evaluator.embed_motions(c) for c in (drawn.real, training.draw(number).real[:count])
        )
        figures = {"FID of as many training clips": frechet_distance(*pair)}
        for row, clips in rows.items():
            for name, space in spaces.items():
                nearest = cdist(space(clips), known[name]).min(1)
                figures[f"{row}: distance to training clips, {name}"] = np.median(nearest)
            motions = [gambol.Motion.from_features(clip, skeleton) for clip in clips]
            if row == "generated":
                motions = [motion.foot_locked() for motion in motions]
            ratios = [skating_ratio(m.joints, skeleton, skeleton.fps) for m in motions]
            label = "skating" if row == "real" else "skating after foot locking"
            figures[f"{row}: {label}"] = np.average(ratios, weights=[*map(len, motions)])
        yield figures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bundle")
    parser.add_argument("--model")
    given = parser.parse_args()
    models = gambol.load(given.bundle)
    scoring = Benchmark(Path("artifacts"), EvaluationSettings(**read_params()["evaluation"]))
    passes = [
        *measure(scoring, generated_by(models.generator(given.model or models.default_model)))
    ]
    for figure in passes[0]:
        values = [each[figure] for each in passes]
        print(f"{np.mean(values):.4f} ± {1.96 * np.std(values) / len(values) ** 0.5:.4f} {figure}")
