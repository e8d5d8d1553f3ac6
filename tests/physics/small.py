"""Settings and motions that the physics tests share."""

import torch

from gambol.models.moconvq.controller import Controller
from gambol.motion.motion import Motion
from gambol.settings.controller import ControllerSettings

SCHEDULE = {
    **{"seed": 0, "steps": 6, "batch_size": 8, "optimiser": "muon", "learning_rate": 0.005},
    **{"betas": (0.9, 0.99), "weight_decay": 0, "warmup_steps": 2, "decay": "linear"},
    **{"decay_from": 0.3, "final_learning_rate": 0},
}
CONTROLLER = SCHEDULE | {
    "end_to_end": False,
    "codec": SCHEDULE
    | {"width": 48, "depth": 1, "codebooks": 4, "codes": 32, "code_width": 16, "window": 24}
    | {"control_width": 0, "depth_dropout": 0.5, "commitment_weight": 0.02},
    "world": {"width": 64, "layers": 2, "horizon": 3, "windows": 64},
    "policy": {"width": 48, "layers": 2, "experts": 1, "horizon": 6, "discount": 0.97}
    | {"learning_rate_share": 1, "action_weight": 0.002, "smoothness_weight": 0.01}
    | {"assist_weight": 0.015, "skating_weight": 1},
    "experience": {"bodies": 8, "frames": 16, "every": 4, "episodes": 256, "noise": 0.3}
    | {"assisted_share": 0.8},
}


def controller_settings(**changes):
    merged = {k: CONTROLLER[k] | v if isinstance(v, dict) else v for k, v in changes.items()}
    return ControllerSettings(**CONTROLLER | merged)


def new_controller(references, clips, **changes):
    torch.manual_seed(0)
    model = Controller(controller_settings(**changes), references.humanoid)
    model.centre_on(clips)
    return model


def motion_of(corpus, words, split="test"):
    """The first of a split's synthetic clips that has a caption with these words."""
    clips = corpus.splits[split]
    clip = next(c for c in clips if any(words in each.text for each in corpus.captions[c]))
    return Motion.from_features(corpus.motions[clip], corpus.skeleton)
