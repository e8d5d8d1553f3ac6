"""Seconds to sample: Act at its paper's size with random weights, and the shipped models.

python benchmarks/sampling.py
"""

import tempfile
from pathlib import Path

import numpy as np
from timing import PROMPTS, median_seconds, section, tell

import gambol
from gambol.models.generator import Context, Request
from gambol.models.parts import save_part
from gambol.models.taat.act import Act
from gambol.models.taat.act_model import ActModel
from gambol.models.taat.vqvae import Vqvae
from gambol.motion.skeleton import HUMANML3D
from gambol.settings.act import ActSettings
from gambol.settings.vqvae import VqvaeSettings

CLIP_WIDTH = 512


def paper_sized_act(folder):
    """As in the peers' timings, a fixed vector stands for the text."""
    vqvae = Vqvae(VqvaeSettings(**section("paper", "vqvae")), HUMANML3D)
    sizes = {"codes": vqvae.settings.codes, "text_width": CLIP_WIDTH}
    model = ActModel(ActSettings(**section("paper", "act")), **sizes)
    vqvae.save(folder / "vqvae")
    save_part(folder / "act", model, settings=model.settings.model_dump(), sizes=sizes)
    states = [np.ones((1, CLIP_WIDTH), np.float16)]
    return Act(Context(folder / "act", HUMANML3D, lambda _: states, folder.joinpath))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        act = paper_sized_act(Path(scratch))
    for count in (1, 32):
        requests = [Request("", seed, 200) for seed in range(count)]
        seconds = median_seconds(lambda some=requests: act.generate(some), 3)
        tell(f"Act at 18x1024, {count} of 10 s", seconds)
    models = gambol.load("shipped")
    for name in models.bundle.generators:
        for count in (1, 32):
            seconds = median_seconds(
                lambda n=count, m=name: models.generate(PROMPTS[:n], 10, model=m, foot_lock=False),
                9 if count == 1 else 2,
            )
            tell(f"The shipped {name}, text to joints, {count} of 10 s", seconds)
