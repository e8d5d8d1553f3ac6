"""Whether a model shows each step of a plan in order, judged on the joints, and how smoothly.

Run it in a trained workspace: python benchmarks/plans.py [MODEL [FIRST_SEED]]
"""

import sys
import time
from pathlib import Path

import numpy as np

import gambol
from gambol.data.corpus import Corpus
from gambol.motion.features import features_to_joints
from gambol.motion.skeleton import Floats
from gambol.text.steps import read_steps

PROMPTS = {
    "A person jumps, then walks forward, then sits down, and finally runs": "jump walk sit run",
    "bends down, then walks, and finally jumps": "bend walk jump",
}
SCENES = [
    "a cleaner sees someone drop litter in the park",
    "a person on the road with a motorcycle approaching in the distance",
    "a traveller spots her sister across the arrivals hall",
]
FPS, SEEDS = 20, 10
PELVIS, HIPS, KNEES, ANKLES, NECK = 0, [1, 2], [4, 5], [7, 8], 12
LEAST_SECONDS = {"jump": 0.1, "walk": 1.0, "sit": 0.4, "run": 0.6, "bend": 0.3}


def doing(joints: Floats) -> dict[str, Floats]:
    """For each action, the frames that show it."""
    height, lowest = joints[:, PELVIS, 1], joints[..., 1].min(1)
    velocity = np.gradient(joints[:, PELVIS, ::2], axis=0) * FPS
    speed = np.convolve(np.linalg.norm(velocity, axis=1), np.ones(5) / 5, "same")
    trunk = joints[:, NECK] - joints[:, PELVIS]
    lean = np.degrees(np.arccos(trunk[:, 1] / np.linalg.norm(trunk, axis=1)))
    thighs = (joints[:, HIPS] - joints[:, KNEES])[..., 1].max(1)
    behind = np.linalg.norm((joints[:, ANKLES].mean(1) - joints[:, PELVIS])[:, ::2], axis=1)
    return {
        "jump": (lowest > 0.1) & (height > 1.05) & (speed < 1.8),
        "walk": (speed > 0.4) & (speed < 1.8) & (height > 0.75) & (lean < 35) & (lowest < 0.1),
        "sit": (height < 0.75) & (thighs < 0.27) & (behind > 0.2) & (lean < 50) & (speed < 0.4),
        "run": (speed > 1.8) & (height > 0.75),
        "bend": (lean > 45) & (height > 0.4) & (lowest < 0.1),
    }


def first_missing(joints: Floats, actions: list[str]) -> str | None:
    frames, now = doing(joints), 0
    for action in actions:
        count = round(LEAST_SECONDS[action] * FPS)
        held = np.convolve(np.append(frames[action][now:], [0] * count), np.ones(count), "valid")
        if held.max() < count:
            return action
        now += int(held.argmax()) + count
    return None


def acceleration(joints: Floats) -> Floats:
    """Each frame's mean over the joints, in m/s²."""
    return np.linalg.norm(np.diff(joints, 2, axis=0), axis=-1).mean(1) * FPS**2


def main() -> None:
    model, corpus = gambol.load(), Corpus(Path("artifacts"))
    options = {"model": next(iter(sys.argv[1:]), None), "seed": int(next(iter(sys.argv[2:]), 0))}
    real = [features_to_joints(s.features[1:], corpus.skeleton) for s in corpus.samples("val", 8)]
    limit = np.percentile(np.concatenate([acceleration(clip) for clip in real]), 99)
    for prompt, actions in PROMPTS.items():
        motions = model.generate([prompt] * SEEDS, **options)
        missing = [first_missing(motion.joints, actions.split()) for motion in motions]
        print(f"{missing.count(None)}/{SEEDS} in order: {prompt}", list(filter(None, missing)))
        # A plan's first steps do not depend on its later ones, which gives the seams' places.
        steps, seams = [s.text for s in read_steps(prompt, model.bundle.verbs, FPS).steps], []
        for count in range(1, len(steps)):
            shorter = model.generate([f"({', '.join(steps[:count])})"] * SEEDS, **options)
            seams += [
                acceleration(whole.joints)[len(part) - 5 : len(part) + 3]
                for whole, part in zip(motions, shorter, strict=True)
            ]
        within = np.mean(np.max(seams, axis=1) <= limit)
        print(
            f"  within 0.2 s of a seam, m/s²: 99th percentile {np.percentile(seams, 99):.1f}, most "
            f"{np.max(seams):.1f}; real clips' 99th {limit:.1f}; {within:.0%} of seams under it"
        )
    if model.bundle.has("think"):
        model.think("a warm-up scene")
        for scene in SCENES:
            started = time.perf_counter()
            model.generate(scene, scene=True)
            print(f"{time.perf_counter() - started:.2f} s: {scene}")


if __name__ == "__main__":
    main()
