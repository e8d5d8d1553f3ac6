"""Training at the papers' sizes as a share of the GPU's peak, and the time to sample.

Run it in a workspace with prepared data: python benchmarks/gpu.py [--bundle DIR] [--peak TFLOPS]
The paper-sized models have random weights.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from torch.utils.flop_counter import FlopCounterMode

import gambol
from gambol.data.corpus import Corpus
from gambol.data.embeddings import Embeddings
from gambol.device import device_name
from gambol.models.generator import Context, Request
from gambol.models.parts import save_part
from gambol.models.taat.act import Act
from gambol.models.taat.act_job import ActJob
from gambol.models.taat.act_model import ActModel
from gambol.models.taat.vqvae import Vqvae
from gambol.models.taat.vqvae_job import VqvaeJob
from gambol.settings.act import ActSettings
from gambol.settings.section import read_params
from gambol.settings.vqvae import VqvaeSettings
from gambol.text.everyday import everyday_actions
from gambol.training.fit import fit

WARM_STEPS, TIMED_STEPS = 60, 100
PROMPT = "a person dances"


def now():
    if torch.cuda.is_available():
        torch.cuda.synchronize()
    return time.perf_counter()


def timed(name, work, runs=10):
    times = []
    for _ in range(3 + runs):
        start = now()
        work()
        times.append(now() - start)
    print(f"{name}: {1000 * np.median(times[3:]):.1f} ms", flush=True)


def useful_flops(job, steps):
    """Of a mean step's products, forward and backward, less the share that is padding."""
    total = 0
    for step in steps:
        batch = job.batch(step, np.random.default_rng([job.schedule.seed, step, 0]))
        with FlopCounterMode(display=False) as counter:
            job.loss({name: each.to(device_name()) for name, each in batch.items()}).backward()
        padding = 0
        if "targets" in batch:
            places = batch["targets"].numel() + batch["context"].numel()
            padding = (batch["targets"] < 0).sum().item() / places
        total += counter.get_total_flops() * (1 - padding)
    return total / len(steps)


def time_training(name, job, folder, peak):
    marks, loss = [], job.loss
    flops = useful_flops(job.to(device_name()), range(WARM_STEPS, WARM_STEPS + 8))
    job.zero_grad()

    def marking(batch):
        if job.global_step in (WARM_STEPS, WARM_STEPS + TIMED_STEPS):
            marks.append(now())
        return loss(batch)

    job.loss = marking
    fit(job, folder / f"{name}.ckpt")
    seconds = (marks[1] - marks[0]) / TIMED_STEPS
    rate = flops / seconds / 1e12
    print(
        f"{name}, batch {job.schedule.batch_size}: {1000 * seconds:.1f} ms a step, "
        f"{rate:.0f} TFLOP/s, {rate / peak:.0%} of peak",
        flush=True,
    )


def paper_sizes(folder, peak):
    paper = {name: read_params(Path("profiles/paper.yaml"))[name] for name in ("vqvae", "act")}
    corpus, embed = Corpus(Path("artifacts"), "annotate"), Embeddings(Path("artifacts/embed"))
    short = {"steps": WARM_STEPS + TIMED_STEPS + 1}
    vqvae = Vqvae(VqvaeSettings(**{**paper["vqvae"], **short}), corpus.skeleton)
    vqvae.set_statistics(corpus.statistics)
    samples = corpus.samples("train", paper["act"]["min_frames"])[::4]
    time_training("VQ-VAE", VqvaeJob(vqvae, [s.features for s in samples]), folder, peak)
    sizes = {"codes": vqvae.settings.codes, "text_width": embed([PROMPT])[0].shape[1]}
    model = ActModel(ActSettings(**{**paper["act"], **short}), **sizes)
    job = ActJob(model, samples, corpus.actions.instructions, vqvae, embed)
    time_training("Act", job, folder, peak)

    vqvae.save(folder / "vqvae")
    save_part(folder / "act", model, settings=model.settings.model_dump(), sizes=sizes)
    states = embed([PROMPT])  # As in the peers' timings, a fixed vector stands for the text.
    act = Act(Context(folder / "act", corpus.skeleton, lambda _: states, folder.joinpath))
    for count in (1, 32):
        requests = [Request(PROMPT, seed, 200) for seed in range(count)]
        timed(f"Act at its paper size, {count} of 10 s", lambda r=requests: act.generate(r), 5)


def bundle_sizes(models):
    for model in ("diffusion", "act"):
        for count in (1, 32):
            texts = [action.name for action in everyday_actions()[:count]]
            options = {"model": model, "foot_lock": False}
            name = f"The bundle's {model}, text to joints, {count} of 10 s"
            timed(name, lambda t=texts, o=options: models.generate(t, 10, **o))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bundle")
    parser.add_argument("--peak", type=float, default=989, help="an H100's, in dense bfloat16")
    given = parser.parse_args()
    bundle_sizes(gambol.load(given.bundle))
    with tempfile.TemporaryDirectory() as scratch:
        paper_sizes(Path(scratch), given.peak)
