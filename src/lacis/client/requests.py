"""A caller's input and options as a request, and the call that sends one."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from lacis import wire
from lacis.client.channel import Channel
from lacis.client.terms import Terms
from lacis.kinds import Kind
from lacis.records import take
from lacis.v1.service_pb2 import SubmitJobRequest, UploadJobRequest

CHUNK_BYTES = 1 << 20


def build(kind: Kind, source: Any, options: dict[str, Any], *, narrow: bool = False) -> SubmitJobRequest:
    """Read and check a job here, just as the library does.

    A job under a caller's `request_id` is never `narrow`: a retry must be the same bytes, whichever release sends it.
    """
    options = dict(options)
    terms = Terms.checked(take(options, Terms))
    request = SubmitJobRequest(reuse=terms.reuse)
    wire.fill(getattr(request, kind.name), kind.request(source, **options), narrow)
    for duration, seconds in ((request.deadline, terms.deadline), (request.expire_after, terms.expire_after)):
        if seconds:
            duration.FromTimedelta(timedelta(seconds=seconds))
    return request


def send(channel: Channel, request: SubmitJobRequest, *, wait_for_room: bool = True) -> Any:
    """Submit one job, in chunks if it is large, and return its operation."""
    data = request.SerializeToString()
    if len(data) <= 2 * CHUNK_BYTES:
        return channel.call(channel.service.SubmitJob, request, wait_for_room=wait_for_room)

    def chunks() -> Iterator[UploadJobRequest]:
        return (UploadJobRequest(chunk=data[at : at + CHUNK_BYTES]) for at in range(0, len(data), CHUNK_BYTES))

    return channel.call(channel.service.UploadJob, chunks, wait_for_room=wait_for_room)
