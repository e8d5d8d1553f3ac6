"""Scoring a controller on real and on generated motion, beside its baselines."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gambol.evaluation.foresight import STEPS, foresight_measures
from gambol.evaluation.tracking import attempt_measures, kinematic_measures, summary
from gambol.models.moconvq.tracker import Tracker, starts_of
from gambol.motion.motion import Motion
from gambol.motion.skeleton import Floats
from gambol.physics.retarget import retarget

_FORESEEN_CLIPS = 64
Row = dict[str, Any]


class TrackingBenchmark:
    """Each method gives one row of figures for these motions."""

    def __init__(
        self, tracker: Tracker, clips: Sequence[str], motions: Sequence[Motion], seed: int
    ) -> None:
        self._tracker, self._clips, self._motions, self._seed = tracker, clips, motions, seed
        self._references = [retarget(motion, tracker.humanoid) for motion in motions]
        self._starts = starts_of(self._references)
        self._guides: dict[int | None, list[Floats]] = {}

    def kinematic(self, grounded: bool = False) -> Row:
        """`grounded` first sets each motion on the floor. Feet that float cannot skate."""
        motions = [Motion(each.joints) for each in self._references] if grounded else self._motions
        measures = [kinematic_measures(motion, self._tracker.humanoid) for motion in motions]
        return summary(self._clips, measures, self._seed)

    def simulated(self, assist: bool, codebooks: int | None = None, plain: bool = False) -> Row:
        performances = self._tracker.perform(
            self._decoded(codebooks), assist, self._starts, plain=plain, past_falls=False
        )
        # Taken off the list as they go, since each keeps its animation once it is measured.
        measures = [attempt_measures(performances.pop(0), each.joints) for each in self._references]
        return summary(self._clips, measures, self._seed)

    def foresight(self, codebooks: int | None = None) -> Row:
        chosen = slice(None, None, -(-len(self._clips) // _FORESEEN_CLIPS))
        guides, world = self._decoded(codebooks)[chosen], self._tracker.controller.world
        done = self._tracker.episodes(guides, assist=True, starts=self._starts[chosen])
        bodies = np.flatnonzero(done.frames > STEPS + 1).tolist()
        measures = [
            foresight_measures(world, done.states[n, : done.frames[n]], done.actions[n])
            for n in bodies
        ]
        clips = [self._clips[chosen][n] for n in bodies]
        return summary(clips, measures, self._seed) if clips else {}

    def _decoded(self, codebooks: int | None) -> list[Floats]:
        if codebooks not in self._guides:
            guides = [self._tracker.guide_for(each, codebooks) for each in self._references]
            self._guides[codebooks] = guides
        return self._guides[codebooks]
