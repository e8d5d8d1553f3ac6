"""The figures in docs/data.md.

python benchmarks/capture.py 012181.npy TAKE.bvh...

Each take is CMU's walk 02_01 on some rig, and 012181.npy is HumanML3D's clip of it. Long takes
repeat its rows. Times are CPU seconds of the whole `gambol convert` process. Needs POSIX.
"""

import os
import subprocess
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from gambol.motion.features import face_forward
from gambol.motion.motion import Motion
from gambol.motion.rotations import dot, length, unit
from gambol.motion.skeleton import HUMANML3D

BONE_ENDS = {"thighs": [4, 5], "shins": [7, 8], "upper arms": [18, 19], "forearms": [20, 21]}
MINUTES = (6, 60)


def agreement(take: Motion, reference: Motion) -> str:
    frames = min(len(take.resampled(20)), len(reference))
    pair = [face_forward(m.resampled(20).joints[:frames], HUMANML3D) for m in (take, reference)]
    cosines = dot(*(unit(HUMANML3D.bones(joints)) for joints in pair))
    degrees = np.degrees(np.arccos(cosines.clip(-1, 1))).mean(0)
    ours, theirs = (length(joints[-1, 0] - joints[0, 0]) for joints in pair)
    limbs = (f"{name} {degrees[np.array(ends) - 1].mean():.1f}" for name, ends in BONE_ENDS.items())
    return f"degrees: {', '.join(limbs)}; travel {ours / theirs - 1:+.1%}"


def write_long(source: Path, frames: int, fps: float, path: Path) -> None:
    head, _, motion = source.read_text().partition("MOTION")
    rows = motion.strip().splitlines()[3:]
    with path.open("w") as file:
        file.write(f"{head}MOTION\nFrames: {frames}\nFrame Time: {1 / fps}\n")
        file.writelines(f"{row}\n" for row in islice(cycle(rows), frames))


def conversion(source: Path, out: Path) -> str:
    command = [sys.executable, "-m", "gambol", "convert", str(source), str(out)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    peak_mb = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    seconds = usage.ru_utime + usage.ru_stime
    return f"{source.stat().st_size / 1e6:.1f} MB in {seconds:.2f} s, peak {peak_mb:.0f} MB"


def main() -> None:
    reference, *takes = map(Path, sys.argv[1:])
    with tempfile.TemporaryDirectory() as scratch:
        long, out = Path(scratch, "long.bvh"), Path(scratch, "out.npy")
        for path in takes:
            take = Motion.load(path)
            print(path.name, agreement(take, Motion.load(reference)))
            print(f"  {take.seconds:.1f} s at {take.fps:g} fps:", conversion(path, out))
            for minutes in MINUTES:
                write_long(path, round(60 * minutes * take.fps), take.fps, long)
                print(f"  {minutes} minutes:", conversion(long, out))


if __name__ == "__main__":
    main()
