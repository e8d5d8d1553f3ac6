"""The trained whole: a body, its codes, its policy and its world model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from torch import nn

from gambol.models.moconvq.codec import Codec
from gambol.models.moconvq.networks import Policy, WorldModel
from gambol.models.parts import load_weights, read_part, save_part
from gambol.motion.skeleton import Floats
from gambol.physics.humanoid import Humanoid
from gambol.physics.poses import POSE_WIDTH
from gambol.settings.controller import ControllerSettings
from gambol.settings.schedule import Schedule


class Controller(nn.Module):
    def __init__(self, settings: ControllerSettings, humanoid: Humanoid) -> None:
        super().__init__()
        self.settings, self.humanoid = settings, humanoid
        self.codec = Codec(settings.codec)
        self.policy = Policy(settings.policy, settings.codec.control_width)
        self.world = WorldModel(settings.world)

    def centre_on(self, clips: Sequence[Floats]) -> None:
        self.codec.centre_on(clips)
        self.policy.mean[:POSE_WIDTH] = self.world.mean[:POSE_WIDTH] = self.codec.mean

    def prepare_tuning(self, settings: ControllerSettings) -> None:
        """Take up a new schedule. The codec shares it, but keeps its encoder and codebooks."""
        schedule = settings.model_dump(include=set(Schedule.model_fields) - {"batch_size"})
        self.codec.settings = settings.codec.model_copy(update=schedule)
        self.settings = settings.model_copy(update={"codec": self.codec.settings})
        self.codec.upsampler.requires_grad_()

    def save(self, folder: Path, **about: Any) -> None:
        offsets = self.humanoid.offsets.tolist()
        save_part(folder, self, settings=self.settings.model_dump(), offsets=offsets, **about)

    @classmethod
    def load(cls, folder: Path) -> "Controller":
        part = read_part(folder)
        settings = ControllerSettings(**part["settings"])
        return load_weights(folder, cls(settings, Humanoid(part["offsets"])))
