"""Each stage's time and memory before its training begins, on a corpus and on copies of it.

python benchmarks/scale.py DATA [COPIES]
DATA has HumanML3D's layout. Copies share their captions, so `annotate` and `embed` gain no work.
"""

import sys
import tempfile
from pathlib import Path

from timing import PROFILES, seconds_and_memory, tell

from gambol.settings.section import read_params, write_yaml

TRAINED = ("evaluator", "vqvae", "act", "ctmv", "mcre", "diffusion")


def write_copies(data, folder, copies):
    for kind in ("new_joints", "texts"):
        (folder / kind).mkdir(parents=True)
        for path in (data / kind).iterdir():
            for copy in range(copies):
                (folder / kind / f"{path.stem}{copy:02}{path.suffix}").symlink_to(path)
    for split in ("train.txt", "val.txt", "test.txt"):
        names = (data / split).read_text().split()
        copied = (f"{name}{copy:02}" for name in names for copy in range(copies))
        (folder / split).write_text("\n".join(copied))


if __name__ == "__main__":
    count, params = int(next(iter(sys.argv[2:]), 10)), read_params(PROFILES / "cpu.yaml")
    params["ingest"]["data"] = "data/raw/copies"
    for name in TRAINED:
        params[name]["steps"] = 2
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        write_copies(Path(sys.argv[1]).absolute(), root / params["ingest"]["data"], count)
        write_yaml(root / "params.yaml", params)
        for stage in ("ingest", "annotate", "embed", *TRAINED):
            command = [sys.executable, "-m", f"gambol.stages.{stage}"]
            seconds, memory = seconds_and_memory(command, root)
            tell(f"{stage} on {count} copies", seconds, f"{memory:.1f} GB")
