"""Questions to a fitted model, and their answers, as they cross the wire."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from lacis.arrays import Floats
from lacis.errors import InputError
from lacis.idtm import names, prediction
from lacis.idtm.result import IdtmResult
from lacis.records import Record


class IdtmNewNode(Record):
    """A node that was not in the fitted graph, and all of its edges to nodes that were."""

    targets: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()


class IdtmQuery(Record):
    """Exactly one of: pairs by node name, a number of missing links, or new nodes."""

    sources: tuple[str, ...] = ()
    targets: tuple[str, ...] = ()
    missing_links: int | None = Field(None, ge=1, le=100_000)
    new_nodes: tuple[IdtmNewNode, ...] = Field((), max_length=1_000)

    @model_validator(mode="after")
    def _one_question(self) -> Self:
        if len(self.sources) != len(self.targets):
            raise InputError("targets", f"there are {len(self.targets)} targets for {len(self.sources)} sources")
        if sum(map(bool, (self.sources, self.missing_links, self.new_nodes))) != 1:
            raise InputError("sources", "give exactly one of: sources and targets, missing_links, or new_nodes")
        return self


class IdtmPrediction(Record):
    sources: tuple[str, ...] = ()
    """The missing links, the likeliest first."""
    targets: tuple[str, ...] = ()
    probabilities: Floats | None = None
    """Of each pair asked about, or of each missing link."""
    memberships: Floats | None = None
    """A row for each new node."""


def answer(result: IdtmResult, query: IdtmQuery) -> IdtmPrediction:
    if query.new_nodes:
        return IdtmPrediction(memberships=place(result, query.new_nodes))
    if query.missing_links:
        pairs, values = prediction.missing_links(result, query.missing_links)
        sources, targets = (names.texts(result.nodes, ends) for ends in pairs.T)
        return IdtmPrediction(sources=sources, targets=targets, probabilities=values)
    ends = [names.numbers(result.nodes, np.array(getattr(query, end), object), end) for end in ("sources", "targets")]
    return IdtmPrediction(probabilities=prediction.probabilities(result, np.column_stack(ends)))


def place(result: IdtmResult, new_nodes: tuple[IdtmNewNode, ...]) -> Floats:
    """Return a row of memberships for each new node."""
    lists = [ends for node in new_nodes for ends in (node.targets, node.sources)]
    numbers = names.numbers(result.nodes, np.array([name for ends in lists for name in ends], object), "new_nodes")
    ends = np.split(numbers, np.cumsum([len(ends) for ends in lists], dtype=int))
    rows = [prediction.new_memberships(result, *ends[2 * k : 2 * k + 2]) for k in range(len(new_nodes))]
    return np.reshape(rows, (-1, result.types))
