"""A job on a service."""

import logging
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Generic, Self, TypeVar, cast

from google.longrunning import operations_pb2 as pb

from lacis import wire
from lacis.client.channel import Channel
from lacis.kinds import KINDS
from lacis.status import from_status
from lacis.v1.service_pb2 import DownloadResultRequest, JobResult, JobState, JobStatus, WatchJobRequest
from lacis.words import NO_WORKER, waiting

R = TypeVar("R")

_WAIT_SLICE = 5.0

log = logging.getLogger("lacis.client")


@dataclass(frozen=True)
class Progress:
    """Where a job stands."""

    id: str
    kind: str
    state: str  # queued, running, succeeded, failed or cancelled
    stage: str
    fraction: float
    created: datetime
    no_worker: bool  # the job waits because no worker is alive
    error: str
    algorithm_version: str

    @property
    def done(self) -> bool:
        return self.state not in ("queued", "running")

    @classmethod
    def of(cls, operation: pb.Operation) -> Self:
        status = JobStatus.FromString(operation.metadata.value)
        return cls(
            id=operation.name.rpartition("/")[2],
            kind=status.kind,
            state=JobState.Name(status.state).removeprefix("JOB_STATE_").lower(),
            stage=status.stage,
            fraction=status.fraction,
            created=status.create_time.ToDatetime(UTC),
            no_worker=status.no_worker,
            error=operation.error.message,
            algorithm_version=status.algorithm_version,
        )


class RemoteJob(Generic[R]):
    """A handle on a job, which goes on without one. Methods raise `NotFoundError` once it is deleted."""

    def __init__(self, channel: Channel, job_id: str) -> None:
        self._channel, self.id, self._name = channel, job_id, f"operations/{job_id}"
        self._told_of_no_worker = False

    def status(self) -> Progress:
        return Progress.of(
            self._channel.call(self._channel.operations.GetOperation, pb.GetOperationRequest(name=self._name))
        )

    def done(self) -> bool:
        return self.status().done

    def result(self, timeout: float | None = None) -> R:
        """Wait for the result. Raises the job's own error, or `TimeoutError` if it is still running."""
        until = time.monotonic() + (math.inf if timeout is None else timeout)
        while not (operation := self._wait(min(max(until - time.monotonic(), 0), _WAIT_SLICE), until)).done:
            if time.monotonic() >= until:
                progress = Progress.of(operation)
                why = f", and {NO_WORKER}" if progress.no_worker else ""
                raise TimeoutError(f"job {self.id} is still {progress.state} after {timeout:g} s{why}")
        return cast("R", outcome(self._channel, operation))

    def wait(self, seconds: float) -> bool:
        """Wait a while for the job to end, and say whether it has."""
        return bool(self._wait(seconds).done)

    def watch(self) -> Iterator[Progress]:
        """Yield the job's progress now and at each change, until it ends."""
        request = WatchJobRequest(name=self._name)
        return map(Progress.of, self._channel.stream(self._channel.service.WatchJob, lambda: request))

    def cancel(self) -> None:
        """Stop the job, unless it has ended."""
        self._channel.call(self._channel.operations.CancelOperation, pb.CancelOperationRequest(name=self._name))

    def delete(self) -> None:
        """Stop the job, and remove it with its result."""
        self._channel.call(self._channel.operations.DeleteOperation, pb.DeleteOperationRequest(name=self._name))

    def _wait(self, seconds: float, until: float | None = None) -> pb.Operation:
        request = pb.WaitOperationRequest(name=self._name)
        request.timeout.FromMilliseconds(math.ceil(1000 * seconds))
        operation = self._channel.call(self._channel.operations.WaitOperation, request, until=until)
        if not (operation.done or self._told_of_no_worker) and Progress.of(operation).no_worker:
            log.warning(waiting("Job", self.id))
            self._told_of_no_worker = True
        return operation

    def __repr__(self) -> str:
        return f"<lacis job {self.id}>"


def outcome(channel: Channel, operation: pb.Operation) -> Any:
    """Return a finished operation's result as the library's type, or raise its error."""
    if operation.HasField("error"):
        raise from_status(operation.error)
    response, status = JobResult.FromString(operation.response.value), JobStatus.FromString(operation.metadata.value)
    kind = KINDS[status.kind]
    if response.WhichOneof("result") == kind.name:
        message = getattr(response, kind.name)
    else:
        message = wire.message_class(kind.result).FromString(_download(channel, operation.name))
    return kind.view(wire.from_message(kind.result, message), status.algorithm_version.partition("+")[0])


def _download(channel: Channel, name: str) -> memoryview:
    data = bytearray()

    def rest() -> DownloadResultRequest:
        return DownloadResultRequest(name=name, offset=len(data))

    for part in channel.stream(channel.service.DownloadResult, rest):
        data.extend(part.chunk)
    return memoryview(data)
