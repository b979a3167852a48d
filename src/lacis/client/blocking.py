"""`lacis.Client`."""

import uuid
from collections.abc import Iterable, Iterator
from os import PathLike
from typing import TYPE_CHECKING, Any, Self

from google.longrunning.operations_pb2 import ListOperationsRequest

from lacis.client import requests
from lacis.client.batch import Batch, MappedBatch
from lacis.client.channel import Channel
from lacis.client.job import Progress, RemoteJob
from lacis.kinds import IDTM, LDBN, Kind

if TYPE_CHECKING:
    from lacis.idtm.fit import IdtmFit
    from lacis.ldbn.network import LdbnNetwork


class Client:
    """Runs jobs on a service, with the library's options (less `jobs`), results and errors.

    Jobs also take the options of `lacis.client.terms.Terms`. `token` defaults to LACIS_TOKEN. `tls` is True, or the
    path of a certificate authority (by default LACIS_TLS_CA); a token sent beyond loopback turns it on. Through an
    outage or an overload, a call is retried for `patience` seconds. A client may be shared between threads.
    """

    def __init__(
        self,
        address: str = "127.0.0.1:50051",
        *,
        token: str | None = None,
        tls: bool | str | PathLike[str] | None = None,
        patience: float = 120,
    ) -> None:
        self._channel = Channel(address, token, tls, patience)

    def submit_idtm(self, graph: Any, types: Any = None, **options: Any) -> "RemoteJob[IdtmFit]":
        """Start `lacis.fit_idtm` on the service."""
        return self.submit(IDTM, graph, types=types, **options)

    def submit_ldbn(self, series: Any, **options: Any) -> "RemoteJob[LdbnNetwork]":
        """Start `lacis.learn_ldbn` on the service."""
        return self.submit(LDBN, series, **options)

    def submit(self, kind: Kind, source: Any, /, *, request_id: str | None = None, **options: Any) -> RemoteJob[Any]:
        """Return once the job is on the service's disk. The same `request_id` gives the same job again."""
        request = requests.build(kind, source, options)
        request.request_id = request_id or uuid.uuid4().hex
        return self.job(Progress.of(requests.send(self._channel, request)).id)

    def map_idtm(self, graphs: Iterable[Any], types: Any = None, **options: Any) -> MappedBatch:
        """Fit each graph, and yield results in order. A job that fails gives its error in its place."""
        return self.map(IDTM, graphs, types=types, **options)

    def map_ldbn(self, surveys: Iterable[Any], **options: Any) -> MappedBatch:
        """Learn from each survey, and yield results in order. A job that fails gives its error in its place."""
        return self.map(LDBN, surveys, **options)

    def map(self, kind: Kind, sources: Iterable[Any], /, **options: Any) -> MappedBatch:
        """Inputs are read only as results are taken, so a generator of any length runs in constant memory."""
        return MappedBatch(self._channel, kind, sources, options)

    def job(self, job_id: str) -> RemoteJob[Any]:
        """Come back to a job by its id."""
        return RemoteJob(self._channel, job_id)

    def batch(self, batch_id: str) -> Batch:
        """Come back to a batch by its id."""
        return Batch(self._channel, batch_id)

    def jobs(self) -> Iterator[Progress]:
        """Yield the caller's jobs, newest first."""
        request = ListOperationsRequest()
        while True:
            page = self._channel.call(self._channel.operations.ListOperations, request)
            yield from map(Progress.of, page.operations)
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    def close(self) -> None:
        self._channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
