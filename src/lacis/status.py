"""Errors to and from `google.rpc.Status`, so that a client raises what the library would have."""

from google.protobuf.duration_pb2 import Duration
from google.rpc import code_pb2
from google.rpc.error_details_pb2 import BadRequest, ErrorInfo, RetryInfo
from google.rpc.status_pb2 import Status
from pydantic.alias_generators import to_snake

from lacis import errors

RETRY_SECONDS = 2

_CODES: dict[type[errors.LacisError], int] = {
    errors.InputError: code_pb2.INVALID_ARGUMENT,
    errors.NotFoundError: code_pb2.NOT_FOUND,
    errors.ConflictError: code_pb2.ALREADY_EXISTS,
    errors.JobError: code_pb2.INTERNAL,
    errors.CancelledError: code_pb2.CANCELLED,
    errors.DeadlineError: code_pb2.DEADLINE_EXCEEDED,
    errors.UnavailableError: code_pb2.UNAVAILABLE,
    errors.OverloadedError: code_pb2.RESOURCE_EXHAUSTED,
    errors.UnauthenticatedError: code_pb2.UNAUTHENTICATED,
    errors.LacisError: code_pb2.FAILED_PRECONDITION,
}
_ERRORS = {code: error for error, code in _CODES.items()}
_MOST_PROBLEMS, _LONGEST_TEXT = 8, 300  # a status travels in a header, and gRPC drops large ones


def to_status(error: errors.LacisError) -> Status:
    family = next(base for base in type(error).__mro__ if base in _CODES)
    status = Status(code=_CODES[family], message=_clipped(str(error), 2 * _LONGEST_TEXT))
    status.details.add().Pack(ErrorInfo(domain="lacis", reason=to_snake(family.__name__).upper()))
    if isinstance(error, errors.InputError):
        request = BadRequest()
        for field, cause in error.problems[:_MOST_PROBLEMS]:
            request.field_violations.add(field=_clipped(field, 100), description=_clipped(cause, _LONGEST_TEXT))
        status.details.add().Pack(request)
    if isinstance(error, errors.OverloadedError):
        status.details.add().Pack(RetryInfo(retry_delay=Duration(seconds=RETRY_SECONDS)))
    return status


def from_status(status: Status) -> errors.LacisError:
    family, request = _ERRORS.get(status.code, errors.LacisError), BadRequest()
    if not issubclass(family, errors.InputError):
        return family(status.message)
    for detail in status.details:
        detail.Unpack(request)
    problems = [(violation.field, violation.description) for violation in request.field_violations]
    return family.of(problems or [("request", status.message)])


def _clipped(text: str, size: int) -> str:
    data = text.encode()
    return text if len(data) <= size else f"{data[:size].decode(errors='ignore')}..."
