"""`lacis up`, `lacis serve` and `lacis worker`."""

from typing import Any, TypeVar

import typer

from lacis.records import Record
from lacis_cli.logs import log_as
from lacis_cli.options import flags
from lacis_cli.settings import ServeSettings, UpSettings, WorkerSettings

S = TypeVar("S", bound=Record)


def register(app: typer.Typer) -> None:
    app.command(short_help="Run Redis, the API and workers on this machine.")(up)
    app.command(short_help="Run the gRPC API.")(serve)
    app.command(short_help="Run worker processes.")(worker)


@flags(UpSettings)
def up(**given: Any) -> None:
    """Run the whole service on this machine, until Ctrl-C or SIGTERM. Any flag can be a LACIS_* variable.

    \b
    lacis up --listen 127.0.0.1:50051 --processes 4 --data-dir lacis-data
    """
    from lacis_cli.supervisor import run_until_stopped

    settings = _settings(UpSettings, given)
    log_as(settings.log_format)
    run_until_stopped(settings)


@flags(ServeSettings)
def serve(**given: Any) -> None:
    """Run the gRPC API against a Redis. Any flag can be a LACIS_* variable.

    \b
    lacis serve --listen 127.0.0.1:50051 --redis redis://127.0.0.1:6379
    """
    settings = _settings(ServeSettings, given)
    log_as(settings.log_format)
    import asyncio

    from lacis_api import server

    asyncio.run(server.serve(settings.redis.get_secret_value(), settings))


@flags(WorkerSettings)
def worker(**given: Any) -> None:
    """Run worker processes against a Redis. Any flag can be a LACIS_* variable.

    \b
    lacis worker --processes 8 --redis redis://127.0.0.1:6379
    """
    settings = _settings(WorkerSettings, given)
    log_as(settings.log_format)
    from lacis_worker.app import run_worker

    raise typer.Exit(run_worker(settings.redis.get_secret_value(), settings.processes))


def _settings(model: type[S], given: dict[str, Any]) -> S:
    """Add the environment to the flags. The models are plain, since pydantic-settings would slow `--help`."""
    from pydantic_settings import EnvSettingsSource

    source = EnvSettingsSource(model, env_prefix="LACIS_", case_sensitive=False, env_ignore_empty=True)  # type: ignore[arg-type]
    return model.checked(source() | given)
