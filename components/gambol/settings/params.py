"""The whole of params.yaml."""

import re
from typing import Annotated, Self

from pydantic import Field, field_validator, model_validator

from gambol.settings.act import ActSettings
from gambol.settings.capture import CaptureSettings
from gambol.settings.controller import ControllerSettings
from gambol.settings.controller_text import ControllerTextSettings
from gambol.settings.ctmv import CtmvSettings
from gambol.settings.diffusion import DiffusionSettings
from gambol.settings.embed import EmbedSettings
from gambol.settings.evaluate_physics import EvaluatePhysicsSettings
from gambol.settings.evaluation import EvaluationSettings
from gambol.settings.evaluator import EvaluatorSettings
from gambol.settings.feedback import FeedbackSettings
from gambol.settings.fine_tune import FineTuneSettings
from gambol.settings.generator import GeneratorSettings
from gambol.settings.ingest import RAW, IngestSettings, StarterSettings
from gambol.settings.mcre import McreSettings
from gambol.settings.sampling import SamplingSettings
from gambol.settings.scene_texts import SceneTextSettings
from gambol.settings.section import Section
from gambol.settings.tasks import TaskSettings
from gambol.settings.text_evaluation import TextEvaluationSettings
from gambol.settings.text_generation import TextGenerationSettings
from gambol.settings.think import ThinkSettings
from gambol.settings.vqvae import VqvaeSettings


class Systems(Section):
    act: bool
    think: bool
    diffusion: bool
    physics: bool
    text: bool


class Params(Section):
    systems: Systems
    generators: dict[str, GeneratorSettings]
    # Workspaces from 0.2.0 lack this. A bundle without the named model puts Act first.
    default_model: str | None = None
    base_bundle: Annotated[str, Field(pattern=rf"^{RAW}/base-\w+$")] | None
    fine_tune: FineTuneSettings
    starter: StarterSettings
    ingest: IngestSettings
    capture: CaptureSettings
    embed: EmbedSettings
    evaluator: EvaluatorSettings
    vqvae: VqvaeSettings
    act: ActSettings
    scene_texts: SceneTextSettings
    think: ThinkSettings
    ctmv: CtmvSettings
    mcre: McreSettings
    diffusion: DiffusionSettings
    sampling: SamplingSettings
    feedback: FeedbackSettings
    text_generation: TextGenerationSettings
    controller: ControllerSettings
    controller_text: ControllerTextSettings
    evaluate_physics: EvaluatePhysicsSettings
    evaluation: EvaluationSettings
    tasks: TaskSettings
    evaluate_text: TextEvaluationSettings

    @property
    def needs_codes(self) -> bool:
        return self.systems.act or bool(self.generators)

    @model_validator(mode="after")
    def _the_default_is_a_model(self) -> Self:
        names = ("act", "diffusion", "physics", *self.generators)
        if self.default_model not in (None, *names):
            raise ValueError(f"default_model must be null or one of {', '.join(names)}")
        return self

    @field_validator("generators")
    @classmethod
    def _plain_names(cls, generators: dict[str, GeneratorSettings]) -> dict[str, GeneratorSettings]:
        # A name reaches a stage's command, a folder's name and a row of the scores.
        taken = (
            *Systems.model_fields,
            "scenes",
            "real",
            "reconstructed",
            "nearest_caption",
            "shuffled_captions",
        )
        for name in generators:
            if not re.fullmatch("[a-z][a-z0-9_]*", name) or name in taken:
                raise ValueError(f"{name!r} must be a new name of a-z, 0-9 and _")
        return generators
