"""The thread beside each worker process's work: it keeps the lease, stops unwanted work, and reconciles."""

import logging
import os
import threading
import time
from contextlib import suppress

from packaging.version import Version

from lacis.errors import UnavailableError
from lacis_worker.runner import Runner

_INTERVAL = 0.3
_STOP_WITHIN = 0.8  # seconds that an unwanted unit has to end by itself

log = logging.getLogger("lacis.worker")


class Heartbeat(threading.Thread):
    def __init__(self, runner: Runner) -> None:
        super().__init__(name="heartbeat", daemon=True)
        self._runner = runner
        self._leaving = threading.Event()
        self._unwanted_since = time.monotonic()

    def run(self) -> None:
        while not self._leaving.is_set():
            try:
                self._beat()
                self._forget()
                self._recover()
            except UnavailableError:
                pass
            except Exception:  # if this thread ended, a healthy process would look dead
                log.exception("heartbeat failed")
            self._leaving.wait(_INTERVAL)

    def leave(self) -> None:
        self._leaving.set()
        self.join(1)
        with suppress(UnavailableError):
            self._runner.queue.leave()

    def _beat(self) -> None:
        runner = self._runner
        piece = runner.current
        wanted, now = runner.queue.beat(piece), time.monotonic()
        if wanted or piece is None or piece is not runner.current:
            return
        if runner.unwanted is not piece:
            runner.unwanted, self._unwanted_since = piece, now
        elif now - self._unwanted_since > _STOP_WITHIN:
            # Compiled code cannot be interrupted. Celery forks a new process in a few milliseconds.
            log.info("ending this process to stop unwanted work", extra={"job": piece.job_id})
            runner.queue.leave()
            os._exit(1)

    def _forget(self) -> None:
        """Free the plans of jobs that other processes finished."""
        if kept := list(self._runner.replays):
            ended = self._runner.queue.ended([job_id for job_id, _ in kept])
            for job_id, run in kept:
                if job_id in ended:
                    self._runner.replays.pop((job_id, run), None)

    def _recover(self) -> None:
        queue = self._runner.queue
        for version in queue.connection.reconcile():
            # A later release may have written options that this one does not know.
            if version != queue.version and Version(version).release <= Version(queue.version).release:
                log.info("taking over the jobs of version %s", version)
                queue.adopt(version)
