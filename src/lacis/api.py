"""The in-process entry points."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from lacis.errors import InputError
from lacis.jobs import local
from lacis.kinds import IDTM, KINDS, LDBN, Kind

if TYPE_CHECKING:
    from lacis.idtm.fit import IdtmFit
    from lacis.ldbn.network import LdbnNetwork


def fit_idtm(graph: Any, types: Any = None, *, jobs: int | None = None, **options: Any) -> "IdtmFit":
    """Fit the ideal-type model to a path, an edge DataFrame, an adjacency matrix or a networkx graph.

    `types` is Q, and `jobs` the number of cores, which never changes the result. The other options are `init`,
    `unobserved` and the fields of `lacis.idtm.options.IdtmOptions` and `lacis.readers.layout.GraphLayout`.
    """
    return cast("IdtmFit", run(IDTM, graph, {"types": types, **options}, jobs))


def learn_ldbn(series: Any, *, jobs: int | None = None, **options: Any) -> "LdbnNetwork":
    """Learn who helps and who harms whom from a survey: a path or DataFrame with a row per site and time.

    `jobs` is the number of cores, which never changes the result. The other options are the fields of
    `lacis.ldbn.options.LdbnOptions` and `lacis.readers.layout.SurveyLayout`.
    """
    return cast("LdbnNetwork", run(LDBN, series, options, jobs))


def load(folder: str | PathLike[str]) -> "IdtmFit | LdbnNetwork":
    """Read back a result that `save` or `--out` wrote."""
    from lacis import saving, wire

    name, release, data = saving.read(Path(folder))
    return cast("IdtmFit | LdbnNetwork", KINDS[name].view(wire.from_bytes(KINDS[name].result, data), release))


def run(
    kind: Kind, source: Any, options: dict[str, Any], jobs: int | None, on_progress: local.OnProgress | None = None
) -> Any:
    """Read an input, run its job in this process, and return the result as users see it."""
    if jobs is not None and not (isinstance(jobs, int) and jobs >= 1):
        raise InputError("jobs", f"must be a number of cores, 1 or more, not {jobs!r}")
    return kind.view(local.run(kind.request(source, **options), jobs, on_progress))
