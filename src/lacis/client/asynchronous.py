"""`lacis.AsyncClient`: the blocking client's calls, made on threads so that the event loop never waits."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

from lacis.client.blocking import Client
from lacis.client.job import Progress, RemoteJob

if TYPE_CHECKING:
    from lacis.idtm.fit import IdtmFit
    from lacis.ldbn.network import LdbnNetwork

T = TypeVar("T")

_THREADS = 256  # started only as they are needed
_WAIT_SLICE = 1.0  # so that a cancelled wait frees its thread, and many waits share few


class _Threads(ThreadPoolExecutor):
    async def call(self, function: Callable[..., T], *args: Any, **kwargs: Any) -> T:
        return await asyncio.get_running_loop().run_in_executor(self, partial(function, *args, **kwargs))

    async def iterate(self, items: Iterator[T]) -> AsyncIterator[T]:
        end: Any = object()
        while (item := await self.call(next, items, end)) is not end:
            yield item


class AsyncJob(Generic[T]):
    """A `RemoteJob` whose methods are awaited."""

    def __init__(self, job: RemoteJob[T], threads: _Threads) -> None:
        self._job, self._threads, self.id = job, threads, job.id
        self.status: Callable[[], Coroutine[Any, Any, Progress]] = partial(threads.call, job.status)
        self.done: Callable[[], Coroutine[Any, Any, bool]] = partial(threads.call, job.done)
        self.cancel: Callable[[], Coroutine[Any, Any, None]] = partial(threads.call, job.cancel)
        self.delete: Callable[[], Coroutine[Any, Any, None]] = partial(threads.call, job.delete)

    async def result(self, timeout: float | None = None) -> T:
        async with asyncio.timeout(timeout):
            while not await self._threads.call(self._job.wait, _WAIT_SLICE):
                pass
            return await self._threads.call(self._job.result)

    def watch(self) -> AsyncIterator[Progress]:
        return self._threads.iterate(self._job.watch())


class AsyncClient:
    """A `Client` for asyncio, with the same arguments."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self._client, self._threads = Client(*args, **kwargs), _Threads(_THREADS, "lacis-client")

    async def submit_idtm(self, graph: Any, types: Any = None, **options: Any) -> "AsyncJob[IdtmFit]":
        return self.job((await self._threads.call(self._client.submit_idtm, graph, types, **options)).id)

    async def submit_ldbn(self, series: Any, **options: Any) -> "AsyncJob[LdbnNetwork]":
        return self.job((await self._threads.call(self._client.submit_ldbn, series, **options)).id)

    def map_idtm(self, graphs: Iterable[Any], types: Any = None, **options: Any) -> AsyncIterator[Any]:
        return self._threads.iterate(self._client.map_idtm(graphs, types, **options))

    def map_ldbn(self, surveys: Iterable[Any], **options: Any) -> AsyncIterator[Any]:
        return self._threads.iterate(self._client.map_ldbn(surveys, **options))

    def job(self, job_id: str) -> AsyncJob[Any]:
        return AsyncJob(self._client.job(job_id), self._threads)

    def jobs(self) -> AsyncIterator[Progress]:
        return self._threads.iterate(self._client.jobs())

    def close(self) -> None:
        self._client.close()
        self._threads.shutdown(wait=False, cancel_futures=True)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self.close()
