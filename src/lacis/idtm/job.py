"""A request to fit the ideal-type model, checked in full."""

from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from lacis.arrays import Ints
from lacis.data.graph import Graph, Nodes
from lacis.errors import InputError
from lacis.idtm.observed import observe
from lacis.idtm.options import LEAST_CAP, MOST_TYPES, IdtmOptions
from lacis.idtm.parameters import IdtmParameters
from lacis.jobs.job import Job, Standing
from lacis.jobs.plan import Plan

_MOST_MEMBERSHIPS = 2**26  # the optimiser holds about 150 bytes for each


class IdtmJob(Job):
    graph: Graph
    options: IdtmOptions = Field(default_factory=IdtmOptions)
    init: IdtmParameters | None = None
    """Where the first start begins. Its number of types is Q, unless the options list several."""
    unobserved: Ints | None = None
    """Pairs of node numbers (k x 2) left out of the likelihood, whether or not they are listed as edges."""

    @property
    def types(self) -> tuple[int, ...]:
        """The numbers of types to try: none, if the search is to find its own."""
        return self.options.types or (() if self.init is None else (min(self.init.memberships.shape[1], MOST_TYPES),))

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        count, types = self.graph.nodes.count, self.types
        most = max(types, default=min(count, LEAST_CAP))
        if most > count:
            raise InputError("options.types", f"{most} types is more than the {count} nodes")
        if most * count > _MOST_MEMBERSHIPS:
            limit = f"nodes times types must be at most {_MOST_MEMBERSHIPS:,}"
            raise InputError("options.types" if types else "graph", f"{limit}, not {count:,} x {most}")
        if self.init is not None:
            own = self.init.memberships.shape[1]
            wanted = own if own in types else most
            self.init.check_fit(count, wanted, directed=bool(self.graph.directed), field="init.")
        if (pairs := self.unobserved) is not None and pairs.size:
            if pairs.ndim != 2 or pairs.shape[1] != 2:
                raise InputError("unobserved", f"must be pairs of nodes (k x 2), not of shape {pairs.shape}")
            if not 0 <= pairs.min() <= pairs.max() < count:
                raise InputError("unobserved", f"node numbers must lie between 0 and {count - 1}")
            # Sorting is needed only if there are enough pairs to cover the graph.
            if len(pairs) >= observe(self.graph, None).pairs and not observe(self.graph, pairs).pairs:
                raise InputError("unobserved", "leaves no pair to fit")
        return self

    def plan(self, standing: Standing) -> Plan[Any]:
        from lacis.idtm.plan import best_fit

        return best_fit(self, standing)

    @classmethod
    def rehearsals(cls) -> list[Self]:
        path = np.arange(8, dtype=np.int32)
        graph = Graph(nodes=Nodes(count=8), sources=path[:-1], targets=path[1:], directed=True)
        return [cls(graph=graph, options=IdtmOptions(types=(2, 3), starts=2))]
