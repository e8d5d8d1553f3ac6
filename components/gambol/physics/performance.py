"""What a simulated body did, and the files with which plain MuJoCo does it again."""

import logging
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from gambol.errors import InputError
from gambol.files import written_whole
from gambol.motion.motion import Motion
from gambol.motion.rig import Animation
from gambol.motion.rotations import length
from gambol.motion.skeleton import Floats
from gambol.physics.humanoid import ASSIST_CAP, CONTROL_HZ, SKELETON, Humanoid
from gambol.physics.mjcf import SUBSTEPS
from gambol.physics.simulator import MujocoSimulator

log = logging.getLogger(__name__)

FORMAT = 1
BODY, REPLAY = "body.xml", "replay.npz"


@dataclass(frozen=True, kw_only=True, eq=False)
class Performance:
    humanoid: Humanoid
    simulator: MujocoSimulator
    states: Floats
    """[T, ...], the simulator's."""
    actions: Floats
    """[T - 1, ACTION_WIDTH]."""
    fell_at_s: float | None
    diverged: bool
    """Whether the simulation blew up, in which case the motion ends just before."""

    @cached_property
    def animation(self) -> Animation:
        return self.humanoid.animation(self.simulator.read(self.states)[0])

    @cached_property
    def motion(self) -> Motion:
        return Motion.from_animation(self.animation, SKELETON)

    @property
    def succeeded(self) -> bool:
        return self.fell_at_s is None and not self.diverged

    @property
    def assistance(self) -> Floats:
        """[T - 1, 2]: the force on the pelvis in newtons, and the torque in newton metres."""
        return ASSIST_CAP * length(self.actions[:, :6].reshape(-1, 2, 3))

    def report(self) -> dict[str, Any]:
        force, torque = self.assistance.sum(0) / max(1, len(self.actions))
        return {
            "fell_at_s": self.fell_at_s,
            "diverged": self.diverged,
            "assist_force_n": round(float(force), 1),
            "assist_torque_nm": round(float(torque), 1),
        }

    def outcome(self) -> str:
        """The report as a sentence."""
        report = self.report()
        events = [] if self.fell_at_s is None else [f"fell at {self.fell_at_s:.2f} s"]
        if self.diverged:
            events.append(f"was stopped at {self.motion.seconds:.2f} s, as its simulation diverged")
        helped = "no assistance"
        if self.assistance.any():
            helped = "a mean assistance of {assist_force_n:.0f} N and {assist_torque_nm:.0f} N m"
        return f"The body {' and '.join(events) or 'did not fall'}, with {helped.format(**report)}."

    def export(self, folder: str | PathLike[str]) -> None:
        """Write the MJCF, and `qpos`, `qvel` and `ctrl` at the control rate, as a new folder."""
        folder, simulator = Path(folder), self.simulator
        check_export_place(folder)
        controls = np.empty((0, simulator.model.nu))
        if len(self.actions):
            controls = simulator.controls(self.states[:-1], self.actions)
        try:
            with written_whole(folder) as draft:
                draft.mkdir()
                (draft / BODY).write_bytes(simulator.mjcf.encode())
                np.savez(
                    draft / REPLAY,
                    format=FORMAT,
                    fps=CONTROL_HZ,
                    substeps=SUBSTEPS,
                    qpos=self.states[:, simulator.qpos],
                    qvel=self.states[:, simulator.qvel],
                    ctrl=controls,
                )
        except OSError as error:
            raise InputError(f"Cannot write {folder}: {error.strerror}. Choose another.") from error


def announced(performances: list[Performance]) -> list[Performance]:
    """The performances, once each one's outcome is logged. A fall is a warning."""
    for number, each in enumerate(performances, start=1):
        level = logging.INFO if each.succeeded else logging.WARNING
        log.log(level, "%s%s", f"Motion {number}: " * (len(performances) > 1), each.outcome())
    return performances


def check_export_place(folder: Path) -> None:
    """An export replaces its whole folder, so that must hold nothing but an earlier export."""
    if folder.exists() and not (
        folder.is_dir() and {p.name for p in folder.iterdir()} <= {BODY, REPLAY}
    ):
        raise InputError(
            f"{folder} holds something else, and is never overwritten. Name a new folder."
        )
