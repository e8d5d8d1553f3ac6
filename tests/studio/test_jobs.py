import asyncio
import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
import torch

from gambol.progress import Progress
from gambol.review.ratings import Assignment, rate, read_ratings
from gambol.studio.jobs import FILES, MODELS, Job

LAYER = torch.nn.Linear(1, 1)


@pytest.mark.parametrize(
    ("pool", "step"),
    [(MODELS, lambda: LAYER(torch.ones(1))), (FILES, lambda: Progress(4, "frames").advance())],
)
def test_cancelling_stops_the_work_itself(pool, step):
    started, ended, given_up = threading.Event(), threading.Event(), threading.Event()

    def endless():
        try:
            while not given_up.is_set():
                step()
                started.set()
        finally:
            ended.set()

    async def cancel():
        task = asyncio.create_task(Job().call(pool, "Working", endless))
        await asyncio.to_thread(started.wait, 60)
        task.cancel()
        await asyncio.wait([task])

    asyncio.run(cancel())
    stopped = ended.wait(60)
    given_up.set()
    assert stopped
    asyncio.run(Job().call(pool, "Working", step))


def test_a_job_hears_only_its_own_warnings_and_progress():
    both_began = threading.Barrier(2)

    def work(count):
        both_began.wait(60)
        logging.getLogger("gambol.test").warning("Warning %d", count)
        Progress(4, "frames").advance(count)

    async def together(jobs):
        await asyncio.gather(*(job.call(FILES, "", partial(work, n)) for n, job in jobs.items()))

    asyncio.run(together(jobs := {1: Job(), 3: Job()}))
    assert [(job.warnings, job.share_done) for job in jobs.values()] == [
        (["Warning 1"], 0.25),
        (["Warning 3"], 0.75),
    ]


def test_ratings_given_at_once_are_all_kept(tmp_path):
    rows = [Assignment(f"rater {n % 4}", f"item {n}") for n in range(40)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda row: rate(tmp_path, "scenes", row, "reasonable"), rows))
    assert set(read_ratings(tmp_path, "scenes")) == set(rows)
