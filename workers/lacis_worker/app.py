"""The Celery worker."""

import gc
import logging
import socket
import uuid
import warnings

from celery import signals
from celery.exceptions import SecurityWarning
from celery.utils.log import get_logger

from lacis.jobs import local
from lacis.kinds import KINDS
from lacis.version import algorithm_version
from lacis_store.connection import TASK, Connection, task_queue
from lacis_store.work import WorkQueue
from lacis_worker.heartbeat import Heartbeat
from lacis_worker.runner import Runner

log = logging.getLogger("lacis.worker")


class _Process:
    """What each forked process has of its own."""

    def __init__(self, url: str) -> None:
        self._url = url

    def begin(self, **_: object) -> None:
        self.runner = Runner(WorkQueue(Connection(self._url)))
        self._heartbeat = Heartbeat(self.runner)
        self._heartbeat.start()

    def end(self, **_: object) -> None:
        self._heartbeat.leave()


def run_worker(url: str, processes: int) -> int:
    """Work until SIGTERM or SIGINT, finish the tasks at hand, and return an exit code."""
    app, version, process = Connection(url).celery, algorithm_version(), _Process(url)
    app.conf.update(
        # Together: take a message only when a process is free to act on it.
        task_acks_late=True,
        worker_prefetch_multiplier=1,
        worker_enable_prefetch_count_reduction=False,
        worker_lost_wait=0.1,
        worker_enable_remote_control=False,  # it crashes a busy worker when Redis restarts
        worker_cancel_long_running_tasks_on_connection_loss=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_channel_error_retry=True,
    )

    @app.task(name=TASK)
    def work() -> None:
        process.runner.work()

    signals.worker_process_init.connect(process.begin)
    signals.worker_process_shutdown.connect(process.end)
    signals.setup_logging.connect(_keep_our_logging)
    load_kernels()  # once, here, so that every fork starts with them
    gc.freeze()  # or each full collection would walk numba's many objects, and copy their pages
    log.info("working with %d processes, version %s", processes, version)
    warnings.simplefilter("ignore", SecurityWarning)  # as root, it advises a flag that lacis does not have
    worker = app.Worker(
        hostname=f"lacis-{uuid.uuid4().hex[:8]}@{socket.gethostname()}",
        queues=[task_queue(version)],
        concurrency=processes,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
        redirect_stdouts=False,
        quiet=True,
    )
    worker.start()
    return int(worker.exitcode or 0)


def load_kernels() -> None:
    """Load the kernels that default jobs use, compiling any that are not cached."""
    for kind in KINDS.values():
        for job in kind.job.rehearsals():
            local.run(job, cores=1)


def _keep_our_logging(**_: object) -> None:
    get_logger("celery").setLevel(logging.WARNING)
