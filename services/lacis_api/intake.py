"""From a request to a submission: the limits, then pydantic."""

import hashlib
from collections.abc import Iterator
from copy import copy
from typing import Any

from lacis import wire, wire_arrays
from lacis.errors import InputError
from lacis.kinds import KINDS, Kind
from lacis.status import to_status
from lacis.v1.service_pb2 import SubmitJobRequest
from lacis_api.settings import ApiSettings, Limits
from lacis_store.catalogue import Catalogue, Submission

_LONGEST_ID = 200
_LONGEST_MS = 10**13


def checked_id(field: str, text: str) -> str:
    if not 0 < len(text) <= _LONGEST_ID:
        raise InputError(field, f"must have 1 to {_LONGEST_ID} characters")
    return text


def submission(
    request: SubmitJobRequest, job_id: str, place: int, catalogue: Catalogue, settings: ApiSettings
) -> Submission:
    """Check a request in full. What is stored has every option resolved, so that later defaults cannot change it."""
    fingerprint = _fingerprint(request)
    wire.refuse_unknown(request)
    if not (name := request.WhichOneof("job")):
        raise InputError("job", "give either idtm or ldbn")
    kind, message = KINDS[name], getattr(request, name)
    if request.input_id:
        if message.HasField(kind.input):
            raise InputError("input_id", f"give either this or the {kind.input}")
        if not request.input_id.startswith(f"{kind.input}-"):
            raise InputError("input_id", f"is not the id of a {kind.input}")
        message = copy(message)  # or a batch that names one input many times would hold every copy
        getattr(message, kind.input).ParseFromString(catalogue.input(request.input_id))
    for field, limit, size in _sizes(kind, message):
        _check_limit(field, limit, size, settings)
    resolved = wire.to_message(wire.from_message(kind.job, message), narrow=True)
    data = getattr(resolved, kind.input).SerializeToString(deterministic=True)
    resolved.ClearField(kind.input)
    rest, input_id = resolved.SerializeToString(deterministic=True), f"{kind.input}-{_hash(data)}"
    if input_id == request.input_id:
        data = b""
    expiries = _milliseconds(request, "expire_after"), int(1000 * (settings.expire_after or 0))
    return Submission(
        *(job_id, name, place, fingerprint, _hash(input_id.encode() + rest), rest, input_id, data),
        deadline_ms=_milliseconds(request, "deadline"),
        keep_ms=min(filter(None, expiries), default=0),
        reuse=int(request.reuse),
    )


def batch_submission(
    request: SubmitJobRequest, batch: str, place: int, catalogue: Catalogue, settings: ApiSettings
) -> Submission:
    """Check a job of a batch. A bad one is recorded with its error, so that it fails alone."""
    job_id = f"{catalogue.batch_id(batch)}-{place}"
    try:
        return submission(request, job_id, place, catalogue, settings)
    except InputError as error:
        return Submission(
            *(job_id, request.WhichOneof("job") or "", place, _fingerprint(request)),
            keep_ms=int(1000 * (settings.expire_after or 0)),
            error=to_status(error).SerializeToString(),
        )


def _sizes(kind: Kind, job: Any) -> Iterator[tuple[str, str, int]]:
    """Yield the field, the limit's name and the size, from the message alone: nothing has been allocated yet."""
    yield "options.starts", "starts", job.options.starts
    if kind.input == "graph":
        nodes, types = job.graph.nodes.count, max(job.options.types, default=1)
        yield "graph.nodes.count", "nodes", nodes
        yield "graph.sources", "edges", wire_arrays.size(job.graph.sources)
        yield "options.types", "types", types
        yield "options.types", "memberships", nodes * types
    else:
        yield "survey.species", "species", len(job.survey.species)
        yield "survey.values", "rows", len(job.survey.values.values) // max(1, len(job.survey.species))


def _check_limit(field: str, name: str, size: int, limits: Limits) -> None:
    if size > (most := getattr(limits, f"max_{name}")):
        raise InputError(field, f"{size:,} {name} is over this service's limit of {most:,} (--max-{name})")


def _milliseconds(request: Any, field: str) -> int:
    if not request.HasField(field):
        return 0
    if not 0 < (milliseconds := getattr(request, field).ToMilliseconds()) < _LONGEST_MS:
        raise InputError(field, "must be between a millisecond and 300 years")
    return int(milliseconds)


def _fingerprint(request: SubmitJobRequest) -> str:
    return _hash(request.SerializeToString(deterministic=True))


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]
