"""The API process: its services, its health, and its share of reconciling."""

import asyncio
import gc
import logging
import signal
from contextlib import suppress
from typing import Any

import grpc
from google.longrunning import operations_pb2_grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from lacis.addresses import host_of
from lacis.errors import LacisError, UnavailableError
from lacis.kinds import KINDS
from lacis.v1 import service_pb2_grpc
from lacis.words import START_A_WORKER
from lacis_api.access import Access
from lacis_api.changes import Changes
from lacis_api.metrics import serve_metrics
from lacis_api.operations import Operations
from lacis_api.service import LacisService
from lacis_api.settings import ApiSettings
from lacis_store import condition
from lacis_store.connection import Connection

_SERVICES = ("lacis.v1.LacisService", "google.longrunning.Operations")
_DRAIN_SECONDS = 2

log = logging.getLogger("lacis.api")


async def serve(url: str, settings: ApiSettings) -> None:
    """Serve until SIGTERM or SIGINT."""
    access, connection, stop = Access(settings), Connection(url), asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    await _wait_for_redis(connection, settings, stop)
    for kind in KINDS.values():
        kind.job.model_rebuild()  # or the first request would wait for it

    server: Any = grpc.aio.server(
        options=[
            ("grpc.so_reuseport", 0),  # or a second server would silently share the port
            ("grpc.max_receive_message_length", settings.max_message_mb << 20),
            ("grpc.http2.min_ping_interval_without_data_ms", 5000),
        ]
    )
    changes, checks = Changes(connection), health.aio.HealthServicer()
    service_pb2_grpc.add_LacisServiceServicer_to_server(LacisService(connection, access, changes, settings), server)
    operations_pb2_grpc.add_OperationsServicer_to_server(Operations(connection, access, changes), server)
    health_pb2_grpc.add_HealthServicer_to_server(checks, server)
    reflection.enable_server_reflection((*_SERVICES, health.SERVICE_NAME, reflection.SERVICE_NAME), server)
    _listen(server, connection, access, settings)
    await server.start()
    gc.freeze()  # spares each full collection the libraries' objects
    log.info("listening on %s", settings.listen)
    await _keep_watch(connection, checks, stop)
    await checks.enter_graceful_shutdown()
    await server.stop(_DRAIN_SECONDS)


async def _wait_for_redis(connection: Connection, settings: ApiSettings, stop: asyncio.Event) -> None:
    for attempt in range(300):
        try:
            condition.require_safe(connection, durable=not settings.allow_data_loss)
            return
        except UnavailableError as error:
            if attempt == 10:
                log.warning("%s: trying again for 30 seconds", error)
            if stop.is_set() or attempt == 299:
                raise
            await asyncio.sleep(0.1)


def _listen(server: Any, connection: Connection, access: Access, settings: ApiSettings) -> None:
    try:
        if access.credentials:
            server.add_secure_port(settings.listen, access.credentials)
        else:
            server.add_insecure_port(settings.listen)
    except RuntimeError:
        causes = "the port may be in use" + (", or the certificate invalid" if access.credentials else "")
        raise LacisError(f"cannot listen on {settings.listen}: {causes}") from None
    if settings.metrics_port:
        try:
            serve_metrics(connection, host_of(settings.listen), settings.metrics_port)
        except OSError as error:
            raise LacisError(f"cannot serve metrics on port {settings.metrics_port}: {error.strerror}") from None


async def _keep_watch(connection: Connection, checks: Any, stop: asyncio.Event) -> None:
    """Reconcile, so that expiries apply with no worker alive, and let health say whether that worked."""
    statuses, said = health_pb2.HealthCheckResponse, None
    while not stop.is_set():
        try:
            status, trouble = statuses.SERVING, None
            # Work of an earlier version has no worker of its own, yet any live one will take it over.
            orphaned = await asyncio.to_thread(connection.reconcile)
            if orphaned and not await asyncio.to_thread(condition.processes, connection):
                trouble = f"jobs are waiting, and {START_A_WORKER}"
        except LacisError as error:
            status, trouble = statuses.NOT_SERVING, str(error)
        if trouble and trouble != said:
            log.warning(trouble)
        said = trouble
        for name in ("", *_SERVICES):
            await checks.set(name, status)
        with suppress(TimeoutError):
            await asyncio.wait_for(stop.wait(), 0.6)
