"""A trained controller's speed and balance. Run it in a workspace: python benchmarks/physics.py"""

import logging
import time
from pathlib import Path

import numpy as np
from mujoco.rollout import Rollout

from gambol.data.corpus import Corpus
from gambol.models.moconvq.control_job import ControlJob
from gambol.models.moconvq.tracker import Tracker
from gambol.motion.motion import Motion
from gambol.physics.humanoid import CONTROL_HZ, SKELETON
from gambol.physics.mjcf import SUBSTEPS
from gambol.physics.references import References
from gambol.physics.simulator import MujocoSimulator

ARTIFACTS = Path("artifacts")
TEN_SECONDS = 10 * CONTROL_HZ - 1


class Recording(MujocoSimulator):
    def __init__(self, humanoid):
        super().__init__(humanoid)
        self.calls = []

    def step(self, states, actions):
        self.calls.append((states, actions))
        return super().step(states, actions)


def timed(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def collecting(tracker, clips):
    """Against MuJoCo alone, given the very same steps in one call."""
    simulator, rng = Recording(tracker.humanoid), np.random.default_rng(0)
    job = ControlJob(tracker.controller, clips, simulator)
    whole = timed(lambda: [job.collect(rng) for _ in range(5)])
    states, actions = map(np.concatenate, zip(*simulator.calls, strict=True))
    controls = simulator.controls(states, actions)[:, None].repeat(SUBSTEPS, 1)
    with Rollout(nthread=len(simulator.data)) as pool:
        bare = timed(lambda: pool.rollout(simulator.model, simulator.data, states, controls))
    speeds = f"{len(states) / whole:,.0f} steps a second, and bare MuJoCo {len(states) / bare:,.0f}"
    print(f"Collecting: {speeds}, on {len(simulator.data)} threads")


def one_clip(tracker, motions):
    speeds = [m.seconds / timed(lambda m=m: tracker.track([m])[0].motion) for m in motions[:20]]
    print(f"One clip, from joints to joints: {np.median(speeds):.0f} times real time")


def kind_of(motion):
    """Judged on the joints: upright throughout, with the feet in place or at a walking pace."""
    joints = motion.joints
    ankles = joints[:, SKELETON.contact_joints[::2]]
    speeds = np.linalg.norm(np.diff(joints[:, 0, ::2], axis=0), axis=1) * motion.fps
    if joints[:, SKELETON.head, 1].min() < 1.3:
        return None
    if np.ptp(ankles, axis=0).max() < 0.15:
        return "standing"
    return "walking" if np.median(speeds) > 0.5 and speeds.max() < 1.8 else None


def balance(tracker, motions):
    for kind in ("standing", "walking"):
        if attempts := tracker.track([m for m in motions if kind_of(m) == kind], assist=False):
            falls = [each.fell_at_s for each in attempts if each.fell_at_s is not None]
            others = f", and the rest fall after a median {np.median(falls):.1f} s" if falls else ""
            stayed = sum(each.succeeded for each in attempts)
            print(f"Unassisted {kind}: {stayed} of {len(attempts)} last for 10 s{others}")


logging.disable()
corpus, references = Corpus(ARTIFACTS), References(ARTIFACTS / "retarget")
tracker = Tracker.load(ARTIFACTS / "controller")
flat = [corpus.motions[clip] for clip in corpus.splits["test"] if clip in references]
long = [Motion.from_features(clip, SKELETON) for clip in flat if len(clip) >= TEN_SECONDS]
one_clip(tracker, long)
balance(tracker, long)
collecting(tracker, references.of(corpus.splits["train"]))
