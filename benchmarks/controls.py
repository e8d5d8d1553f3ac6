"""Whether motion follows left or right, forward or back, and slow or fast, judged on the joints.

python benchmarks/controls.py [--bundle DIR] [--model NAME] [--seed N]
"""

import argparse

import numpy as np

import gambol
from gambol.motion.features import facing_yaws
from gambol.motion.skeleton import HUMANML3D

SEEDS = 20
PELVIS, ANKLES, WRISTS = 0, [7, 8], [20, 21]
SIDES, WAYS = ("left", "right"), ("forward", "backward")


def higher(pair):
    return lambda joints: -np.diff(np.percentile(joints[:, pair, 1], 97, axis=0))[0]


def travel(axis):
    return lambda joints: joints[-1, PELVIS, axis] - joints[0, PELVIS, axis]


def turn(joints):
    return np.unwrap(facing_yaws(joints, HUMANML3D))[-1]


def speed(joints):
    """While under way, so that standing before and after does not count."""
    return np.percentile(np.linalg.norm(np.diff(joints[:, PELVIS, ::2], axis=0), axis=1), 75)


# Each measure is above zero for the first word, and below it for the second.
SIGNED = {
    "left or right": [
        ("a person waves with the {} hand", SIDES, higher(WRISTS)),
        ("a person raises their {} arm", SIDES, higher(WRISTS)),
        ("a person kicks with the {} leg", SIDES, higher(ANKLES)),
        ("a person steps sideways to the {}", SIDES, travel(0)),
        ("a person walks and turns {}", SIDES, turn),
    ],
    "forward or back": [
        (f"a person {verb} {{}}", WAYS, travel(2)) for verb in ("walks", "runs", "jumps")
    ],
}
PACED = ["a person walks {}", "a person walks in a circle {}", "a person runs {}"]


def judge(generate):
    """For each kind of word, each prompt's share of seeds that are right."""
    shares = {kind: {} for kind in (*SIGNED, "slow or fast")}
    for kind, checks in SIGNED.items():
        for prompt, words, measure in checks:
            for word, sign in zip(words, (1, -1), strict=True):
                values = [sign * measure(joints) for joints in generate(prompt.format(word))]
                shares[kind][prompt.format(word)] = np.mean(np.array(values) > 0)
    for prompt in PACED:
        slow, fast = ([*map(speed, generate(prompt.format(w)))] for w in ("slowly", "quickly"))
        shares["slow or fast"][prompt.format("quickly, not slowly")] = np.greater(fast, slow).mean()
    return shares


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bundle")
    parser.add_argument("--model")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    models, options = gambol.load(given.bundle), {"model": given.model, "seed": given.seed}
    results = judge(lambda text: [m.joints for m in models.generate([text] * SEEDS, **options)])
    for kind, by_prompt in results.items():
        print(f"{kind}: {np.mean([*by_prompt.values()]):.1%} of {SEEDS * len(by_prompt)}")
        for text, share in by_prompt.items():
            print(f"  {share:4.0%} {text}")
