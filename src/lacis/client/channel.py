"""The connection to a service: credentials, retries through an outage, and errors as the library raises them."""

import logging
import os
import time
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import grpc
from google.longrunning.operations_pb2_grpc import OperationsStub
from grpc_status import rpc_status

from lacis.addresses import is_loopback
from lacis.errors import InputError, LacisError, OverloadedError, UnavailableError
from lacis.status import RETRY_SECONDS, from_status
from lacis.v1.service_pb2_grpc import LacisServiceStub

_FIRST_CONTACT = 10  # seconds; a service that never answered is more likely a wrong address than an outage
_PASSING = {grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED}  # the second, from an API that is draining
_OPTIONS = [
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.keepalive_time_ms", 15_000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.use_local_subchannel_pool", 1),
]

log = logging.getLogger("lacis.client")


class Channel:
    def __init__(
        self, address: str, token: str | None, tls: bool | str | os.PathLike[str] | None, patience: float
    ) -> None:
        token = token or os.environ.get("LACIS_TOKEN")
        if tls is None:
            # A token crosses a network in the clear only if the caller says so.
            tls = os.environ.get("LACIS_TLS_CA") or (bool(token) and not is_loopback(address))
        if token and not (token.isascii() and token.isprintable()):
            raise InputError("token", "must be printable ASCII, on one line")
        self._channel = (
            grpc.secure_channel(address, grpc.ssl_channel_credentials(_roots(tls)), _OPTIONS)
            if tls
            else grpc.insecure_channel(address, _OPTIONS)
        )
        self.service: Any = LacisServiceStub(self._channel)
        self.operations: Any = OperationsStub(self._channel)
        self._metadata = [
            ("lacis-client", uuid.uuid4().hex),
            *([("authorization", f"Bearer {token}")] if token else []),
        ]
        self._address, self._patience, self._answered = address, patience, False

    def call(self, method: Any, request: Any, *, until: float | None = None, wait_for_room: bool = True) -> Any:
        """Make a call that is safe to repeat. `request` may be a function that makes it afresh for each try."""
        outage = _Outage(until)
        while True:
            try:
                response = method(request() if callable(request) else request, metadata=self._metadata)
            except grpc.RpcError as error:
                self._wait_out(error, outage, wait_for_room=wait_for_room)
            else:
                self._answered = True
                return response

    def stream(self, method: Any, request: Callable[[], Any]) -> Iterator[Any]:
        """Yield a stream's responses. After a break, `request` says where to resume."""
        outage = _Outage()
        while True:
            responses = method(request(), metadata=self._metadata)
            try:
                for response in responses:
                    self._answered, outage = True, _Outage()
                    yield response
                return
            except grpc.RpcError as error:
                self._wait_out(error, outage, wait_for_room=False)
            finally:
                responses.cancel()

    def close(self) -> None:
        self._channel.close()

    def _wait_out(self, failure: Any, outage: "_Outage", *, wait_for_room: bool) -> None:
        status = rpc_status.from_call(failure)
        if status is not None:
            self._answered, error = True, from_status(status)
        elif failure.code() in _PASSING:
            error = UnavailableError(f"cannot reach a lacis service at {self._address}: {failure.details()}")
        else:
            error = LacisError(f"{failure.code().name}: {failure.details()}")
        if not (isinstance(error, UnavailableError) or (wait_for_room and isinstance(error, OverloadedError))):
            raise error from None
        outage.pause(error, self._patience if self._answered else min(self._patience, _FIRST_CONTACT))


class _Outage:
    def __init__(self, until: float | None = None) -> None:
        self._until, self._told = until, False
        self._began = self._last_try = -float("inf")

    def pause(self, error: LacisError, patience: float) -> None:
        """Sleep before another try, or raise the error once patience has run out."""
        now = time.monotonic()
        if now - self._last_try > 30:  # the last try got through, and waited on a quiet stream
            self._began, self._told = now, False
        self._last_try, lasted = now, now - self._began
        if lasted >= patience or (self._until is not None and now >= self._until):
            raise error from None
        if lasted > 2 and not self._told:
            log.warning("Trying again for up to %.0f s: %s", patience, error)
            self._told = True
        time.sleep(RETRY_SECONDS if isinstance(error, OverloadedError) else min(0.05 + lasted / 2, 0.5))


def _roots(tls: bool | str | os.PathLike[str]) -> bytes | None:
    try:
        return None if isinstance(tls, bool) else Path(tls).read_bytes()
    except OSError as error:
        raise InputError("tls", f"cannot read {tls}: {error.strerror}") from None
