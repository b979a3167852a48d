"""What every RPC shares: knowing its caller, and turning errors into statuses."""

import inspect
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass
from typing import Any

import grpc
from grpc_status import rpc_status

from lacis import wire
from lacis.errors import JobError, LacisError
from lacis.status import to_status
from lacis_api.access import Access
from lacis_api.changes import Changes
from lacis_store.catalogue import Catalogue
from lacis_store.connection import Connection

log = logging.getLogger("lacis.api")


@dataclass(frozen=True)
class Caller:
    jobs: Catalogue
    quota: int | None
    client: str  # who takes turns with others: a name that the client chose, or else its connection


class Servicer:
    def __init__(self, connection: Connection, access: Access, changes: Changes) -> None:
        self._connection, self._access, self.changes = connection, access, changes

    @asynccontextmanager
    async def call(self, request: Any, context: Any) -> AsyncIterator[Caller]:
        try:
            metadata = dict(context.invocation_metadata())
            owner, quota = self._access.identify(metadata)
            if not hasattr(request, "__aiter__"):
                wire.refuse_unknown(request)
            yield Caller(Catalogue(self._connection, owner), quota, metadata.get("lacis-client") or context.peer())
        except LacisError as error:
            await context.abort_with_status(rpc_status.to_status(to_status(error)))
        except Exception:
            log.exception("a call failed")
            await context.abort_with_status(rpc_status.to_status(to_status(JobError("the API failed: see its log"))))


def rpc(method: Callable[[Any, Any, Caller], Any]) -> Any:
    """Make a gRPC handler of a method that takes the request and its caller."""

    async def single(self: Servicer, request: Any, context: Any) -> Any:
        async with self.call(request, context) as caller:
            return await method(self, request, caller)

    async def streamed(self: Servicer, request: Any, context: Any) -> None:
        async with self.call(request, context) as caller, aclosing(method(self, request, caller)) as responses:
            async for response in responses:
                try:
                    await context.write(response)  # waits for a slow reader, who thus holds one message
                except grpc.aio.InternalError:  # the reader has gone
                    return

    return streamed if inspect.isasyncgenfunction(method) else single
