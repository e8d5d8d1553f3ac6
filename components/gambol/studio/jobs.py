"""Work off the event loop, which tells how far it is and stops when it is asked to."""

import asyncio
import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import Context, ContextVar
from functools import cache
from typing import Any, TypeVar

from gambol.progress import WATCHER

T = TypeVar("T")

MODELS = ThreadPoolExecutor(1, "models")
"""Models are not safe to share between threads, so all tabs take turns on this one."""
FILES = ThreadPoolExecutor(4, "files")

_CURRENT: ContextVar["Job | None"] = ContextVar("job", default=None)


class _Stopped(BaseException):
    """Not an Exception, so that no library takes it for a failure to recover from."""


class Job:
    """One request from a page. It may call on the models several times."""

    def __init__(self) -> None:
        self.doing, self.is_queued = "Starting", False
        self.share_done: float | None = None
        self.warnings: list[str] = []
        self._started, self._is_stopped = time.monotonic(), False

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    async def call(self, pool: ThreadPoolExecutor, doing: str, work: Callable[[], T]) -> T:
        """If the awaiting task is cancelled, the work stops at its next layer or frame."""

        def in_thread() -> T:
            self.is_queued = False
            _CURRENT.set(self)
            WATCHER.set(self._advance)
            _listen_to_warnings()
            if pool is MODELS:
                _stop_between_layers()
            return work()

        self.doing, self.is_queued, self.share_done = doing, True, None
        try:
            return await asyncio.wrap_future(pool.submit(Context().run, in_thread))
        except asyncio.CancelledError:
            self._is_stopped = True
            raise

    def stop_if_asked(self) -> None:
        if self._is_stopped:
            raise _Stopped

    def _advance(self, done: int, total: int) -> None:
        self.share_done = done / total
        self.stop_if_asked()


@cache
def _stop_between_layers() -> None:
    """This reaches into every model, a researcher's own too, with no help from its code."""
    from torch.nn.modules.module import register_module_forward_pre_hook

    def check(*_: Any) -> None:
        if job := _CURRENT.get():
            job.stop_if_asked()

    register_module_forward_pre_hook(check)


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if (job := _CURRENT.get()) and record.getMessage() not in job.warnings:
            job.warnings.append(record.getMessage())


@cache
def _listen_to_warnings() -> None:
    logging.getLogger("gambol").addHandler(_Warnings(logging.WARNING))
