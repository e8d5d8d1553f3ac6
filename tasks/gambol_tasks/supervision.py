"""Running a command that stops cleanly when asked, and never outlives its parent.

The command runs under a small keeper, in a process group of its own. The parent holds the keeper's
standard input, so however the parent ends, the keeper sees the pipe close. All of Gambol's
POSIX-only calls are here.
"""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

_SECONDS_TO_STOP = 90


class Supervised:
    def __init__(
        self,
        command: Sequence[str],
        folder: Path,
        environment: Mapping[str, str],
        *,
        whole_group: bool,
    ) -> None:
        """`whole_group` interrupts the command's children too, as Ctrl-C in a terminal does."""
        self._keeper = subprocess.Popen(
            [sys.executable, __file__, "group" if whole_group else "leader", *command],
            cwd=folder,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        )

    def lines(self) -> Iterator[str]:
        """Standard output and error, until the command ends."""
        assert self._keeper.stdout
        for line in self._keeper.stdout:
            yield line.rstrip()

    def stop(self) -> None:
        assert self._keeper.stdin
        self._keeper.stdin.close()

    def wait(self) -> int:
        status = self._keeper.wait()
        self.stop()
        return status


def _keep(command: list[str], whole_group: bool) -> int:
    stopping = threading.Event()
    # With a handler here, the command starts with the default one even under `nohup` or `&`.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    child = subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True)

    def signal_group(number: int) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, number)

    def watch_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        stopping.set()

    def stop_child() -> None:
        stopping.wait()
        (signal_group if whole_group else child.send_signal)(signal.SIGINT)
        threading.Event().wait(_SECONDS_TO_STOP)
        signal_group(signal.SIGKILL)

    for work in (watch_parent, stop_child):
        threading.Thread(target=work, daemon=True).start()
    status = child.wait()
    signal_group(signal.SIGTERM)
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    sys.exit(_keep(sys.argv[2:], whole_group=sys.argv[1] == "group"))
