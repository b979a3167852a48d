"""The Celery runner: what one task does."""

import logging
import time
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from lacis import wire
from lacis.errors import DeadlineError, JobError, LacisError, UnavailableError
from lacis.jobs.plan import Unit
from lacis.status import to_status
from lacis_store.work import LARGEST_VALUE, Claim, Piece, Report, Request, WorkQueue
from lacis_worker.packing import packs, worth_sharing
from lacis_worker.replay import Replay, log_entry

T = TypeVar("T")
P = ParamSpec("P")

_REPLAYS_KEPT = 16
_TURN_SECONDS = 0.45  # after this, a task begins no more jobs

log = logging.getLogger("lacis.worker")


class _UnwantedError(Exception):
    """The piece at hand was cancelled, deleted or done by another process."""


class Runner:
    """Runs pieces in one worker process. The heartbeat reads `current`, and sets `unwanted`."""

    def __init__(self, queue: WorkQueue) -> None:
        self.queue = queue
        self.current: Piece | None = None
        self.unwanted: Piece | None = None
        self.replays: dict[tuple[str, int], Replay] = {}  # by job and run, the least recently used first

    def work(self) -> None:
        """Do one task's worth of the work whose turn it is. If Celery cannot be asked for the next, go on."""
        while not self._run_claim(_patiently(self.queue.claim)):
            pass

    def _run_claim(self, claim: Claim) -> bool:
        pieces, woken = claim.pieces, True
        while pieces:
            reports, until = [], time.monotonic() + _TURN_SECONDS
            for piece, request in pieces:
                if report := self._attempt(piece, request, claim, until):
                    reports.append(report)
                if time.monotonic() > until:
                    break
            messages, following = _patiently(self.queue.commit, reports)
            woken = self.queue.wake(messages)
            if ended := [report.piece.job_id for report in reports if report.state != "running"]:
                log.info("ended", extra={"job": ",".join(ended)})
            pieces = [(following, None)] if following else []
        return woken

    def _attempt(self, piece: Piece, request: Request | None, claim: Claim, until: float) -> Report | None:
        self.current = piece
        replay = self.replays.pop((piece.job_id, piece.run), None)
        try:
            replay = self._caught_up(replay, piece, request)
            if piece.round is None:
                report = _wrap_up(piece, replay)
            elif piece.units:
                report = self._run_units(piece, piece.units, replay)
            else:
                report = self._advance(piece, replay, claim, until)
            if max(map(len, [report.outcome, *report.outputs])) > LARGEST_VALUE:
                raise JobError(f"the result is over the {LARGEST_VALUE >> 20} MiB that Redis holds: run it in-process")
        except _UnwantedError:
            return None
        except Exception as error:
            log.exception("job failed", extra={"job": piece.job_id})
            told = error if isinstance(error, LacisError) else JobError(f"{type(error).__name__}: {error}")
            return Report(piece, state="failed", outcome=to_status(told).SerializeToString())
        finally:
            self.current = None
        if report.state == "running":
            self.replays = dict([*self.replays.items(), ((piece.job_id, piece.run), replay)][-_REPLAYS_KEPT:])
        return report

    def _caught_up(self, replay: Replay | None, piece: Piece, request: Request | None) -> Replay:
        if replay is None or (piece.round is not None and replay.cursor.round > piece.round):
            if not (request := request or _patiently(self.queue.request, piece.job_id)):
                raise _UnwantedError
            replay = Replay(request)
        replay.catch_up(piece.round, lambda start: _patiently(self.queue.outputs, piece, start))
        if piece.round not in (None, replay.cursor.round):
            if _patiently(self.queue.beat, piece):
                raise JobError("the job's plan went another way on this worker: all workers must be of one build")
            raise _UnwantedError
        return replay

    def _run_units(self, piece: Piece, indices: range, replay: Replay) -> Report:
        cursor = replay.cursor
        outputs = self._outputs(cursor.units[indices.start : indices.stop])
        gain = (replay.standing.fraction - replay.fraction_before) * len(indices) / len(cursor.units)
        return Report(piece, len(indices), [log_entry(cursor.round, indices.start, outputs)], gain=gain)

    def _advance(self, piece: Piece, replay: Replay, claim: Claim, until: float) -> Report:
        """Run small rounds here, until the job ends, a round is worth sharing, or it is another job's turn."""
        cursor, report = replay.cursor, Report(piece)
        rounds: list[tuple[int, list[Any]]] = []
        idle_processes = claim.processes > 1 and claim.backlog < claim.processes and len(claim.pieces) == 1
        while cursor.units:
            seconds = [unit.seconds for unit in cursor.units]
            if worth_sharing(seconds, idle_processes=idle_processes):
                shares = packs(seconds, claim.processes)
                report.pieces = [Piece(piece.job_id, piece.run, cursor.round, units) for units in shares]
            elif rounds and time.monotonic() > until + _TURN_SECONDS / 4:
                report.pieces = [Piece(piece.job_id, piece.run, cursor.round)]
            if report.pieces:
                report.outputs = [log_entry(number, 0, outputs) for number, outputs in rounds]
                report.stage, report.fraction = replay.standing.stage, replay.fraction_before
                return report
            rounds.append((cursor.round, self._outputs(cursor.units)))
            report.units += len(cursor.units)
            replay.advance(rounds[-1][1])
        return Report(piece, report.units, state="succeeded", outcome=wire.to_bytes(cursor.result))

    def _outputs(self, units: list[Unit[Any]]) -> list[Any]:
        outputs = []
        for unit in units:
            if self.unwanted is self.current:
                raise _UnwantedError
            outputs.append(unit.run())
        return outputs


def _wrap_up(piece: Piece, replay: Replay) -> Report:
    """End a job at its deadline."""
    if not replay.cursor.units:
        result = replay.cursor.result
    elif replay.standing.best:
        result = replay.standing.best().model_copy(update={"cut_short": True})
    else:
        missed = to_status(DeadlineError("the deadline came before the job had any result"))
        return Report(piece, state="failed", outcome=missed.SerializeToString())
    return Report(piece, state="succeeded", outcome=wire.to_bytes(result))


def _patiently(call: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Wait out an outage of Redis: finished work is too dear to drop, and must not count as a failure."""
    while True:
        try:
            return call(*args, **kwargs)
        except UnavailableError:
            time.sleep(0.2)
