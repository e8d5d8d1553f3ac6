"""Using a trained controller: motions or guides in, performances out."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from gambol.models.moconvq.controller import Controller
from gambol.models.moconvq.rollouts import Episodes, Tasks, simulate
from gambol.models.padding import filled_to
from gambol.motion.motion import Motion
from gambol.motion.skeleton import Floats
from gambol.physics.humanoid import CONTROL_HZ
from gambol.physics.performance import Performance, announced
from gambol.physics.retarget import Reference, retarget
from gambol.physics.simulator import MujocoSimulator

log = logging.getLogger(__name__)

_FRAMES_AT_ONCE = 50_000


class Tracker:
    def __init__(self, controller: Controller) -> None:
        self.controller, self.humanoid = controller, controller.humanoid
        self.simulator = MujocoSimulator(self.humanoid)

    @classmethod
    def load(cls, folder: Path) -> "Tracker":
        return cls(Controller.load(folder))

    def track(self, motions: Sequence[Motion], assist: bool = True) -> list[Performance]:
        """The body's attempt at each motion, from where that starts, at 20 frames a second."""
        references = [retarget(motion, self.humanoid) for motion in motions]
        for prop in dict.fromkeys(each.prop for each in references if each.prop):
            log.warning("A motion seems to need %s. The body has only a flat floor.", prop)
        guides = [self.guide_for(reference) for reference in references]
        return announced(self.perform(guides, assist, starts_of(references)))

    def guide_for(self, reference: Reference, codebooks: int | None = None) -> Floats:
        """The reference as its codes tell it."""
        codec, rows = self.controller.codec, reference.rows
        return codec.decode(codec.encode_on_course(rows, codebooks))[: len(rows)]

    def perform(
        self,
        guides: Sequence[Floats],
        assist: bool = True,
        starts: Floats | None = None,
        *,
        plain: bool = False,
        past_falls: bool = True,
    ) -> list[Performance]:
        """As `episodes`, for any number of guides, by default from the origin."""
        starts = np.zeros((len(guides), 3)) if starts is None else starts
        size = max(1, _FRAMES_AT_ONCE // max(map(len, guides), default=1))
        performances = []
        for first in range(0, len(guides), size):
            chosen = slice(first, first + size)
            done = self.episodes(
                guides[chosen], assist, starts[chosen], plain=plain, past_falls=past_falls
            )
            ends = zip(done.frames, done.fell_at, strict=True)
            performances += [
                Performance(
                    humanoid=self.humanoid,
                    simulator=self.simulator,
                    states=done.simulated[body, :frames].copy(),
                    actions=done.actions[body, : frames - 1].cpu().numpy().copy(),
                    fell_at_s=float(fell_at / CONTROL_HZ) if fell_at >= 0 else None,
                    diverged=bool(done.diverged[body]),
                )
                for body, (frames, fell_at) in enumerate(ends)
            ]
        return performances

    def episodes(
        self,
        guides: Sequence[Floats],
        assist: bool,
        starts: Floats,
        *,
        plain: bool = False,
        past_falls: bool = False,
    ) -> Episodes:
        """One batch. `starts` is [B, 3]: each body's X, Z and heading. `plain` omits the policy."""
        frames = np.array([len(guide) for guide in guides])
        filled = np.stack([filled_to(guide, max(2, frames.max())) for guide in guides])
        batch = torch.from_numpy(filled).to(self.controller.codec.mean)
        tasks = Tasks(
            guides=batch,
            frames=frames,
            assisted=batch.new_full([len(guides)], assist),
            starts=starts,
            offsets=batch.new_zeros(len(guides), 3),
        )
        policy = None if plain else self.controller.policy
        return simulate(self.simulator, self.humanoid, policy, tasks, past_falls=past_falls)


def starts_of(references: Sequence[Reference]) -> Floats:
    return np.array([(*each.place[::2], each.heading_rad) for each in references])
