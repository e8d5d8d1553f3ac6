"""What the speed benchmarks share."""

import subprocess
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from gambol.settings.section import read_params

PROFILES = Path(__file__).parents[1] / "profiles"
PROMPTS = [
    f"{who} {does}"
    for who in ("a person", "someone", "a young woman", "the old man")
    for does in (
        *("dances to the music", "walks around in a wide circle", "stretches both arms"),
        *("swims", "sweeps the floor", "boxes", "sneaks along", "paces back and forth"),
    )
]


def section(profile, name):
    return dict(read_params(PROFILES / f"{profile}.yaml")[name])


def median_seconds(work, runs=5):
    """After one run that is not timed."""
    times = []
    for _ in range(1 + runs):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return float(np.median(times[1:]))


def seconds_and_memory(command, folder="."):
    """Memory is in GB, at its peak, and leaves out files that are only mapped."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(
        command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    while process.poll() is None:
        with suppress(psutil.Error):
            memory = process.memory_info()
            peak = max(peak, memory.rss - getattr(memory, "shared", 0))
        time.sleep(0.01)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - start, peak / 1e9


def tell(work, seconds, more=""):
    print(f"{seconds:9.3f} s  {work}{more and ': '}{more}", flush=True)
