"""Each feature with the shipped bundle, from a cold command and in warm Python, small and large.

python benchmarks/commands.py
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from timing import PROMPTS, median_seconds, seconds_and_memory, tell

import gambol

GAMBOL = [sys.executable, "-m", "gambol"]
LONG_S, MANY = 600, 10_000
WALK, RUN = "a person walks", "a person runs"


def quick_commands(folder):
    def timed(*command):
        return median_seconds(
            lambda: subprocess.run(command, cwd=folder, check=True, capture_output=True), 3
        )

    tell("gambol --help", timed(*GAMBOL, "--help"))
    tell("gambol convert, 10 s of BVH to glb", timed(*GAMBOL, "convert", "short.bvh", "out.glb"))
    floor = timed(sys.executable, "-c", "import torch; from transformers import BertModel")
    tell("Importing torch and BertModel", floor)
    cold = timed(*GAMBOL, "generate", WALK, "-o", "out.glb")
    tell("gambol generate, cold", cold, f"{cold / floor:.2f}x")


def slow_commands(folder):
    numbered = (f"{PROMPTS[n % len(PROMPTS)]} in room {n}" for n in range(MANY))
    (folder / "many.txt").write_text("\n".join(numbered))
    for command in (
        ["generate", WALK, "--seconds", str(LONG_S), "-o", "out.bvh"],
        ["generate", "--prompts", "many.txt", "--seconds", "4", "--format", "npy", "-o", "many"],
        ["caption", "two-minutes.bvh"],
        ["complete", "long.bvh", "--between", "300:304", "-o", "out.bvh"],
        ["edit", "long.bvh", "--from", WALK, "--to", RUN, "-o", "out.bvh"],
        ["track", "long.bvh", "-o", "out.bvh"],
    ):
        seconds, memory = seconds_and_memory([*GAMBOL, *command], folder)
        tell(f"gambol {' '.join(command)}", seconds, f"{memory:.1f} GB")


def in_python(models, motion, folder):
    works = {
        "caption": lambda: models.caption(motion),
        "complete by 4 s": lambda: models.complete(motion, 4),
        "edit": lambda: models.edit(motion, WALK, RUN),
        "track": lambda: models.track(motion),
    }
    for suffix in ("bvh", "glb", "npy", "npz"):
        path = folder / f"saved.{suffix}"
        works[f"save {suffix}"] = lambda path=path: motion.save(path)
        works[f"load {suffix}"] = lambda path=path: gambol.Motion.load(path)
    for suffix in ("gif", "mp4"):
        works[f"save {suffix}"] = lambda suffix=suffix: motion.save(folder / f"saved.{suffix}")
    for name, work in works.items():
        tell(f"Python, 10 s of motion, {name}", median_seconds(work, 1))


if __name__ == "__main__":
    shipped = gambol.load("shipped")
    with tempfile.TemporaryDirectory() as scratch:
        place, short = Path(scratch), shipped.generate(WALK, 10)
        short.save(place / "short.bvh")
        quick_commands(place)
        in_python(shipped, short, place)
        long = shipped.generate(WALK, LONG_S - 1)
        long.save(place / "long.bvh")
        long[:2400].save(place / "two-minutes.bvh")
        slow_commands(place)
