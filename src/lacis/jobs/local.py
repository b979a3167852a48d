"""The in-process runner. Threads are enough, because the kernels and CP-SAT release the GIL."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

from lacis.jobs.job import Job, Standing
from lacis.jobs.plan import Cursor, Unit

OnProgress = Callable[[str, float], None]

_WORTH_THREADS = 0.005  # seconds of work in a round


def run(job: Job, cores: int | None = None, on_progress: OnProgress | None = None) -> Any:
    """Run a job's plan to the end, and return its result record."""
    cores = cores or available_cores()
    standing, done = Standing(), 0.0
    plan, pool = job.plan(standing), ThreadPoolExecutor(cores, "lacis")
    try:
        # Threads inside BLAS would fight ours, and could change the order of its sums.
        with _blas(type(job)).limit(limits=1):
            cursor = Cursor(plan)
            while cursor.units:
                outputs = []
                for output in _outputs(cursor.units, pool if cores > 1 else None):
                    outputs.append(output)
                    if on_progress:
                        on_progress(
                            standing.stage, done + (standing.fraction - done) * len(outputs) / len(cursor.units)
                        )
                done = standing.fraction
                cursor.advance(outputs)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    return cursor.result


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _outputs(units: list[Unit[Any]], pool: ThreadPoolExecutor | None) -> Iterator[Any]:
    if pool and len(units) > 1 and sum(unit.seconds for unit in units) > _WORTH_THREADS:
        return pool.map(lambda unit: unit.run(), units)
    return (unit.run() for unit in units)


@cache
def _blas(_: type[Job]) -> Any:
    """Find the BLAS libraries once for each kind of job, since its plan may have loaded another."""
    return ThreadpoolController()
