"""What a fit returns, stores and sends."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lacis.arrays import Floats
from lacis.data.graph import Nodes
from lacis.idtm.options import IdtmOptions
from lacis.idtm.parameters import IdtmParameters
from lacis.records import Record


class IdtmCandidate(Record):
    """One number of types that was tried."""

    types: int
    log_likelihood: float
    """The highest found at this Q."""
    aic: float
    bic: float
    heldout: float | None = None
    """The log-likelihood of held-out data, summed over the folds, if any were run."""


class IdtmResult(Record):
    options: IdtmOptions
    nodes: Nodes
    directed: bool
    first_side: int = 0
    """In a bipartite graph, nodes below this number are one side."""
    edges: int
    """How many edges the likelihood counts."""
    edge_gaps: bytes
    """Those edges, as `to_gaps` packs them."""
    unobserved: int
    """How many pairs it leaves out."""
    notes: tuple[str, ...] = ()
    """How the graph was read."""
    types: int
    memberships: Floats
    """Z, in its identifiable version, with the largest type first."""
    connectivity: Floats
    """A, from the row's type to the column's."""
    memberships_error: Floats | None = None
    """Standard errors, if the options asked for them."""
    connectivity_error: Floats | None = None
    log_likelihood: float
    """Of exactly `memberships` and `connectivity`. An undirected pair counts once."""
    log_likelihood_error: float = 0.0
    """A bound on its error: 0 when it is exact."""
    series: bool = False
    """Whether the optimiser summed the pairs of low probability by a series."""
    converged: bool
    """Whether the best start stopped gaining before its limit on iterations."""
    start_log_likelihoods: Floats
    """Where each start at the chosen Q ended or was stopped, in order."""
    starts_at_best: int
    """How many starts reached the best value."""
    selection: tuple[IdtmCandidate, ...]
    """Each Q that was tried, in rising order."""
    capped: bool = False
    """Whether the search for Q reached the most types that it may try before the criterion had clearly peaked."""
    folds: int = 0
    """How many folds were held out."""
    smoothed: tuple[IdtmParameters, ...]
    """The fits whose edge probabilities a prediction averages. Their types are their own."""
    cut_short: bool = False
    """Whether a deadline ended the job, so that this is only the best found by then."""

    def edge_keys(self) -> NDArray[np.int64]:
        """Return `source * nodes.count + target` for each edge, sorted."""
        width = len(self.edge_gaps) // self.edges if self.edges else 1
        return np.frombuffer(self.edge_gaps, f"<u{width}").cumsum(dtype=np.int64)


def to_gaps(keys: NDArray[Any]) -> bytes:
    """Pack sorted keys as their differences, in the narrowest unsigned integers that hold them."""
    gaps = keys.copy()
    gaps[1:] -= keys[:-1]
    return gaps.astype(np.min_scalar_type(gaps.max(initial=0)).newbyteorder("<")).tobytes()
