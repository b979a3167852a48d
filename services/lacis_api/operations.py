"""google.longrunning.Operations."""

import asyncio
from asyncio import to_thread
from contextlib import suppress

from google.longrunning import operations_pb2 as pb
from google.protobuf.empty_pb2 import Empty

from lacis.errors import InputError
from lacis_api import messages
from lacis_api.calls import Caller, Servicer, rpc

_PAGE, _LARGEST_PAGE = 100, 1000


class Operations(Servicer):
    @rpc
    async def GetOperation(self, request: pb.GetOperationRequest, caller: Caller) -> pb.Operation:
        return messages.operation(await to_thread(caller.jobs.get, messages.job_id(request.name)))

    @rpc
    async def WaitOperation(self, request: pb.WaitOperationRequest, caller: Caller) -> pb.Operation:
        job_id = messages.job_id(request.name)
        seconds = request.timeout.ToMilliseconds() / 1000 if request.HasField("timeout") else None
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                async for _ in self.changes.of(job_id):
                    if (job := await to_thread(caller.jobs.get, job_id)).done:
                        return messages.operation(job)
        return messages.operation(await to_thread(caller.jobs.get, job_id))

    @rpc
    async def ListOperations(self, request: pb.ListOperationsRequest, caller: Caller) -> pb.ListOperationsResponse:
        if request.filter:
            raise InputError("filter", "is not supported")
        if request.page_size < 0:
            raise InputError("page_size", "must not be negative")
        if (token := request.page_token) and not (token.isdecimal() and len(token) < 16):
            raise InputError("page_token", "is not one that this service gave")
        size = min(request.page_size or _PAGE, _LARGEST_PAGE)
        page = await to_thread(caller.jobs.page, int(token) if token else None, size + 1)
        return pb.ListOperationsResponse(
            operations=[messages.operation(job) for _, job in page[:size]],
            next_page_token=str(page[size - 1][0]) if len(page) > size else "",
        )

    @rpc
    async def CancelOperation(self, request: pb.CancelOperationRequest, caller: Caller) -> Empty:
        await to_thread(caller.jobs.cancel, messages.job_id(request.name))
        return Empty()

    @rpc
    async def DeleteOperation(self, request: pb.DeleteOperationRequest, caller: Caller) -> Empty:
        await to_thread(caller.jobs.delete, messages.job_id(request.name))
        return Empty()
