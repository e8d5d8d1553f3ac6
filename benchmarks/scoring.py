"""The 20-pass evaluation of the shipped Act, and the shipped denoiser against 50 DDIM steps.

Run it in a workspace with prepared data: python benchmarks/scoring.py [passes | solver]
"""

import sys
import time
from pathlib import Path
from unittest import mock

import torch
from diffusers import DDIMScheduler
from timing import PROMPTS, median_seconds, section, tell

import gambol
from gambol.evaluation.benchmark import Benchmark, generated_by
from gambol.models.generator import Request
from gambol.settings.evaluation import EvaluationSettings

DDIM_STEPS = 50


def benchmark_for(models, **changes):
    settings = EvaluationSettings(**section("cpu", "evaluation") | changes)
    return Benchmark(Path("artifacts"), settings, models.bundle.part("evaluator"))


def passes(models):
    start, benchmark = time.perf_counter(), benchmark_for(models, passes=20)
    benchmark.score("act", generated_by(models.generator("act")))
    drawn = benchmark.protocol.draw(0)
    about = f"{len(drawn.captions)} prompts and {len(drawn.requests)} clips in each"
    tell("20 passes of the shipped Act", time.perf_counter() - start, about)


@torch.no_grad()
def ddim(guided, latents, *_):
    settings = guided.model.settings
    scheduler = DDIMScheduler(
        settings.levels,
        *settings.noise_range,
        clip_sample=False,
        prediction_type="sample",
        timestep_spacing="trailing",
    )
    scheduler.set_timesteps(DDIM_STEPS)
    for level in scheduler.timesteps:
        clean = guided.estimate(latents, level[None].to(latents.device))
        latents = scheduler.step(clean, level, latents).prev_sample
    return guided.model.unscaled(latents)


def solver(models):
    benchmark, model = benchmark_for(models, passes=1, multimodality_texts=0), models.diffusion
    requests = [Request(text, seed, 200) for seed, text in enumerate(PROMPTS)]

    def measure(name):
        scores = benchmark.score("made", model.generate)["scores"]["made"]
        quality = (
            f"{n} {scores[n]['mean']:.3f} ± {scores[n]['ci95']:.3f}" for n in ("r_at_3", "fid")
        )
        seconds = median_seconds(lambda: model.generate(requests), 2)
        tell(f"{name}, 32 of 10 s", seconds, ", ".join(quality))

    measure(f"{model.sampling.steps} steps of DPM-Solver++")
    with mock.patch("gambol.models.unitmge.painter.sample", ddim):
        measure(f"{DDIM_STEPS} steps of DDIM")


if __name__ == "__main__":
    for part, run in {"passes": passes, "solver": solver}.items():
        if sys.argv[1:] in ([], [part]):
            run(gambol.load("shipped"))
