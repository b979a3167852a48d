"""Stored records as the messages that clients get."""

from google.longrunning.operations_pb2 import Operation

from lacis.errors import NotFoundError
from lacis.v1.service_pb2 import Batch, JobResult, JobState, JobStatus
from lacis_store.catalogue import BatchCounts, JobRecord

_PREFIX = "operations/"


def job_id(name: str) -> str:
    if not name.startswith(_PREFIX):
        raise NotFoundError("name", f"there is no job {name!r}: names begin with {_PREFIX!r}")
    return name.removeprefix(_PREFIX)


def operation(job: JobRecord) -> Operation:
    status = JobStatus(
        kind=job.kind,
        state=JobState.Value(f"JOB_STATE_{job.state.upper()}"),
        stage="" if job.done else job.stage,
        fraction=job.fraction,
        input_id=job.input_id,
        algorithm_version=job.version,
        no_worker=job.no_worker,
    )
    for stamp, milliseconds in ((status.create_time, job.created_ms), (status.end_time, job.ended_ms)):
        if milliseconds:
            stamp.seconds, stamp.nanos = divmod(milliseconds * 10**6, 10**9)
    if job.batch_name:
        status.place.batch_id, status.place.index = job.batch_name, job.place
    message = Operation(name=_PREFIX + job.id, done=job.done)
    message.metadata.Pack(status)
    if job.error is not None:
        message.error.ParseFromString(job.error)
    elif job.done:
        result = JobResult(download_size=job.result_size)
        if job.result is not None:
            getattr(result, job.kind).ParseFromString(job.result)
        message.response.Pack(result)
    return message


def batch(name: str, counts: BatchCounts) -> Batch:
    return Batch(
        batch_id=name,
        job_count=counts.jobs,
        finished_count=counts.finished,
        failed_count=counts.failed,
        no_worker=bool(counts.no_worker),
    )
