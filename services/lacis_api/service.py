"""lacis.v1.LacisService."""

import asyncio
import logging
import uuid
from asyncio import to_thread
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor

from google.longrunning.operations_pb2 import Operation
from google.protobuf.empty_pb2 import Empty
from google.protobuf.message import DecodeError

from lacis import wire
from lacis.errors import InputError
from lacis.kinds import KINDS
from lacis.v1 import service_pb2 as pb
from lacis_api import intake, messages
from lacis_api.access import Access
from lacis_api.calls import Caller, Servicer, rpc
from lacis_api.changes import Changes
from lacis_api.room import Room
from lacis_api.settings import ApiSettings
from lacis_store.catalogue import Submission
from lacis_store.connection import Connection

_MOST_JOBS_IN_A_CALL = 10_000
_WATCH_PAUSE = 0.1  # seconds between two reports on one job

log = logging.getLogger("lacis.api")


class LacisService(Servicer):
    def __init__(self, connection: Connection, access: Access, changes: Changes, settings: ApiSettings) -> None:
        super().__init__(connection, access, changes)
        self._settings, self._room = settings, Room(connection, settings)
        # Queries and the readers of batches can be many and heavy, and must hold up no other call.
        self._predictor, self._pager = ThreadPoolExecutor(1), ThreadPoolExecutor(1)

    @rpc
    async def SubmitJob(self, request: pb.SubmitJobRequest, caller: Caller) -> Operation:
        return await to_thread(self._submit_job, request, caller)

    @rpc
    async def UploadJob(self, requests: AsyncIterator[pb.UploadJobRequest], caller: Caller) -> Operation:
        data, most = bytearray(), self._settings.max_upload_mb
        async for request in requests:
            data += request.chunk
            if len(data) > most << 20:
                raise InputError("chunk", f"the job is over this service's limit of {most} MiB (--max-upload-mb)")
        try:
            whole = await to_thread(pb.SubmitJobRequest.FromString, bytes(data))
        except DecodeError:
            raise InputError("chunk", "the chunks do not add up to a SubmitJobRequest") from None
        return await to_thread(self._submit_job, whole, caller)

    @rpc
    async def WatchJob(self, request: pb.WatchJobRequest, caller: Caller) -> AsyncIterator[Operation]:
        job_id, sent = messages.job_id(request.name), None
        async for _ in self.changes.of(job_id):
            if (job := await to_thread(caller.jobs.get, job_id)) != sent:
                yield messages.operation(sent := job)
            if job.done:
                return
            await asyncio.sleep(_WATCH_PAUSE)

    @rpc
    async def DownloadResult(
        self, request: pb.DownloadResultRequest, caller: Caller
    ) -> AsyncIterator[pb.DownloadResultResponse]:
        job = await to_thread(caller.jobs.get, messages.job_id(request.name))
        chunks = caller.jobs.result_chunks(job, request.offset)
        while chunk := await to_thread(next, chunks, b""):
            yield pb.DownloadResultResponse(chunk=chunk)

    @rpc
    async def Predict(self, request: pb.PredictRequest, caller: Caller) -> pb.PredictResponse:
        return await asyncio.get_running_loop().run_in_executor(self._predictor, _predict, request, caller)

    @rpc
    async def SubmitBatch(self, request: pb.SubmitBatchRequest, caller: Caller) -> pb.Batch:
        return await to_thread(self._submit_batch, request, caller)

    @rpc
    async def SubmitBatchStream(self, requests: AsyncIterator[pb.SubmitBatchRequest], caller: Caller) -> pb.Batch:
        batch = pb.Batch()
        async for request in requests:
            wire.refuse_unknown(request)
            batch = await to_thread(self._submit_batch, request, caller)
        return batch

    @rpc
    async def GetBatch(self, request: pb.GetBatchRequest, caller: Caller) -> pb.Batch:
        return messages.batch(request.batch_id, await to_thread(caller.jobs.batch, request.batch_id))

    @rpc
    async def WatchBatch(self, request: pb.WatchBatchRequest, caller: Caller) -> AsyncIterator[pb.WatchBatchResponse]:
        def page(cursor: int) -> tuple[pb.WatchBatchResponse, bool]:
            counts, cursor, jobs = caller.jobs.finished(request.batch_id, cursor)
            response = pb.WatchBatchResponse(operations=map(messages.operation, jobs), cursor=cursor)
            return response, counts.finished == counts.jobs

        cursor = request.cursor
        async for _ in self.changes.of(caller.jobs.batch_id(request.batch_id)):
            while True:
                response, all_ended = await asyncio.get_running_loop().run_in_executor(self._pager, page, cursor)
                if not response.operations:
                    break
                cursor = response.cursor
                yield response
            if all_ended:
                return

    @rpc
    async def DeleteBatch(self, request: pb.DeleteBatchRequest, caller: Caller) -> Empty:
        await to_thread(caller.jobs.delete_batch, request.batch_id)
        return Empty()

    def _submit_job(self, request: pb.SubmitJobRequest, caller: Caller) -> Operation:
        batch = ""
        if request.HasField("place"):
            batch = intake.checked_id("place.batch_id", request.place.batch_id)
            job = intake.batch_submission(request, batch, request.place.index, caller.jobs, self._settings)
        else:
            job_id = caller.jobs.job_id(intake.checked_id("request_id", request.request_id or uuid.uuid4().hex))
            job = intake.submission(request, job_id, 0, caller.jobs, self._settings)
        self._record([job], batch, caller)
        log.info("job accepted", extra={"job": job.id})
        return messages.operation(caller.jobs.get(job.id))

    def _submit_batch(self, request: pb.SubmitBatchRequest, caller: Caller) -> pb.Batch:
        batch = intake.checked_id("batch_id", request.batch_id)
        if not 0 < len(request.jobs) <= _MOST_JOBS_IN_A_CALL:
            raise InputError("jobs", f"one call takes 1 to {_MOST_JOBS_IN_A_CALL:,} jobs, not {len(request.jobs):,}")
        if request.first_index + len(request.jobs) > 2**32:
            raise InputError("first_index", "is too large")
        jobs = [
            intake.batch_submission(job, batch, place, caller.jobs, self._settings)
            for place, job in enumerate(request.jobs, request.first_index)
        ]
        self._record(jobs, batch, caller)
        log.info("%d jobs accepted", len(jobs), extra={"job": f"{jobs[0].id}.."})
        return messages.batch(batch, caller.jobs.batch(batch))

    def _record(self, jobs: list[Submission], batch: str, caller: Caller) -> None:
        room = self._room.for_jobs(sum(len(job.data) + len(job.request) for job in jobs))
        caller.jobs.submit(jobs, client=caller.client, room=room, quota=caller.quota, batch=batch)


def _predict(request: pb.PredictRequest, caller: Caller) -> pb.PredictResponse:
    job = caller.jobs.get(messages.job_id(request.name))
    data = b"".join(caller.jobs.result_chunks(job))
    if request.WhichOneof("query") != job.kind:
        raise InputError("query", f"this job needs an {job.kind} query")
    kind, response = KINDS[job.kind], pb.PredictResponse()
    query = wire.from_message(kind.query, getattr(request, kind.name))
    wire.fill(getattr(response, kind.name), kind.answer(wire.from_bytes(kind.result, data), query))
    return response
