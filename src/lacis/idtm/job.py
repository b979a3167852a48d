"""A request to fit the ideal-type model, checked in full."""

from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from lacis.arrays import Ints
from lacis.data.graph import Graph, Nodes
from lacis.errors import InputError
from lacis.idtm.observed import observe
from lacis.idtm.options import IdtmOptions
from lacis.idtm.parameters import IdtmParameters
from lacis.jobs.job import Job, Standing
from lacis.jobs.plan import Plan

MOST_NODES = 100_000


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
