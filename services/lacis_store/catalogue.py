"""Jobs and batches as their owner sees them: submit, read, cancel, delete."""

import hashlib
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from lacis.errors import CancelledError, ConflictError, LacisError, NotFoundError, OverloadedError
from lacis.status import to_status
from lacis.version import algorithm_version
from lacis_store.connection import Connection

INLINE_BYTES = 2 << 20  # a larger result is read in chunks
CHUNK_BYTES = 1 << 20  # with the above, below the 4 MiB that gRPC clients accept by default


class Submission(NamedTuple):
    """A checked job, or with `error` a refused one of a batch. In the order that the script reads."""

    id: str
    kind: str
    place: int
    fingerprint: str  # of the request as it was sent, to tell a retry from a reused id
    digest: str = ""  # of the input and the resolved options, to find an earlier result
    request: bytes = b""  # the job's message, less its input
    input_id: str = ""
    data: bytes = b""  # left out for an input that is already stored
    deadline_ms: int = 0
    keep_ms: int = 0
    reuse: int = 0
    error: bytes = b""


class JobRecord(NamedTuple):
    kind: str
    state: str
    version: str
    stage: str
    fraction: float
    created_ms: int
    ended_ms: int
    input_id: str
    batch_name: str
    place: int
    error: bytes | None
    id: str
    result_size: int
    result: bytes | None
    no_worker: bool

    @property
    def done(self) -> bool:
        return bool(self.ended_ms)


class BatchCounts(NamedTuple):
    jobs: int
    finished: int
    failed: int
    no_worker: bool | None


@dataclass(frozen=True)
class Catalogue:
    """One owner's jobs. Anything that is missing, or is another owner's, raises `NotFoundError`."""

    connection: Connection
    owner: str

    def job_id(self, request_id: str) -> str:
        return self._derived("job", request_id)

    def batch_id(self, name: str) -> str:
        return self._derived("batch", name)

    def submit(self, jobs: list[Submission], *, client: str, room: int, quota: int | None, batch: str = "") -> None:
        """Record all the jobs or none, and wake workers. Returns once they are on disk; repeating it changes nothing.

        `room` is the most unfinished jobs of all owners, and `quota` of this one.
        """
        version = algorithm_version()
        header = (version, self._derived("client", client), batch and self.batch_id(batch), batch)
        limits = (room, sys.maxsize if quota is None else quota)
        verdict, number = self._run("submit", *header, *limits, *(field for job in jobs for field in job))
        if verdict == b"conflict":
            if batch:
                raise ConflictError("first_index", f"place {number} of this batch already holds another job")
            raise ConflictError("request_id", "this id was already used for another request")
        if verdict == b"missing":
            raise NotFoundError("input_id", "the input was deleted just now")
        if verdict == b"full":
            raise OverloadedError("the service has no room for more jobs: try again later, or delete finished ones")
        if verdict == b"quota":
            raise OverloadedError(f"this token may have {quota:,} unfinished jobs: try again when some have ended")
        self.connection.wake(version, number)

    def get(self, job_id: str) -> JobRecord:
        return _record(self._job("get", job_id, INLINE_BYTES))

    def page(self, before: int | None, size: int) -> list[tuple[int, JobRecord]]:
        """Return jobs, newest first and without their results, each with the `before` that follows it."""
        return [(number, _record(row)) for number, row in self._run("list", before or "+inf", size)]

    def input(self, input_id: str) -> bytes:
        if (data := self._run("input", input_id)) is None:
            raise NotFoundError("input_id", f"there is no input {input_id!r}")
        return bytes(data)

    def result_chunks(self, job: JobRecord, offset: int = 0) -> Iterator[bytes]:
        if job.state != "succeeded":
            raise LacisError(f"job {job.id} has no result: its state is {job.state}")
        for start in range(offset, job.result_size, CHUNK_BYTES):
            yield self._job("result", job.id, start, start + CHUNK_BYTES - 1)

    def cancel(self, job_id: str) -> None:
        """End a job, unless it has ended."""
        self._job("cancel", job_id, to_status(CancelledError("the job was cancelled")).SerializeToString())

    def delete(self, job_id: str) -> None:
        """Stop a job, and free everything that it alone used."""
        self._job("delete", job_id)

    def batch(self, name: str) -> BatchCounts:
        return BatchCounts(*self._batch("batch", name))

    def finished(self, name: str, cursor: int) -> tuple[BatchCounts, int, list[JobRecord]]:
        """Return a page of the jobs that ended after a cursor, with the next cursor."""
        counts, cursor, rows = self._batch("finished", name, cursor, INLINE_BYTES, CHUNK_BYTES)
        return BatchCounts(*counts), cursor, [_record(row) for row in rows]

    def delete_batch(self, name: str) -> None:
        self._batch("delete_part", name)
        while self._run("delete_part", self.batch_id(name)):
            pass

    def _job(self, operation: str, job_id: str, *arguments: Any) -> Any:
        if (answer := self._run(operation, job_id, *arguments)) is None:
            raise NotFoundError("name", f"there is no job {job_id!r}")
        return answer

    def _batch(self, operation: str, name: str, *arguments: Any) -> Any:
        if not (answer := self._run(operation, self.batch_id(name), *arguments)):
            raise NotFoundError("batch_id", f"there is no batch {name!r}")
        return answer

    def _run(self, operation: str, *arguments: Any) -> Any:
        return self.connection.run("catalogue", operation, self.owner, *arguments)

    def _derived(self, purpose: str, name: str) -> str:
        return hashlib.sha256(f"{purpose}\0{self.owner}\0{name}".encode()).hexdigest()[:20]


def _record(row: list[Any]) -> JobRecord:
    kind, state, version, stage, fraction, created, ended, input_id, batch, place, error, *rest = row
    job_id, size, result, idle = rest
    return JobRecord(
        kind.decode(),
        state.decode(),
        version.decode(),
        (stage or b"").decode(),
        1.0 if state == b"succeeded" else min(float(fraction or 0), 1.0),
        int(created),
        int(ended or 0),
        input_id.decode(),
        batch.decode(),
        int(place),
        error,
        job_id.decode(),
        size,
        result,
        bool(idle),
    )
