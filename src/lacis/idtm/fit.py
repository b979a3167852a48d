"""A fitted ideal-type model, as users see it."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from os import PathLike
from pathlib import Path
from statistics import NormalDist
from typing import TYPE_CHECKING, Any

import numpy as np

from lacis.arrays import Floats, Ints
from lacis.errors import InputError, LacisError
from lacis.idtm import frames, names, prediction, prose, query
from lacis.idtm.result import IdtmResult
from lacis.results import Result

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd


class IdtmFit(Result[IdtmResult]):
    """The best fit at the chosen number of types. Types are numbered from 1, the largest first."""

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
    def log_likelihood_error(self) -> float:
        """A bound on the error of `log_likelihood`: 0 when it is exact, as on all but large graphs."""
        return self.record.log_likelihood_error

    @property
    def converged(self) -> bool:
        """Whether the best start stopped gaining before its limit on iterations."""
        return self.record.converged

    @property
    def start_log_likelihoods(self) -> Floats:
        """Where each start at the chosen Q ended, or was stopped for lagging."""
        return self.record.start_log_likelihoods

    @property
    def starts_at_best(self) -> int:
        """How many starts reached the best value. If only one did, more starts may find a better fit."""
        return self.record.starts_at_best

    @cached_property
    def selection(self) -> "pd.DataFrame":
        """A row for each Q tried. Higher is better for `heldout` (NaN with no folds), lower for `aic` and `bic`."""
        import pandas as pd

        table = pd.DataFrame([row.model_dump() for row in self.record.selection]).astype({"heldout": float})
        return table.assign(chosen=table.types == self.types).set_index("types")

    @cached_property
    def edge_numbers(self) -> Ints:
        """The edges that the likelihood counts (k x 2), as row numbers of `memberships`."""
        return np.column_stack(np.divmod(self.record.edge_keys(), self.record.nodes.count)).astype(np.int32)

    @cached_property
    def edges(self) -> "pd.DataFrame":
        """The same edges by name: `source` and `target`."""
        return self._named(self.edge_numbers)

    @cached_property
    def nodes(self) -> "pd.DataFrame":
        """For each node: its `main_type` and its `share` of it, how many types it mixes, and its `degree`.

        `mixing` is `1 / Σ z²`: 1 for a pure node, and Q for an even mixture. A bipartite graph adds `side`, 1 or 2.
        """
        import pandas as pd

        z, first_side = self.record.memberships, self.record.first_side
        columns = {"main_type": z.argmax(axis=1) + 1, "share": z.max(axis=1), "mixing": 1 / (z * z).sum(axis=1)}
        sides = {"side": 1 + (np.arange(len(z)) >= first_side)} if first_side else {}
        return pd.DataFrame({**columns, "degree": self._degrees, **sides}, self.memberships.index)

    @property
    def assignment(self) -> "pd.Series[int]":
        """A hard clustering: each node's main type."""
        return self.nodes.main_type

    def typical_nodes(self, count: int = 5) -> "pd.DataFrame":
        """Return for each type the nodes that hold the most of it. Of equally pure nodes, the best connected lead."""
        return self._listed(prose.typical(self.record.memberships, self._degrees, _positive("count", count)))

    def mixed_nodes(self, count: int = 5) -> "pd.DataFrame":
        """Return for each type the most mixed of the nodes whose main type it is."""
        return self._listed(prose.mixed(self.record.memberships, _positive("count", count)))

    @cached_property
    def degree_share(self) -> float:
        """The share of the variance of the memberships that the nodes' degrees explain, by a straight line."""
        return prose.degree_share(self.record.memberships, self._degrees)

    @property
    def memberships_error(self) -> "pd.DataFrame":
        """The standard error of each membership. It needs `standard_errors=True`."""
        return frames.memberships(self.record.nodes, _asked_for(self.record.memberships_error))

    @property
    def connectivity_error(self) -> "pd.DataFrame":
        """The standard error of each entry of the connectivity. It needs `standard_errors=True`."""
        return frames.connectivity(_asked_for(self.record.connectivity_error))

    def intervals(self, level: float = 0.95) -> "dict[str, pd.DataFrame]":
        """Return `estimate`, `error`, `low` and `high` for each entry of `memberships` and of `connectivity`."""
        import pandas as pd

        if not 0 < level < 1:
            raise InputError("level", f"must lie between 0 and 1, not {level}")
        width, tables = NormalDist().inv_cdf((1 + level) / 2), {}
        for name in ("memberships", "connectivity"):
            value, error = getattr(self, name).stack(), getattr(self, f"{name}_error").stack()
            low, high = ((value + sign * width * error).clip(0, 1) for sign in (-1, 1))
            tables[name] = pd.DataFrame({"estimate": value, "error": error, "low": low, "high": high})
        return tables

    def predict(self, pairs: Any) -> Floats:
        """Return the probability of an edge for each pair of node names (k x 2, or a file of them)."""
        return prediction.probabilities(self.record, names.pair_numbers(self.record.nodes, pairs, "pairs"))

    def missing_links(self, count: int = 10) -> "pd.DataFrame":
        """Return the likeliest pairs that have no known edge: `source`, `target` and `probability`."""
        pairs, values = prediction.missing_links(self.record, _positive("count", count))
        return self._named(pairs).assign(probability=values)

    def place(
        self, targets: Mapping[Any, Iterable[Any]], sources: Mapping[Any, Iterable[Any]] | None = None
    ) -> "pd.DataFrame":
        """Return the memberships of new nodes, given all of their edges to the fitted nodes.

        `targets` maps each new node to its neighbours: if the graph is directed, to those that its edges go to, and
        `sources` to those that they come from.
        """
        import pandas as pd

        ways = {"targets": targets, "sources": sources or {}}
        for way, given in ways.items():
            if not isinstance(given, Mapping) or any(isinstance(ends, str | int) for ends in given.values()):
                raise InputError(way, "must map each new node to a list of nodes")
        new = list({**targets, **ways["sources"]})
        asked = (
            query.IdtmNewNode(**{way: tuple(map(str, given.get(node, ()))) for way, given in ways.items()})
            for node in new
        )
        index = pd.Index(new, name="node", tupleize_cols=False)
        return pd.DataFrame(query.place(self.record, tuple(asked)), index, self.memberships.columns)

    def to_networkx(self) -> "nx.Graph[Any]":
        """Return the graph. Nodes carry the columns of `nodes` and `type_1`, `type_2`..., and edges a `probability`."""
        import networkx as nx

        graph: nx.Graph[Any] = nx.DiGraph() if self.record.directed else nx.Graph()
        graph.add_nodes_from(self.nodes.join(self.memberships.add_prefix("type_")).to_dict("index").items())
        values = prediction.probabilities(self.record, self.edge_numbers).tolist()
        edges = zip(self.edges.source.tolist(), self.edges.target.tolist(), values, strict=True)
        graph.add_weighted_edges_from(edges, "probability")
        return graph

    def to_graphml(self, path: str | PathLike[str]) -> Path:
        """Write `to_networkx()` to a new file, for Gephi or Cytoscape."""
        import networkx as nx

        from lacis.saving import write_file

        return write_file(path, "\n".join(nx.generate_graphml(self.to_networkx())))

    def summary(self) -> str:
        return prose.summary(self.record, self._degrees)

    def methods(self) -> str:
        return prose.methods(self.record, self.release)

    def figures(self) -> dict[str, Any]:
        record = self.record
        graph = {"directed", "first_side", "edges", "unobserved", "notes"}
        fit = {"types", "log_likelihood", "log_likelihood_error", "converged", "starts_at_best", "cut_short"}
        return {
            "nodes": record.nodes.count,
            **record.model_dump(mode="json", include=graph | fit | {"options", "selection", "capped", "folds"}),
            "type_shares": record.memberships.mean(axis=0).tolist(),
            "degree_share": self.degree_share,
        }

    def tables(self) -> "dict[str, pd.DataFrame]":
        import pandas as pd

        values = self.start_log_likelihoods
        intervals = {} if self.record.memberships_error is None else self.intervals()
        return {
            **frames.tidy(self.memberships, self.connectivity),
            **{f"{name}_intervals": table.reset_index() for name, table in intervals.items()},
            "nodes": self.nodes.reset_index(),
            "selection": self.selection.reset_index(),
            "starts": pd.DataFrame({"start": range(1, len(values) + 1), "log_likelihood": values}),
            "missing_links": self.missing_links(100),
        }

    @cached_property
    def _degrees(self) -> Ints:
        return np.bincount(self.edge_numbers.ravel(), minlength=self.record.nodes.count).astype(np.int32)

    def _named(self, pairs: Ints) -> "pd.DataFrame":
        import pandas as pd

        index = self.memberships.index
        return pd.DataFrame({"source": index[pairs[:, 0]], "target": index[pairs[:, 1]]})

    def _listed(self, by_type: list[Ints]) -> "pd.DataFrame":
        rows, types = np.concatenate(by_type), np.repeat(range(self.types), [len(some) for some in by_type])
        table = self.nodes.iloc[rows].reset_index()
        table = table.assign(type=types + 1, membership=self.record.memberships[rows, types])
        return table[["type", "node", "membership", "mixing", "degree"]]


def _positive(field: str, count: int) -> int:
    if not isinstance(count, int | np.integer) or count < 1:
        raise InputError(field, f"must be a whole number, 1 or more, not {count!r}")
    return count


def _asked_for(errors: Floats | None) -> Floats:
    if errors is None:
        raise LacisError("this result has no standard errors: fit with standard_errors=True")
    return errors
