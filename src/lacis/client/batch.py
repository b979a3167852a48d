"""Many jobs as one batch, with a bounded number in flight."""

import logging
import uuid
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

from lacis.client import requests
from lacis.client.channel import Channel
from lacis.client.job import outcome
from lacis.errors import InputError, JobError, LacisError, NotFoundError, OverloadedError
from lacis.kinds import Kind
from lacis.v1 import service_pb2 as pb
from lacis.words import waiting

_WINDOW_JOBS, _WINDOW_BYTES = 1024, 64 << 20  # read and not yet handed back
_CALL_JOBS = 128

log = logging.getLogger("lacis.client")


class Batch:
    """A batch on a service. Methods raise `NotFoundError` if it has no job."""

    def __init__(self, channel: Channel, batch_id: str) -> None:
        self._channel, self.id = channel, batch_id

    def counts(self) -> pb.Batch:
        """Return its `job_count`, `finished_count` and `failed_count`."""
        request = pb.GetBatchRequest(batch_id=self.id)
        return self._channel.call(self._channel.service.GetBatch, request)  # type: ignore[no-any-return]

    def results(self) -> Iterator[tuple[int, Any]]:
        """Yield each job's place with its result or its `LacisError`, in the order in which they finish."""
        for page in self._pages(0):
            for operation in page.operations:
                yield _place(operation), self._result_or_error(operation)

    def delete(self) -> None:
        """Stop and remove every job."""
        self._channel.call(self._channel.service.DeleteBatch, pb.DeleteBatchRequest(batch_id=self.id))

    def _pages(self, cursor: int) -> Iterator[pb.WatchBatchResponse]:
        def request() -> pb.WatchBatchRequest:
            return pb.WatchBatchRequest(batch_id=self.id, cursor=cursor)

        for page in self._channel.stream(self._channel.service.WatchBatch, request):
            cursor = page.cursor
            yield page

    def _result_or_error(self, operation: Any) -> Any:
        try:
            return outcome(self._channel, operation)
        except (InputError, JobError) as error:
            return error


class MappedBatch(Batch):
    """An iterator over results in the order of the inputs. A job that fails gives its `LacisError` in its place."""

    def __init__(self, channel: Channel, kind: Kind, sources: Iterable[Any], options: dict[str, Any]) -> None:
        super().__init__(channel, uuid.uuid4().hex)
        self._kind, self._options, self._sources = kind, options, enumerate(sources)
        self._window: deque[tuple[int, int]] = deque()  # each input's place and size
        self._window_bytes = 0
        self._unsent: deque[tuple[int, pb.SubmitJobRequest, int]] = deque()
        self._running: set[int] = set()
        self._ended: dict[int, Any] = {}  # an operation or an error
        self._cursor, self._call_jobs, self._bounded = 0, _CALL_JOBS, True
        self._results = self._in_order()

    def __iter__(self) -> Iterator[Any]:
        return self

    def __next__(self) -> Any:
        return next(self._results)

    def submit_all(self) -> dict[int, LacisError]:
        """Send every input now, for a caller who will come back by the batch's id. Returns unreadable ones' errors."""
        self._bounded = False
        self._top_up()
        return {place: ending for place, ending in self._ended.items() if isinstance(ending, LacisError)}

    def _in_order(self) -> Iterator[Any]:
        self._top_up()
        while self._window:
            watched = set(self._running)
            if watched:
                for page in self._pages_unless_gone():
                    self._cursor = page.cursor
                    for operation in page.operations:
                        self._end(_place(operation), operation)
                    yield from self._hand_back()
                    self._top_up()
            for place in watched & self._running:  # the stream ended without them
                self._end(place, NotFoundError("name", "the job was deleted before its result was read"))
            yield from self._hand_back()
            self._top_up()

    def _pages_unless_gone(self) -> Iterator[pb.WatchBatchResponse]:
        try:
            yield from self._pages(self._cursor)
        except NotFoundError:
            return

    def _end(self, place: int, ending: Any) -> None:
        self._running.discard(place)
        self._ended[place] = ending

    def _hand_back(self) -> Iterator[Any]:
        while self._window and self._window[0][0] in self._ended:
            place, size = self._window.popleft()
            self._window_bytes -= size
            ending = self._ended.pop(place)
            yield ending if isinstance(ending, LacisError) else self._result_or_error(ending)

    def _top_up(self) -> None:
        """Read and send inputs while the window has room for a whole call, and the service takes them."""
        while self._unsent or self._read():
            try:
                self._send()
            except OverloadedError:
                if self._call_jobs > 1:
                    self._call_jobs //= 2  # a quota may be smaller than a call
                elif self._bounded and self._running:
                    return  # they will make room
                else:
                    raise

    def _read(self) -> bool:
        if self._bounded and (len(self._window) + _CALL_JOBS > _WINDOW_JOBS or self._window_bytes > _WINDOW_BYTES):
            return False
        read, before = 0, self._window_bytes
        for place, source in self._sources:
            size = 0
            try:
                request = requests.build(self._kind, source, self._options, narrow=True)
                size = request.ByteSize()
                self._unsent.append((place, request, size))
            except InputError as error:
                self._ended[place] = error.with_traceback(None)
            self._window.append((place, size))
            self._window_bytes, read = self._window_bytes + size, read + 1
            # The first calls are small, so that workers begin at once.
            if read >= min(_CALL_JOBS, 4 + place // 2) or self._window_bytes - before > requests.CHUNK_BYTES:
                break
        return read > 0

    def _send(self) -> None:
        """Send the next run of consecutive small jobs, or one large one."""
        if not self._unsent:
            return
        first, request, size = self._unsent[0]
        patient, count = self._call_jobs == 1 and not (self._bounded and self._running), 1
        if size > requests.CHUNK_BYTES:
            request.place.batch_id, request.place.index = self.id, first
            try:
                requests.send(self._channel, request, wait_for_room=patient)
            except InputError as error:  # too large to be recorded at all
                self._ended[self._unsent.popleft()[0]] = error
                return
        else:
            call = pb.SubmitBatchRequest(batch_id=self.id, first_index=first)
            for place, request, size in self._unsent:
                if place != first + len(call.jobs) or size > requests.CHUNK_BYTES or len(call.jobs) == self._call_jobs:
                    break
                call.jobs.append(request)
            counts = self._channel.call(self._channel.service.SubmitBatch, call, wait_for_room=patient)
            if counts.no_worker and counts.job_count == len(call.jobs):
                log.warning(waiting("Batch", self.id))
            count = len(call.jobs)
        self._running.update(self._unsent.popleft()[0] for _ in range(count))
        self._call_jobs = min(self._call_jobs + 1, _CALL_JOBS)


def _place(operation: Any) -> int:
    return int(pb.JobStatus.FromString(operation.metadata.value).place.index)
