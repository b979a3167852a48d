"""The fitting commands' work, on a service."""

from collections.abc import Iterator, Sequence
from typing import Any

from lacis.client.blocking import Client
from lacis.client.job import RemoteJob
from lacis.errors import InputError, JobError
from lacis.jobs.local import OnProgress
from lacis.kinds import Kind
from lacis.words import waiting
from lacis_cli.output import note


def run_remotely(
    kind: Kind, sources: Sequence[Any], options: dict[str, Any], server: str, on_progress: OnProgress
) -> Iterator[Any]:
    """Yield each source's result, or its error. What the service has already done is not done again."""
    client, options, way_back = Client(server), {"reuse": True, **options}, None
    try:
        if len(sources) == 1:
            job = client.submit(kind, sources[0], **options)
            way_back = f"The job goes on. Come back to it with: lacis jobs fetch {job.id} --server {server}"
            yield follow(job, on_progress)
        else:
            batch = client.map(kind, sources, **options)
            way_back = f"The jobs already sent go on, as batch {batch.id}. A rerun skips those that are done."
            for done, outcome in enumerate(batch, 1):
                on_progress(f"{done} of {len(sources)} jobs", done / len(sources))
                yield outcome
    except (InputError, JobError) as error:
        if len(sources) > 1:
            raise
        yield error
    except KeyboardInterrupt:
        if way_back:
            note(way_back)
        raise


def follow(job: RemoteJob[Any], on_progress: OnProgress) -> Any:
    told = False
    for progress in job.watch():
        on_progress(progress.stage or progress.state, progress.fraction)
        if progress.no_worker and not told:
            note(waiting("Job", job.id))
            told = True
    return job.result()
