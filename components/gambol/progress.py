"""Progress as lines of text, which read well in a log and which `gambol run` draws as bars."""

import logging
import re
import time
from collections.abc import Callable
from contextvars import ContextVar
from datetime import timedelta

log = logging.getLogger(__name__)

PROGRESS_LINE = re.compile(r"(?P<done>\d+)/(?P<total>\d+) (?P<detail>\w+, .* left.*)")
WATCHER: ContextVar[Callable[[int, int], None] | None] = ContextVar("watcher", default=None)
"""Told what is done, and of how much, at each advance. It may raise to stop the work."""
_SECONDS_BETWEEN_LINES = 3


class Progress:
    def __init__(self, total: int, unit: str, done: int = 0) -> None:
        self._total, self._unit, self._first, self._done = total, unit, done, done
        self._started = self._reported = self._counted = time.monotonic()

    def advance(self, count: int = 1, note: str = "") -> None:
        # Work may end in bursts, so a line is about what was done before this call.
        now = time.monotonic()
        if self._done == self._first:
            self._reported = now
        elif now - self._reported >= _SECONDS_BETWEEN_LINES:
            self._reported = now
            seconds_each = (self._counted - self._started) / (self._done - self._first)
            seconds = self._started + seconds_each * (self._total - self._first) - now
            left = timedelta(seconds=max(0, round(seconds)))
            log.info("%d/%d %s, %s left%s", self._done, self._total, self._unit, left, note)
        self._done, self._counted = self._done + count, now
        if watcher := WATCHER.get():
            watcher(self._done, self._total)
