"""Ten edits, each judged by a measure on the joints, and the time that each task takes.

    python benchmarks/edits.py BUNDLE [FIRST_SEED]

Each seed generates its own source clip, and edits it with strength 1.
"""

import sys
import time

import numpy as np

import gambol

SEEDS = 10
PELVIS, HEAD, ANKLES, WRISTS = 0, 15, [7, 8], [20, 21]


def speed(joints):
    return np.linalg.norm(np.diff(joints[:, PELVIS, ::2], axis=0), axis=1).mean() * 20


def head_height(joints):
    return joints[:, HEAD, 1].mean()


def right_hand_lead(joints):
    left, right = joints[:, WRISTS, 1].mean(0)
    return right - left


def right_foot_lead(joints):
    left, right = joints[:, ANKLES, 1].max(0)
    return right - left


def stoop(joints):
    """The trunk's angle from upright, in degrees."""
    trunk = joints[:, HEAD] - joints[:, PELVIS]
    return np.degrees(np.arccos(trunk[:, 1] / np.linalg.norm(trunk, axis=1))).mean()


def arm_swing(joints):
    """The wrists' speed about the pelvis."""
    wrists = joints[:, WRISTS] - joints[:, [PELVIS]]
    return np.linalg.norm(np.diff(wrists, axis=0), axis=-1).mean() * 20


def travel_ahead(joints):
    return joints[-1, PELVIS, 2] - joints[0, PELVIS, 2]


WALK = "a person walks forward"
# From, to, the measure, its direction, and the least change that counts.
EDITS = [
    (WALK, "a person runs forward", speed, +1, 0.2),
    (
        "a person waves with the left hand",
        "a person waves with the right hand",
        right_hand_lead,
        +1,
        0.1,
    ),
    (
        "a person kicks with the left leg",
        "a person kicks with the right leg",
        right_foot_lead,
        +1,
        0.1,
    ),
    ("a person walks forward slowly", "a person walks forward quickly", speed, +1, 0.1),
    (WALK, "a person walks backward", travel_ahead, -1, 1),
    (WALK, "a tired person walks forward wearily", speed, -1, 0.05),
    (WALK, "a happy person walks forward cheerfully", arm_swing, +1, 0.05),
    (WALK, "an elderly person walks forward", stoop, +1, 2),
    (WALK, "a person sneaks forward", head_height, -1, 0.02),
    (WALK, "a person walks forward like a zombie", lambda j: j[:, WRISTS, 1].mean(), +1, 0.05),
]


def judge(model, first_seed):
    for source, target, measure, direction, least in EDITS:
        seeds = range(first_seed, first_seed + SEEDS)
        clips = model.generate([source] * SEEDS, 4, seed=first_seed, model="diffusion")
        edited = [
            model.edit(c, source, target, seed=1000 + s) for c, s in zip(clips, seeds, strict=True)
        ]
        before, after = (np.array([measure(m.joints) for m in each]) for each in (clips, edited))
        change = direction * (after - before)
        print(
            f"{target}: {before.mean():.2f} to {after.mean():.2f}; right way in "
            f"{(change > 0).sum()}, by {least:g} or more in {(change >= least).sum()}"
        )


def time_tasks(model):
    clip = model.generate(WALK, 10, model="diffusion")
    tasks = {
        "generate 10 s": lambda: model.generate("a person dances", 10, model="diffusion"),
        "caption": lambda: model.caption(clip),
        "complete": lambda: model.complete(clip, between="25%:75%"),
        "edit": lambda: model.edit(clip, WALK, "a person runs forward"),
    }
    for name, task in tasks.items():
        times = []
        for _ in range(6):
            start = time.perf_counter()
            task()
            times.append(time.perf_counter() - start)
        print(f"{name}: {np.median(times[1:]):.2f} s")


if __name__ == "__main__":
    loaded = gambol.load(sys.argv[1])
    judge(loaded, int(sys.argv[2]) if sys.argv[2:] else 0)
    time_tasks(loaded)
