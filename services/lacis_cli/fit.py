"""`lacis idtm` and `lacis ldbn`."""

import gc
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from pydantic import Field

from lacis.client.terms import Terms
from lacis.errors import InputError, LacisError
from lacis.idtm.options import IdtmOptions
from lacis.ldbn.options import LdbnOptions
from lacis.readers.layout import GraphLayout, SurveyLayout
from lacis_cli import output
from lacis_cli.options import flags

if TYPE_CHECKING:
    from lacis.kinds import Kind

Out = Annotated[Path | None, typer.Option(metavar="DIR", help="Save the result in this new or empty folder.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print each result as a line of JSON.")]
Jobs = Annotated[int | None, typer.Option(metavar="N", help="Cores to use. It never changes the result.")]
Server = Annotated[str | None, typer.Option(metavar="HOST:PORT", help="Run on this service, not in this process.")]
Unobserved = Annotated[
    str | None, typer.Option(metavar="FILE", help="Pairs of nodes to leave out of the likelihood, one on each line.")
]


class _Terms(Terms):
    # Running a command again is how people resume it.
    reuse: bool = Field(True, description=Terms.model_fields["reuse"].description)


def register(app: typer.Typer) -> None:
    app.command(short_help="Fit the ideal-type model to a graph.")(idtm)
    app.command(short_help="Learn a network of species from surveys.")(ldbn)


@flags(IdtmOptions, GraphLayout, _Terms)
def idtm(
    graphs: Annotated[list[str], typer.Argument(metavar="GRAPH", help="Graph files. Each is a job of its own.")],
    *,
    unobserved: Unobserved = None,
    out: Out = None,
    as_json: AsJson = False,
    jobs: Jobs = None,
    server: Server = None,
    **options: Any,
) -> None:
    """Fit the ideal-type model: each node of a graph as a mixture of a few types.

    A graph is an edge list or a matrix (CSV, TSV or xlsx), or a GML, GraphML, MatrixMarket or Pajek file, gzipped
    or not. The summary says how it was read.

    \b
    Examples:
      lacis idtm edges.csv
      lacis idtm edges.csv --types 4 --out fit
      lacis idtm web.gml --types 2..8 --criterion bic
      lacis idtm visits.csv --source bee --target flower --bipartite
      lacis idtm a.csv b.csv --types 3 --server 127.0.0.1:50051 --json
    """
    if unobserved is not None:
        from lacis.readers.knowledge import read_pairs

        options["unobserved"] = read_pairs(unobserved, "unobserved")
    _fit("idtm", graphs, options, out, as_json, jobs, server)


@flags(LdbnOptions, SurveyLayout, _Terms)
def ldbn(
    series: Annotated[list[str], typer.Argument(metavar="SERIES", help="A survey table, or one for each site.")],
    *,
    out: Out = None,
    as_json: AsJson = False,
    jobs: Jobs = None,
    server: Server = None,
    **options: Any,
) -> None:
    """Learn who helps and who harms whom, from repeated surveys of species.

    A survey is a CSV, TSV or xlsx table, gzipped or not: a column per species, a row per species and visit, a row per
    sighting, or a row per species with a column per time. The summary says how it was read.

    \b
    Examples:
      lacis ldbn survey.csv --levels levels.csv --out web
      lacis ldbn north.csv south.csv --covariates temperature
      lacis ldbn counts.xlsx --site plot --step year --replicates max
      lacis ldbn captures.csv --shape sightings --site plot --step year
    """
    _fit("ldbn", [series], options, out, as_json, jobs, server)


def _fit(
    kind_name: str,
    sources: Sequence[Any],
    options: dict[str, Any],
    out: Path | None,
    as_json: bool,
    jobs: int | None,
    server: str | None,
) -> None:
    """Run a job for each source. One that fails does so alone, and sets the exit code."""
    gc.set_threshold(100_000)  # a short run is mostly imports, which make many objects and little garbage
    from lacis.kinds import KINDS

    if server is not None and jobs is not None:
        raise InputError("jobs", "sets the cores of this process, and cannot go with --server")
    if server is None and (given := [name for name in Terms.model_fields if name in options]):
        raise InputError(given[0], "applies to a job on a service, and needs --server")
    output.check_out(out)
    kind, code = KINDS[kind_name], 0
    with output.progress() as on_progress:
        if server is None:
            outcomes = _run_here(kind, sources, options, jobs, on_progress)
        else:
            from lacis_cli.remote import run_remotely

            outcomes = run_remotely(kind, sources, options, server, on_progress)
        for outcome, source, folder in zip(outcomes, sources, _folders(out, sources), strict=True):
            name = source if len(sources) > 1 else None
            if isinstance(outcome, LacisError):
                code = max(code, output.complain(outcome, name))
            else:
                output.show(outcome, folder, as_json, name)
            if name:
                gc.collect(0)
    raise typer.Exit(code)


def _run_here(
    kind: "Kind",
    sources: Sequence[Any],
    options: dict[str, Any],
    jobs: int | None,
    on_progress: Callable[[str, float], None],
) -> Iterator[Any]:
    from lacis.api import run

    for done, source in enumerate(sources):

        def overall(stage: str, fraction: float, done: int = done) -> None:
            on_progress(stage, (done + fraction) / len(sources))

        try:
            yield run(kind, source, dict(options), jobs, overall)
        except LacisError as error:
            yield error


def _folders(out: Path | None, sources: Sequence[Any]) -> list[Path | None]:
    """Give each of several results a folder named after its file, and numbered if two files share a name."""
    if out is None or len(sources) == 1:
        return [out] * len(sources)
    from lacis.readers.files import unzipped

    stems = [unzipped(source).stem for source in sources]
    distinct = len({stem.casefold() for stem in stems}) == len(stems)
    return [out / (stem if distinct else f"{number}-{stem}") for number, stem in enumerate(stems, 1)]
