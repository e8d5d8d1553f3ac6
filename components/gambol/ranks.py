"""Running a stage as several processes: starting them, and dealing work out among them."""

import atexit
import os
import shlex
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from datetime import timedelta
from pathlib import Path
from typing import TypeVar

import psutil

from gambol.errors import InputError

PROCESSES, LAUNCHER = "GAMBOL_PROCESSES", "GAMBOL_LAUNCHER"
_MEETING = "GAMBOL_MEETING"
# One rank may be scoring its share for a long time while the others wait.
_LONGEST_WAIT = timedelta(hours=6)
T = TypeVar("T")
R = TypeVar("R")


def rank() -> int:
    return int(os.environ.get("RANK", 0)) if rank_count() > 1 else 0


def rank_count() -> int:
    return int(os.environ.get("WORLD_SIZE", 1))


def join() -> None:
    """Meet the other processes, if this one was started among several."""
    if rank_count() == 1:
        return
    import torch
    from torch import distributed

    from gambol.device import device_name

    if on_gpu := device_name() == "cuda":
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    distributed.init_process_group(
        "cpu:gloo,cuda:nccl" if on_gpu else "gloo",
        os.environ.get(_MEETING, "env://"),
        _LONGEST_WAIT,
        rank_count(),
        rank(),
    )
    atexit.register(lambda: distributed.is_initialized() and distributed.destroy_process_group())


def spread(batch_size: int = 0) -> None:
    """Go on as one of several processes, each of which runs this command from its start.

    There is one for each GPU, or GAMBOL_PROCESSES, but no more than can share the batch evenly.
    If GAMBOL_LAUNCHER names a command, that starts them all, and this process ends with them.
    """
    if "WORLD_SIZE" in os.environ:
        return
    command = [sys.executable, *sys.orig_argv[1:]]
    if launcher := shlex.split(os.environ.get(LAUNCHER, "")):
        child = subprocess.Popen([*launcher, *command])
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: child.terminate())
        status = child.wait()
        raise SystemExit(status if status >= 0 else 128 - status)
    count = max(n for n in range(1, _processes_wanted() + 1) if batch_size % n == 0)
    if count > 1:
        _start_others(command, count)
        join()


def dealt(work: Callable[[Sequence[T]], Sequence[R]], items: Sequence[T], size: int) -> list[R]:
    """`work`'s results for all items, in order, with each batch of `size` done on one rank.

    The batches are the same for any number of ranks, and so are the results.
    """
    starts = range(0, len(items), size)[rank() :: rank_count()]
    batches = dict(gathered([(start, work(items[start : start + size])) for start in starts]))
    return [result for start in sorted(batches) for result in batches[start]]


def gathered(own: Sequence[T]) -> list[T]:
    """Every rank's items, on every rank."""
    if rank_count() == 1:
        return list(own)
    from torch import distributed

    shares: list[Sequence[T]] = [()] * rank_count()
    distributed.all_gather_object(shares, own)
    return [item for share in shares for item in share]


def _processes_wanted() -> int:
    if asked := os.environ.get(PROCESSES, "").strip():
        if not asked.isdecimal() or int(asked) < 1:
            raise InputError(f"{PROCESSES} must be a whole number, 1 or more, not {asked!r}.")
        return int(asked)
    import torch

    from gambol.device import device_name

    return torch.cuda.device_count() if device_name() == "cuda" else 1


def _start_others(command: list[str], count: int) -> None:
    """They meet in a file and talk on loopback, since torchrun listens on every interface."""
    import torch

    meeting = tempfile.TemporaryDirectory(prefix="gambol-ranks-")
    torch.set_num_threads(max(1, torch.get_num_threads() // count))
    loopback = next(name for name in psutil.net_if_addrs() if name.lower().startswith("lo"))
    os.environ |= {
        _MEETING: Path(meeting.name, "ranks").as_uri(),
        "OMP_NUM_THREADS": str(torch.get_num_threads()),
        **dict.fromkeys(("GLOO_SOCKET_IFNAME", "NCCL_SOCKET_IFNAME"), loopback),
        # The rest is what torchrun sets, and Lightning reads.
        **dict.fromkeys(("WORLD_SIZE", "LOCAL_WORLD_SIZE"), str(count)),
        **dict.fromkeys(("RANK", "LOCAL_RANK", "GROUP_RANK"), "0"),
        "TORCHELASTIC_RUN_ID": "gambol",
    }
    others = [
        subprocess.Popen(command, env=os.environ | {"RANK": str(n), "LOCAL_RANK": str(n)})
        for n in range(1, count)
    ]

    def end_others() -> None:
        for other in psutil.wait_procs(psutil.Process().children(), timeout=10)[1]:
            other.kill()
        meeting.cleanup()

    def end_with_any_that_fails() -> None:
        while not (failed := [other.returncode for other in others if other.poll()]):
            time.sleep(1)
        # This rank would wait for it for hours. It first gets time to save a checkpoint.
        time.sleep(30)
        end_others()
        os._exit(abs(failed[0]))

    atexit.register(end_others)
    threading.Thread(target=end_with_any_that_fails, daemon=True).start()
