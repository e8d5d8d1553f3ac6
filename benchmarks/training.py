"""Steps at the papers' sizes against the machine's limit, and the time to reach a given error.

Run it in a workspace with prepared data: python benchmarks/training.py [steps | errors]
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from timing import median_seconds, section, tell
from torch.nn.functional import cross_entropy
from torch.utils.flop_counter import FlopCounterMode

import gambol
from gambol.data.corpus import Corpus
from gambol.data.embeddings import Embeddings
from gambol.device import device_name, has_fast_bfloat16
from gambol.models.padding import padded
from gambol.models.taat.act_job import ActJob
from gambol.models.taat.act_model import MAX_CODES, ActModel
from gambol.models.taat.vqvae import Vqvae
from gambol.models.taat.vqvae_job import VqvaeJob
from gambol.motion.features import features_to_joints
from gambol.settings.act import ActSettings
from gambol.settings.vqvae import VqvaeSettings
from gambol.training.fit import fit

DEVICE = device_name()
WARM_STEPS, TIMED_STEPS = (60, 100) if DEVICE == "cuda" else (1, 3)
# What T2M-GPT's recipes reach on CMU's `val` split; see docs/speed.md.
GOAL_MM, GOAL_NATS = 162.7, 6.77
BUDGETS = (25, 50, 100, 200, 400, 800)
SMALL_ACT = {"width": 256, "layers": 6, "heads": 4, "step_share": 0, "shifted_codes": False}


def now():
    if DEVICE == "cuda":
        torch.cuda.synchronize()
    return time.perf_counter()


def trained(job):
    """Seconds, from the first step to the last."""
    marks, loss = [], job.loss
    job.loss = lambda batch: (marks.append(now()), loss(batch))[1]
    job.on_train_end = lambda: marks.append(now())
    with tempfile.TemporaryDirectory() as folder:
        fit(job, Path(folder) / "job.ckpt")
    return np.array(marks)


def limit_flops(dtype):
    size = 8192 if DEVICE == "cuda" else 2048
    square = torch.randn(size, size, dtype=dtype, device=DEVICE)
    return 2 * size**3 / median_seconds(lambda: (square @ square, now()))


def new_vqvae(corpus, profile, **changes):
    torch.manual_seed(0)
    vqvae = Vqvae(VqvaeSettings(**section(profile, "vqvae") | changes), corpus.skeleton)
    vqvae.set_statistics(corpus.statistics)
    return VqvaeJob(vqvae, [sample.features for sample in corpus.samples("train")])


def new_act(corpus, embed, vqvae, profile, every=1, **changes):
    torch.manual_seed(0)
    settings = ActSettings(**section(profile, "act") | changes)
    samples = corpus.samples("train", settings.min_frames)[::every]
    width = embed([samples[0].captions[0].text])[0].shape[1]
    model = ActModel(settings, vqvae.settings.codes, width)
    return ActJob(model, samples, corpus.actions.instructions, vqvae, embed)


def useful_flops(job, step):
    """Of a step's products, forward and backward. Act's are counted for its real tokens alone."""
    batch = job.batch(step, np.random.default_rng([job.schedule.seed, step, 0]))
    if "targets" in batch:
        tokens = (batch["targets"] >= 0).sum().item() + batch["context"].numel()
        layers = (*job.model.transformer.parameters(), job.model.head.weight)
        return 6 * tokens * sum(weight.numel() for weight in layers if weight.ndim > 1)
    with FlopCounterMode(display=False) as counter:
        job.loss({name: each[:8].to(DEVICE) for name, each in batch.items()}).backward()
    job.zero_grad()
    return counter.get_total_flops() * job.schedule.batch_size / 8


def paper_steps(corpus, embed, shipped_codes):
    dtypes = [torch.float32] + [torch.bfloat16] * has_fast_bfloat16(DEVICE)
    limits = {dtype: limit_flops(dtype) for dtype in dtypes}
    print(", ".join(f"{limit / 1e9:.0f} GFLOP/s in {dtype}" for dtype, limit in limits.items()))
    steps = WARM_STEPS + TIMED_STEPS + 1
    for name, job in (
        ("VQ-VAE", new_vqvae(corpus, "paper", steps=steps)),
        ("Act", new_act(corpus, embed, shipped_codes, "paper", every=4, steps=steps)),
    ):
        timed = range(WARM_STEPS, steps - 1)
        flops = np.mean([useful_flops(job.to(DEVICE), step) for step in timed])
        seconds = np.diff(trained(job))[timed].mean()
        rate = f"{flops / seconds / 1e9:.0f} GFLOP/s, {flops / seconds / limits[dtypes[-1]]:.0%}"
        tell(f"A step of the paper's {name}, batch {job.schedule.batch_size}", seconds, rate)


def error_mm(reconstruct, corpus):
    """Root-relative, on whole `val` clips."""
    clips = [sample.features[:196] for sample in corpus.samples("val", 40)]
    errors = []
    for clip, output in zip(clips, reconstruct(clips), strict=True):
        gaps = features_to_joints(output, corpus.skeleton)
        gaps -= features_to_joints(clip[: len(output)], corpus.skeleton)
        errors += list(1000 * np.linalg.norm(gaps - gaps[:, :1], axis=-1).mean(1))
    return np.mean(errors)


def val_tokens(corpus, embed, vqvae):
    """Text states, their mask, and the codes with their end, padded with -1."""
    samples = corpus.samples("val", 40)
    codes = vqvae.encode([sample.features[: 4 * MAX_CODES] for sample in samples])
    targets = padded([np.append(each, vqvae.settings.codes) for each in codes], fill=-1)[0]
    return *padded(embed([sample.captions[0].text for sample in samples])), targets


@torch.no_grad()
def loss_nats(model, tokens):
    states, present, targets = (each.to(DEVICE) for each in tokens)
    given = targets[:, :0], targets[:, :-1].clamp(min=0), torch.zeros_like(targets[:, 0])
    logits = model(model.prefix(states, present), *given)
    return cross_entropy(logits.flatten(0, 1), targets.flatten(), ignore_index=-1).item()


def time_to_reach(name, goal, job_of, measure):
    """The rate falls to zero over a run, so each budget of steps is a run of its own."""
    for steps in BUDGETS:
        job = job_of(steps)
        seconds, reached = np.ptp(trained(job)), measure(job.model)
        if reached <= goal:
            break
    tell(f"{name} to {goal}", seconds, f"{reached:.2f} after {steps} steps")


def errors(corpus, embed, shipped_codes):
    time_to_reach(
        "The cpu profile's VQ-VAE, in mm,",
        GOAL_MM,
        lambda steps: new_vqvae(corpus, "cpu", steps=steps),
        lambda model: error_mm(model.reconstruct, corpus),
    )
    tokens = val_tokens(corpus, embed, shipped_codes)
    time_to_reach(
        "Act at 6x256, in nats,",
        GOAL_NATS,
        lambda steps: new_act(corpus, embed, shipped_codes, "cpu", steps=steps, **SMALL_ACT),
        lambda model: loss_nats(model, tokens),
    )


if __name__ == "__main__":
    data = Corpus(Path("artifacts"), "annotate"), Embeddings(Path("artifacts/embed"))
    codes = Vqvae.load(gambol.load("shipped").bundle.part("vqvae"))
    for part, run in {"steps": paper_steps, "errors": errors}.items():
        if sys.argv[1:] in ([], [part]):
            run(*data, codes)
