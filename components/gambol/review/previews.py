"""Small looping pictures of many motions."""

import os
import signal
from collections.abc import Mapping
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from io import BytesIO
from multiprocessing import get_context
from pathlib import Path

from gambol.motion.motion import Motion
from gambol.motion.preview import render_frames
from gambol.progress import Progress

SIZE, SUFFIX = 240, ".webp"
_FPS, _MAX_SECONDS = 10, 60
_PREVIEWS_WORTH_A_PROCESS = 16


def write_previews(motions: Mapping[Path, Motion]) -> None:
    workers = min(os.cpu_count() or 1, 16, len(motions) // _PREVIEWS_WORTH_A_PROCESS)
    pool = (
        ProcessPoolExecutor(workers, get_context("spawn"), _leave_ctrl_c_to_the_parent)
        if workers > 1
        else ThreadPoolExecutor(1)
    )
    progress = Progress(len(motions), "previews")
    try:
        for _ in pool.map(_write_preview, motions.keys(), motions.values()):
            progress.advance()
    finally:
        pool.shutdown(cancel_futures=True)


def _leave_ctrl_c_to_the_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _write_preview(path: Path, motion: Motion) -> None:
    """One size and rate for all, so that neither tells which system made a motion."""
    path.write_bytes(preview(motion))


def preview(motion: Motion, fps: int = _FPS) -> bytes:
    """A looping WebP."""
    first, *rest = render_frames(motion.resampled(fps)[: _MAX_SECONDS * fps], SIZE)
    file = BytesIO()
    timing = {"append_images": rest, "duration": 1000 // fps}
    first.save(file, "WEBP", save_all=True, quality=60, method=0, **timing)
    return file.getvalue()
