"""A fitted ideal-type model, as users see it."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from lacis.arrays import Floats
from lacis.idtm import frames
from lacis.idtm.result import IdtmResult
from lacis.results import Result

if TYPE_CHECKING:
    import pandas as pd


class IdtmFit(Result[IdtmResult]):
    """The best of the starts. Types are numbered from 1, the largest first."""

    kind = "idtm"

    @property
    def types(self) -> int:
        """Q."""
        return self.record.types

    @cached_property
    def memberships(self) -> "pd.DataFrame":
        """Z: a row for each node, by name, that sums to 1."""
        return frames.memberships(self.record.nodes, self.record.memberships)

    @cached_property
    def connectivity(self) -> "pd.DataFrame":
        """A: the probability of an edge from the row's ideal type to the column's."""
        return frames.connectivity(self.record.connectivity)

    @property
    def log_likelihood(self) -> float:
        """Of exactly `memberships` and `connectivity`. An undirected pair counts once."""
        return self.record.log_likelihood

    @property
    def converged(self) -> bool:
        """Whether the best start stopped gaining before its limit on iterations."""
        return self.record.converged

    @property
    def start_log_likelihoods(self) -> Floats:
        """Where each start ended."""
        return self.record.start_log_likelihoods

    @property
    def starts_at_best(self) -> int:
        """How many starts reached the best value. If only one did, more starts may find a better fit."""
        return self.record.starts_at_best

    def summary(self) -> str:
        record = self.record
        graph = f"{'a directed' if record.directed else 'an undirected'} graph"
        lines = [
            f"Ideal-type model of {graph}: {_count(record.nodes.count, 'node')}, {_count(record.edges, 'edge')}"
            + (f", {_count(record.unobserved, 'unobserved pair')}." if record.unobserved else "."),
            *record.notes,
            f"{_count(self.types, 'type')}, log-likelihood {self.log_likelihood:,.2f}, reached by "
            f"{self.starts_at_best:,} of {_count(len(self.start_log_likelihoods), 'start')}.",
            *([] if self.converged else ["The best start was stopped before it converged."]),
            "",
            "type  share  edge probability to type",
            " " * 11 + "".join(f"{target:>9}" for target in range(1, self.types + 1)),
        ]
        for source, (share, row) in enumerate(zip(record.memberships.mean(axis=0), record.connectivity, strict=True)):
            lines.append(f"{source + 1:>4} {share:>6.1%}" + "".join(f"{round(value, 6):>9.3g}" for value in row))
        return "\n".join(lines)

    def figures(self) -> dict[str, Any]:
        record = self.record
        names = {"directed", "edges", "unobserved", "notes", "types", "log_likelihood", "converged", "starts_at_best"}
        return {
            "nodes": record.nodes.count,
            **record.model_dump(mode="json", include=names | {"options"}),
            "type_shares": record.memberships.mean(axis=0).tolist(),
        }

    def tables(self) -> "dict[str, pd.DataFrame]":
        import pandas as pd

        values = self.start_log_likelihoods
        starts = pd.DataFrame({"start": range(1, len(values) + 1), "log_likelihood": values})
        return {**frames.tidy(self.memberships, self.connectivity), "starts": starts}


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
