"""A request to fit the ideal-type model, checked in full."""

from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from lacis.arrays import Floats, Ints
from lacis.data.graph import Graph, Nodes
from lacis.errors import InputError
from lacis.idtm.observed import observe
from lacis.idtm.options import IdtmOptions
from lacis.jobs.job import Job, Standing
from lacis.jobs.plan import Plan
from lacis.records import Record

MOST_NODES = 100_000


class IdtmParameters(Record):
    """Z and A."""

    memberships: Floats
    connectivity: Floats

    @model_validator(mode="after")
    def _feasible(self) -> Self:
        for field, matrix in self:
            if matrix.ndim != 2 or not matrix.size:
                raise InputError(field, f"must be a matrix, not of shape {matrix.shape}")
            if not np.isfinite(matrix).all():
                raise InputError(field, "holds NaN or infinity")
            if matrix.min() < 0 or matrix.max() > 1 + 1e-9:
                raise InputError(field, "values must lie between 0 and 1")
        sums = self.memberships.sum(axis=1)
        if abs((worst := sums[np.abs(sums - 1).argmax()]) - 1) > 1e-3:
            raise InputError("memberships", f"each row must sum to 1, and one sums to {worst:.4g}")
        return self

    def check_fit(self, nodes: int, types: int, *, directed: bool, field: str = "") -> None:
        """Refuse parameters that belong to another model. `field` is the path to them."""
        for (name, matrix), rows in zip(self, (nodes, types), strict=True):
            if matrix.shape != (rows, types):
                raise InputError(field + name, f"must be {rows} x {types}, not {len(matrix)} x {matrix.shape[1]}")
        if not directed and not np.allclose(self.connectivity, self.connectivity.T):
            raise InputError(f"{field}connectivity", "must be symmetric, since the graph is undirected")


class IdtmJob(Job):
    graph: Graph
    options: IdtmOptions = Field(default_factory=IdtmOptions)
    init: IdtmParameters | None = None
    """Where the first start begins."""
    unobserved: Ints | None = None
    """Pairs of node numbers (k x 2) left out of the likelihood, whether or not they are listed as edges."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        count, types = self.graph.nodes.count, self.options.types
        if count > MOST_NODES:
            raise InputError("graph", f"has {count:,} nodes, and the limit is {MOST_NODES:,}")
        if len(types) != 1:
            raise InputError("options.types", "give one number of types, such as 4")
        if types[0] > count:
            raise InputError("options.types", f"{types[0]} types is more than the {count} nodes")
        if self.init is not None:
            self.init.check_fit(count, types[0], directed=bool(self.graph.directed), field="init.")
        if (pairs := self.unobserved) is not None and pairs.size:
            if pairs.ndim != 2 or pairs.shape[1] != 2:
                raise InputError("unobserved", f"must be pairs of nodes (k x 2), not of shape {pairs.shape}")
            if not 0 <= pairs.min() <= pairs.max() < count:
                raise InputError("unobserved", f"node numbers must lie between 0 and {count - 1}")
            # Sorting is needed only if there are enough pairs to cover the graph.
            if 2 * len(pairs) >= count * (count - 1) and not observe(self.graph, pairs).pairs:
                raise InputError("unobserved", "leaves no pair to fit")
        return self

    def plan(self, standing: Standing) -> Plan[Any]:
        from lacis.idtm.plan import best_fit

        return best_fit(self, standing)

    @classmethod
    def rehearsals(cls) -> list[Self]:
        path = np.arange(8, dtype=np.int32)
        graph = Graph(nodes=Nodes(count=8), sources=path[:-1], targets=path[1:], directed=True)
        return [cls(graph=graph, options=IdtmOptions(types=(2,), starts=2))]
