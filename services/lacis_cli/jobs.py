"""`lacis jobs`."""

import json
from dataclasses import asdict
from itertools import islice
from typing import TYPE_CHECKING, Annotated

import typer

import lacis
from lacis.words import NO_WORKER
from lacis_cli import output
from lacis_cli.fit import AsJson, Out

if TYPE_CHECKING:
    from lacis.client.job import Progress

JobId = Annotated[str, typer.Argument(metavar="ID")]
Server = Annotated[str, typer.Option(metavar="HOST:PORT", envvar="LACIS_SERVER", help="The service.")]

_LOCAL = "127.0.0.1:50051"

commands = typer.Typer(no_args_is_help=True, rich_markup_mode=None)


def register(app: typer.Typer) -> None:
    app.add_typer(commands, name="jobs", help="Follow, fetch, cancel and delete jobs on a service.")


@commands.command("list")
def list_jobs(
    limit: Annotated[int, typer.Option(min=0, metavar="N", help="The most jobs to list; 0 for all.")] = 50,
    server: Server = _LOCAL,
    as_json: AsJson = False,
) -> None:
    """List your jobs, newest first."""
    for progress in islice(lacis.Client(server).jobs(), limit or None):
        _print(progress, as_json)


@commands.command()
def show(job_id: JobId, server: Server = _LOCAL, as_json: AsJson = False) -> None:
    """Print where a job stands."""
    _print(lacis.Client(server).job(job_id).status(), as_json)


@commands.command()
def watch(job_id: JobId, server: Server = _LOCAL, as_json: AsJson = False) -> None:
    """Print each change of a job, until it ends."""
    for progress in lacis.Client(server).job(job_id).watch():
        _print(progress, as_json)
    raise typer.Exit(progress.state != "succeeded")


@commands.command()
def fetch(job_id: JobId, server: Server = _LOCAL, out: Out = None, as_json: AsJson = False) -> None:
    """Wait for a job, then print or save its result."""
    from lacis_cli.remote import follow

    output.check_out(out)
    with output.progress() as on_progress:
        result = follow(lacis.Client(server).job(job_id), on_progress)
    output.show(result, out, as_json)


@commands.command()
def cancel(job_id: JobId, server: Server = _LOCAL) -> None:
    """Stop a job."""
    job = lacis.Client(server).job(job_id)
    job.cancel()
    _print(job.status(), as_json=False)


@commands.command()
def delete(
    job_id: JobId,
    batch: Annotated[bool, typer.Option("--batch", help="The id is a batch's: delete all its jobs.")] = False,
    server: Server = _LOCAL,
) -> None:
    """Stop a job, and remove it with its result."""
    client = lacis.Client(server)
    (client.batch(job_id) if batch else client.job(job_id)).delete()
    output.note(f"Deleted {job_id}")


def _print(job: "Progress", as_json: bool) -> None:
    if as_json:
        print(json.dumps(asdict(job) | {"created": job.created.isoformat()}), flush=True)
    else:
        detail = NO_WORKER if job.no_worker else job.error or job.stage
        created = f"{job.created.astimezone():%Y-%m-%d %H:%M:%S}"
        print(f"{job.id}  {job.kind}  {created}  {job.state:9}  {job.fraction:4.0%}  {detail}".rstrip(), flush=True)
